import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { arrow, dollars, moment, sentence } from "../format.js";
import { chooser, jobLink, named, outcome, simulated, standing, table } from "../parts/bits.js";
import { empty, failed } from "../parts/states.js";
import { go, here, note, params } from "../url.js";

export const title = "Jobs";
export const tab = true;

const TYPING_MS = 200;
const FIRST_PAGE = { after: null, offset: null };

export const load = (filters) => get("explorer/jobs", filters);

const filter = (changes) => go(here({ ...changes, ...FIRST_PAGE }));

function row({ job, turn, excerpt }) {
  const isNews = excerpt && excerpt !== job.objective;
  return [
    [
      h(".row", jobLink(job.id, job.objective, { turn }), simulated(job)),
      h("small", isNews ? h("q", excerpt) : job.route.join(" → ")),
    ],
    standing(job),
    outcome(job.outcome),
    dollars(job.cost),
    moment(job.at),
  ];
}

function results({ jobs, next }) {
  const { after, offset, skillset, ...filters } = params();
  if (!jobs.length && !Object.keys(filters).length && !after && !offset) {
    return empty("No jobs yet", 'Start one with `bpos run "Add slugify()"`, or from a runner of your own.');
  }
  if (!jobs.length) {
    return empty("No job matches", "Every word has to occur.", h("a.button", { href: "/jobs" }, "Clear the filters"));
  }
  return [
    table(["Job", "Status", "Outcome#", "Cost#", "Started#"], jobs.map(row)),
    h(
      "nav.row.paging",
      { "aria-label": "Pages" },
      (after || offset) && h("a.button", { href: here(FIRST_PAGE) }, "First page"),
      next && h("a.button", { href: here(next), rel: "next" }, "Next page →"),
    ),
  ];
}

function filters(skillsets, given) {
  const choice = (name, any, options) =>
    chooser(sentence(name), given[name], [["", any], ...options], (value) => filter({ [name]: value }));
  const spelled = (...values) => values.map((value) => [value, sentence(value)]);
  const field = (name) =>
    h("input.short", {
      id: `filter-${name}`,
      value: given[name],
      placeholder: sentence(name),
      "aria-label": sentence(name),
      onchange: (event) => filter({ [name]: event.target.value.trim() }),
    });
  const chip = (text, changes) =>
    h("button.chip", { onclick: () => filter(changes), "aria-label": `Remove ${text}` }, text, " ✕");
  return [
    (skillsets.length > 1 || given.skillset != null) && choice("skillset", "Every skillset", named(skillsets)),
    choice("status", "Any status", spelled("running", "finished", "failed", "abandoned")),
    choice("verdict", "Any verdict", spelled("approved", "refused")),
    field("tag"),
    field("context"),
    given.stage && chip(given.stage, { stage: null }),
    given.source && chip(arrow(given), { source: null, target: null }),
  ];
}

export function draw(data, page) {
  const list = h(".scroll.list", results(data));
  let typing;

  async function search() {
    if (page.signal.aborted) return;
    note({ q: box.value.trim(), ...FIRST_PAGE }, { replace: "q" in params() });
    const asked = location.href;
    const found = await load(params()).then(results, failed);
    if (location.href === asked) fill(list, found);
  }

  const box = h("input.grow", {
    id: "search",
    type: "search",
    value: page.params.q,
    placeholder: "Search jobs and turns",
    "aria-label": "Search jobs and turns",
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(search, TYPING_MS);
    },
  });

  function step(by) {
    const links = [...list.querySelectorAll("td a")];
    links[Math.max(links.indexOf(document.activeElement) + by, 0)]?.focus();
  }

  page.keys = [
    ["/", "Search", () => box.select()],
    ["j", "Next job", () => step(1)],
    ["k", "Previous job", () => step(-1)],
    ["n", "Next page", () => list.querySelector("[rel=next]")?.click()],
  ];
  return h(".jobs", h("header.toolbar", h("h1", title), box, filters(data.skillsets, page.params)), list);
}
