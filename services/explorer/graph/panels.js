// What opens beside the graph: a link's panel, or a stage's.
import { get } from "../api.js";
import { h } from "../dom.js";
import { arrow, change, count, day, dollars, moment, percent, plural, score, seconds } from "../format.js";
import { badge, facts, jobLink, outcome, section, simulated, standing } from "../parts/bits.js";
import { later, none } from "../parts/states.js";
import { longText } from "../parts/text.js";
import { href } from "../url.js";
import { chart } from "./chart.js";

function recentJobs(filters) {
  const row = (job) => h("li", h("span.grow", jobLink(job.id, job.objective)), simulated(job), standing(job));
  const draw = ({ jobs }) =>
    jobs.length
      ? [
          h(
            "ul.rows",
            jobs.map(({ job }) => row(job)),
          ),
          h("a.onward", { href: href("jobs", filters) }, "See all →"),
        ]
      : none("No job has come this way yet.");
  return section(
    "Latest jobs",
    later(() => get("explorer/jobs", { ...filters, limit: 5 }), draw),
  );
}

function influence({ effect, objective, outcome: ended, job, kind, value, by, at, reason }) {
  const said = kind === "verdict" ? `${value ? "Approved" : "Refused"} by ${by}` : `Ended at ${score(ended)}`;
  return h(
    "li",
    h("span.grow", jobLink(job, objective), h("small", said, ` · ${day(at)}`, reason && ` · ${reason}`)),
    h(effect < 0 ? "b.down" : "b.up", change(effect)),
  );
}

/** `figures` is kept up to date by the view, as the date changes. */
export function linkPanel(graph, link, figures, history, context) {
  const [skillset, { source, target }] = [graph.name, link];
  const at = graph.links.findIndex((each) => each.source === source && each.target === target);
  const pages = graph.stages.filter((box) => [source, target].includes(box.name)).map((box) => box.page);
  const drawHistory = (past) => {
    if (!past.jobs.some(Boolean)) return none("It has no history yet.");
    const edits = past.edits.filter((edit) => pages.includes(edit.page));
    const column = (rows) => rows.map((row) => row[at]);
    return chart(past, column(past.weights), column(past.refusals), edits);
  };
  const drawEvidence = (found) =>
    found.length ? h("ul.rows", found.map(influence)) : none("No job through it has ended yet.");
  const loadEvidence = () => get("explorer/evidence", { skillset, source, target });
  return [
    figures,
    section("History", later(history, drawHistory)),
    section(`What moves it most today${context ? ", in any context" : ""}`, later(loadEvidence, drawEvidence)),
    recentJobs({ skillset, source, target, context }),
  ];
}

export const linkFigures = (link, isNow) =>
  facts({ [isNow ? "Weight" : "Weight then"]: score(link.weight), "Share of next jobs, now": percent(link.share) });

export function stageFigures(links, stage, onSelect) {
  const row = ({ source, target, weight }) =>
    h(
      "li",
      h(
        "button.plain.grow",
        { onclick: () => onSelect({ source, target }), "aria-label": arrow({ source, target }) },
        h("span.none", source === stage ? "to " : "from "),
        source === stage ? target : source,
      ),
      outcome(weight),
    );
  const own = links.filter((link) => [link.source, link.target].includes(stage));
  return section("Links", h("ul.rows", own.map(row)));
}

function version({ version, synced_at, text, is_current, results }) {
  const figures = `${plural(results.jobs, "job")} · outcome ${score(results.outcome)} · cost ${dollars(results.cost)}`;
  return h(
    "details.version",
    h(
      "summary",
      h("code", version.slice(0, 7)),
      moment(synced_at),
      is_current && badge("Current"),
      h("small", figures),
    ),
    longText(text),
  );
}

/** A page's lines were wrapped for an editor, which is wider than the panel. */
const unwrapped = (text) => text.trim().replace(/(?<=.{70})\n(?=[\p{L}`])/gu, " ");

export function stagePanel(graph, stage, figures) {
  const load = get.bind(null, "explorer/stage", { skillset: graph.name, stage });
  const draw = ({ model, page, results, versions }) => [
    facts({
      Jobs: count(results.jobs),
      Outcome: score(results.outcome),
      Refused: count(results.refused),
      "Cost a job": dollars(results.cost),
      "Time a job": seconds(results.seconds),
      "Turns a job": results.turns?.toFixed(1) ?? "unknown",
    }),
    h("p.none", "Over its latest jobs, up to 1,000", model && [", on ", h("code", model)], "."),
    section("Page", longText(unwrapped(page.text), "p.text")),
    section("Versions", versions.map(version)),
  ];
  return [later(load, draw), figures, recentJobs({ skillset: graph.name, stage })];
}
