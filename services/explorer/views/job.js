import { Failure, get } from "../api.js";
import { h } from "../dom.js";
import { count, dollars, moment, score, seconds, sentence, total } from "../format.js";
import { routeStrip } from "../graph/route.js";
import { badge, facts, section, simulated, standing, table } from "../parts/bits.js";
import { recalled } from "../parts/lesson.js";
import { sprintLink } from "../parts/progress.js";
import { later, none } from "../parts/states.js";
import { turnList } from "../parts/turns.js";
import { changes, contract, tests } from "../parts/work.js";
import { href } from "../url.js";

export const title = "Job";
export const under = "jobs";

export async function load({ id }) {
  if (!id) throw new Failure(404, "This address names no job.");
  return Promise.all([get("explorer/job", { id }), get("explorer/turns", { id })]);
}

function happened({ kind, value, score: scored, tests: tested, commit, branch }) {
  if (kind === "verdict") return value ? "Approved" : "Refused";
  if (kind === "score") return `Scored ${score(scored)}${tested ? `, tests ${tested}` : ""}`;
  if (kind === "tests") return tested ? `Tests ${tested}` : "Didn't compile";
  if (kind === "commit") return `Committed ${commit.slice(0, 8)}${branch ? ` on ${branch}` : ""}`;
  return { hold: "Held", failure: "Failed", abandonment: "Abandoned" }[kind] ?? sentence(kind);
}

function entry(each) {
  const lapsed = each.retracted ? "Retracted" : each.value != null && !each.standing && "Superseded";
  const reason = each.reason ?? each.gate_reason;
  return h(
    "li",
    h(
      "span.grow",
      h(lapsed ? "s" : "span", happened(each), each.by && ` by ${each.by}`),
      reason && h("small", sentence(reason)),
      h("small", moment(each.at)),
    ),
    lapsed && badge(lapsed),
  );
}

function why({ text, chosen, runner_up: other }) {
  const row = (name, { route, outcome, cost }) => [
    [name, h("small", route.join(" → "))],
    score(outcome),
    dollars(cost),
  ];
  return [
    h("p", text),
    other && table(["Route", "Forecast#", "Cost#"], [row("Taken", chosen), row("Runner-up", other)]),
  ];
}

function heading({ summary, sprints }, turns) {
  const { id, skillset } = summary;
  const sum = (name) => (turns.length ? total(turns.map((turn) => turn[name])) : null);
  const label = (name) => (text) => h("a.badge.label", { href: href("jobs", { [name]: text }) }, text);
  return h(
    "header",
    h(
      "p.row.none",
      h("a", { href: href("graph", { skillset }) }, skillset),
      "/",
      h("code", id),
      h("span", `· ${moment(summary.at)}`),
    ),
    h(".row", h("h1.grow", summary.objective), h("a.button", { href: href("review", { job: id }) }, "Open in review")),
    h(
      "p.row",
      standing(summary),
      simulated(summary),
      summary.context.map(label("context")),
      summary.tags.filter((tag) => tag !== "simulated").map(label("tag")),
      sprints.map(sprintLink),
    ),
    facts({
      Outcome: score(summary.outcome),
      Score: score(summary.score),
      Cost: dollars(summary.cost),
      Turns: count(summary.turns),
      Tokens: count(sum("total_tokens")),
      Time: seconds(sum("seconds")),
    }),
  );
}

export function draw([job, turns], page) {
  const { id, route, objective } = job.summary;
  const list = turnList(turns, page.params.turn);
  function step(by) {
    const lines = [...list.querySelectorAll("summary")];
    lines[Math.max(lines.indexOf(document.activeElement) + by, 0)]?.focus();
  }
  page.title = objective.slice(0, 80);
  page.keys = [
    ["j", "Next turn", () => step(1)],
    ["k", "Previous turn", () => step(-1)],
    ["Enter", "Open or close a turn"],
  ];
  page.onShown = () => list.querySelector("[open]")?.scrollIntoView({ block: "center" });
  const ledger = job.entries.length ? h("ol.rows.ledger", job.entries.map(entry)) : none("Nothing is observed yet.");
  const reasons = later(() => get("explorer/why", { id }), why);
  const lessons = job.recalled.length > 0 && section("Lessons given", recalled(job.recalled));
  return h(
    ".scroll",
    h(
      "article.job",
      heading(job, turns),
      h(".strip", routeStrip(job.graph, route)),
      h(".column", section("Turns", list), tests(job), changes(job)),
      h("aside.column", contract(job), lessons, section("Ledger", ledger), section("Why this route", reasons)),
    ),
  );
}
