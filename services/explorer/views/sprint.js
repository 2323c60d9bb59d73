import { Failure, get } from "../api.js";
import { h } from "../dom.js";
import { dollars, moment, score, sentence } from "../format.js";
import { facts, meter, section, simulated } from "../parts/bits.js";
import { live, stepper } from "../parts/live.js";
import { because, progress, stateBadge, tone, within } from "../parts/progress.js";
import { none, withCode } from "../parts/states.js";
import { href } from "../url.js";

export const title = "Sprint";
export const under = "goals";

export async function load({ id }) {
  if (!id) throw new Failure(404, "This address names no sprint.");
  return get("explorer/sprint", { id });
}

const WORKED = "only while `bpos sprint start --wait` or `bpos resume` runs in its repo";
const KINDS = {
  begin: "Began",
  job: "Started",
  return: "Sent back",
  stuck: "Sent to a person",
  tests: "Tested together",
  commit: "Landed",
  pull: "Pulled",
  push: "Pushed",
  rerun: "Ran checks again",
  pull_request: "Opened a pull request",
  repair: "Added the repair",
  merging: "Asked to merge",
  merge: "Merged",
};

const needsAPerson = ({ state }) => state === "held" || state === "stuck";

function advice({ status, jobs, goal, branch, base, commit, events }) {
  if (goal.imported) return "It was imported as a record, and nothing here will run it.";
  const isMerged = events.some(({ kind }) => kind === "merge");
  const take = commit !== base && !isMerged ? `Take the work with \`git merge ${branch}\`.` : "";
  const decide = jobs.some(needsAPerson) ? "Review what is held or stuck below. " : "";
  return {
    pending: "It begins when the sprint before it has finished.",
    running: `${decide}It was running when last heard from. If its process was killed, go on with \`bpos resume\`.`,
    checking: `Its checks are watched ${WORKED}.`,
    waiting: `${decide}It goes on ${WORKED}.`,
    stopped: "Go on with `bpos resume` in its repo.",
    finished: take,
    partial: `${take} To retry jobs, edit them in the blueprint and start it again: the others are kept.`,
    replaced: "Its goal lists the sprint that took its place.",
  }[status];
}

function standing(sprint) {
  const { status, jobs } = sprint;
  // The stored reason outlives the verdicts until a process looks again.
  const isDecided = sprint.reason?.startsWith("a person has to decide on") && !jobs.some(needsAPerson);
  const [reason, next] = [isDecided ? "every verdict is in" : sprint.reason, advice(sprint)];
  const why = reason && h("b", because(reason.replace(/\.?$/, ". ")));
  return (why || next) && h(`p.standing.${tone(status)}`, why, withCode(next));
}

function heading(sprint) {
  const { id, name, goal, status, review, spent, budget, jobs, branch, commit, base } = sprint;
  const states = {};
  for (const { state } of jobs) states[state] = (states[state] ?? 0) + 1;
  const isPriced = jobs.every(({ job }) => !job?.turns || job.cost != null);
  const share = meter(budget ? Math.min(spent / budget, 1) : 0);
  return h(
    "header",
    h("p.row.none", h("a.crumb", { id: "goal", href: "/goals" }, goal.text), "/", h("code", id)),
    h(".row", h("h1", name), stateBadge(status)),
    facts({
      Jobs: progress(status, states),
      [isPriced ? "Spent" : "Spent, where known"]: [dollars(spent), h("small", share, `of ${dollars(budget)}`)],
      "A person reviews": review ? "Every job" : "Held jobs only",
      Branch: [commit === base ? "No commits" : commit.slice(0, 8), h("small", branch)],
    }),
    standing(sprint),
  );
}

/** Each job is in the wave after the last of those that it waits for. They come in that order. */
function waves(jobs) {
  const [depths, found] = [new Map(), []];
  for (const each of jobs) {
    const depth = Math.max(-1, ...each.after.map((name) => depths.get(name) ?? -1)) + 1;
    depths.set(each.name, depth);
    (found[depth] ??= []).push(each);
  }
  return found;
}

function card(planned, status) {
  const { name, objective, ticket, after, reason, job } = planned;
  const state = within(status, planned.state);
  const own = { id: `job-${name}`, ...(job ? { href: href("job", { id: job.id }) } : { tabindex: 0 }) };
  const figures = [job?.outcome != null && `outcome ${score(job.outcome)}`, job?.cost != null && dollars(job.cost)];
  const notes = [after.length > 0 && `After ${after.join(", ")}`, ticket, ...figures].filter(Boolean);
  const review = { id: `review-${name}`, href: href("review", { job: job?.id }), "aria-label": `Review ${name}` };
  return h(
    `li.card.${tone(state)}`,
    h(".row", h("a.name.grow", own, name), job && simulated(job), stateBadge(state)),
    h("p.objective", { title: objective }, objective),
    reason && state !== "blocked" && h("small.reason", because(reason)),
    h(".row", h("small.grow", notes.join(" · ")), job && needsAPerson(planned) && h("a.button", review, "Review")),
  );
}

function logged({ kind, at, name, job, commit, ticket, branch, url, reason }, position) {
  const link = (role, attributes, text) => h("a", { id: `log-${position}-${role}`, ...attributes }, text);
  const outside = { href: url, rel: "noreferrer", target: "_blank" };
  return h(
    "li",
    h(
      ".grow",
      KINDS[kind] ?? sentence(kind.replaceAll("_", " ")),
      name && [" ", h("b", job ? link("job", { href: href("job", { id: job }) }, name) : name)],
      reason && h("small", withCode(sentence(reason))),
      url && h("small.url", /^https?:\/\//i.test(url) ? link("url", outside, url) : url),
      h("small", [moment(at), ticket, kind !== "commit" && branch].filter(Boolean).join(" · ")),
    ),
    commit && kind !== "job" && h("code", { title: commit }, commit.slice(0, 8)),
  );
}

function whole(sprint) {
  const cards = (jobs) => jobs.map((each) => card(each, sprint.status));
  const wave = (jobs, depth) => h("li", h("h4", depth ? "Then" : "First"), h("ul", cards(jobs)));
  const log = sprint.events.map(logged).reverse();
  return h(
    "article.job.sprint",
    heading(sprint),
    section("Jobs", h("ol.waves", waves(sprint.jobs).map(wave))),
    h("aside", section("Log", log.length ? h("ol.rows", log) : none("It hasn't begun."))),
  );
}

export function draw(data, page) {
  const pane = live(data, () => load(page.params), whole, page);
  const step = stepper(pane, ".card .name");
  const review = () =>
    (pane.querySelector(".card:focus-within .button") ?? pane.querySelector(".card .button"))?.click();
  page.title = `Sprint ${data.name}`;
  page.keys = [
    ["j", "Next job", () => step(1)],
    ["k", "Previous job", () => step(-1)],
    ["Enter", "Open the job"],
    ["v", "Review a job that waits for a person", review],
  ];
  return pane;
}
