import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { count, day, dollars, score, sentence } from "../format.js";
import { routeStrip } from "../graph/route.js";
import { badge, chooser, facts, jobLink, named, simulated, standing } from "../parts/bits.js";
import { sprintLink } from "../parts/progress.js";
import { empty, none } from "../parts/states.js";
import { verdictBar } from "../parts/verdict.js";
import { changes, contract, tests } from "../parts/work.js";
import { go, here, href, note } from "../url.js";

export const title = "Review";
export const tab = true;

export const load = ({ skillset, job }) => get("explorer/review", { skillset, job });

function queue({ skillsets, held, held_count, unseen }, current, skillset) {
  const item = (job) =>
    h(
      "li",
      h(
        "a",
        { href: here({ job: job.id }), "aria-current": job.id === current && "true" },
        h("span.objective", job.objective),
        h("small", h("span.grow", sentence(job.gate_reason ?? `scored ${score(job.score)}`)), day(job.at)),
      ),
    );
  const group = (name, number, jobs, absent) =>
    h("section", h("h3", name, h("span", count(number))), jobs.length ? h("ul", jobs.map(item)) : none(absent));
  const open = (to) => go(href("review", { skillset: to }));
  return h(
    "nav.queue",
    { "aria-label": "Queue" },
    skillsets.length > 1 && chooser("Skillset", skillset, [["", "Every skillset"], ...named(skillsets)], open),
    group("Held by the gate", held_count, held, "Nothing is held."),
    held.length > 0 && held_count > held.length && none(`These are the oldest ${held.length}.`),
    group("Sample of the unseen", unseen.length, unseen, "Nothing went by unseen."),
  );
}

function heading({ summary, sprints }) {
  const why = summary.gate === "person" ? sentence(summary.gate_reason ?? "held") : "The gate didn't hold it";
  return [
    h(
      ".grow",
      h("h1", { tabindex: 0 }, summary.objective),
      h(
        "p.row",
        standing(summary),
        simulated(summary),
        h("span.why", why),
        summary.context.map((label) => badge(label, "label")),
        jobLink(summary.id, "Open the job →"),
        sprints.map(sprintLink),
      ),
    ),
    facts({ Score: score(summary.score), Cost: dollars(summary.cost) }),
  ];
}

export function draw(data, page) {
  const { job, held, unseen } = data;
  const { skillset } = page.params;
  if (!job) {
    const advice = "A job comes here when the gate holds it, or as one of a sample of those that nobody saw.";
    return empty("Nothing to review", advice, h("a.button", { href: href("jobs", { skillset }) }, "Browse the jobs"));
  }
  const { id } = job.summary;
  const order = [...held, ...unseen].map((each) => each.id);
  const step = (by) => go(here({ job: order[order.indexOf(id) + by] }));
  const list = queue(data, id, skillset);
  const [head, strip] = [h("header", heading(job)), h(".strip", routeStrip(job.graph, job.summary.route))];

  async function onChange() {
    const fresh = await get("explorer/job", { id });
    fill(head, heading(fresh));
    fill(strip, routeStrip(fresh.graph, fresh.summary.route));
    list.querySelector("[aria-current]")?.setAttribute("data-verdict", fresh.summary.verdict ?? "");
    return fresh;
  }

  const verdict = verdictBar(job, page.me, { onNext: () => step(1), onChange });
  note({ job: id }, { replace: true });
  page.keys = [
    ...verdict.keys,
    ["j", "Next job", () => step(1)],
    ["k", "Previous job", () => step(-1)],
    ["o", "Open the job", () => go(href("job", { id }))],
    ...job.sprints.slice(0, 1).map((id) => ["s", "Open its sprint", () => go(href("sprint", { id }))]),
  ];
  page.onShown = () => list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  const panes = [h(".contract", { tabindex: 0 }, contract(job)), h(".evidence", tests(job), changes(job))];
  return h(".review", h("article.case", head, strip, panes, verdict.node), list);
}
