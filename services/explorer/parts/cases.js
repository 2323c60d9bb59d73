// A lesson or a proposal in full, with the controls to decide it if it can be decided.
import { fill, h } from "../dom.js";
import { moment, sentence } from "../format.js";
import { jobLink, section } from "./bits.js";
import { decision } from "./decision.js";
import { diffView } from "./diff.js";
import { about, decided, lessonBody, lessonLink, status } from "./lesson.js";
import { none, withCode } from "./states.js";

const card = (id, ...content) => h("article.matter", { id: `matter-${id}`, tabindex: 0 }, content);

function choices({ status, rivals, contradicts }) {
  const [approve, reject] = [(text) => ["a", text, "lesson/approve"], (text) => ["r", text, "lesson/reject"]];
  if (status === "promoted") return { hint: "Rejecting takes it out of every prompt.", choices: [reject("Reject")] };
  if (!["held", "kept"].includes(status)) return null;
  if (!rivals.length) {
    return { hint: "Approving puts it in the prompts that it fits.", choices: [reject("Reject"), approve("Approve")] };
  }
  const both = ["b", "Use both", "lesson/approve", { keep_both: true }];
  return {
    hint: "Using only the new one supersedes the old.",
    choices: [reject("Keep the old"), ...(contradicts.length ? [both] : []), approve("Use the new")],
  };
}

function sides(lesson) {
  const { rivals, reason } = lesson;
  const title = lesson.contradicts.length ? "Contradiction" : `${sentence(lesson.status)} lesson`;
  return [
    h("header", h("h2", title), reason && h("p.none", sentence(reason))),
    rivals.length
      ? h(".sides", section("Old", rivals.map(lessonBody)), section("New", lessonBody(lesson)))
      : h(".side", lessonBody(lesson)),
  ];
}

export function lessonCase(lesson, me) {
  const node = card(lesson.id);
  function offer(lesson) {
    const [body, offered] = [h("", sides(lesson)), choices(lesson)];
    function onDone(fresh) {
      // The approval met a contradiction that the reviewer hadn't been shown.
      if (fresh.status === "held") return offer(fresh);
      fill(body, sides(fresh));
      return fresh.status === "promoted"
        ? [h("b", "Approved."), " It is now in use."]
        : [h("b", "Rejected."), " No prompt will carry it."];
    }
    fill(node, body, offered && decision(lesson.id, me, { ...offered, onDone }));
  }
  offer(lesson);
  return node;
}

function change(proposal) {
  const { kind, reason, diff, prose, lessons, jobs, at } = proposal;
  const changes = (title, text) => h("section.changes", h("h3", title), diffView(text));
  const whole = changes("The pages folder", diff);
  const folded = prose && h("details", h("summary", "The whole diff"), whole);
  const cited = [
    ...lessons.map((lesson) => h("li", h("span.kind", "Lesson"), h("span.grow", lessonLink(lesson)))),
    ...jobs.map((job) => h("li", h("span.kind", "Job"), h("span.grow", jobLink(job.id, job.objective)))),
  ];
  return [
    h("header", h("h2", kind === "link" ? "A new link" : "A revised page"), h("p.none", moment(at))),
    h(
      ".side.lesson",
      h("p.row", status(proposal.status), about(proposal)),
      h("p.says", reason),
      proposal.decided_by && h("small", decided(proposal)),
      prose ? [changes(`How ${proposal.target} differs from ${proposal.page}`, prose), folded] : whole,
      section("Evidence", cited.length ? h("ul.rows.sources", cited) : none("It cites nothing.")),
    ),
  ];
}

export function proposalCase(proposal, me) {
  const body = h("", change(proposal));
  function onDone({ proposal: fresh, note }) {
    fill(body, change({ ...proposal, ...fresh, lessons: proposal.lessons, jobs: proposal.jobs }));
    return [h("b", `${sentence(fresh.status)}.`), " ", withCode(note)];
  }
  const hint = "It would enter beside what is there, and outcomes would decide between them.";
  const choices = [
    ["r", "Reject", "proposal/reject"],
    ["a", "Accept", "proposal/accept"],
  ];
  return card(proposal.id, body, proposal.status === "open" && decision(proposal.id, me, { hint, choices, onDone }));
}
