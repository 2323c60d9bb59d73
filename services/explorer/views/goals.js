import { get } from "../api.js";
import { h } from "../dom.js";
import { moment, sentence } from "../format.js";
import { badge } from "../parts/bits.js";
import { live, stepper } from "../parts/live.js";
import { because, progress, stateBadge } from "../parts/progress.js";
import { empty } from "../parts/states.js";
import { here, href } from "../url.js";

export const title = "Goals";
export const tab = true;

const CAVEAT = "Each status is the last one stored. A sprint that was killed still reads as running.";

export const load = ({ after }) => get("goals", { after });

function sprint({ id, name, status, reason, review, states, updated_at: at }) {
  const link = h("a", { id: `sprint-${id}`, href: href("sprint", { id }) }, name);
  return h(
    "li",
    h(
      "",
      h("p.row", link, review && badge("A person on every job", "label")),
      h("small", reason ? because(reason) : `Last changed ${moment(at)}`),
    ),
    h("", stateBadge(status)),
    progress(status, states),
  );
}

function goal({ id, text, repo, at, planned_by: planner, sprints }) {
  const planning = h("a", { id: `plan-${id}`, href: href("job", { id: planner }) }, "Its planning →");
  return h(
    "section.goal",
    h("header", h("h2", text), h("small", `${sentence(repo)} · ${moment(at)}`, planner && [" · ", planning])),
    h("ol", sprints.map(sprint)),
  );
}

function goals({ items, next }, { after }) {
  const first = after && h("a.button", { id: "first", href: "/goals" }, "First page");
  if (!items.length && after) return empty("No more goals", "This page is past the last of them.", first);
  if (!items.length) {
    return empty("No goals yet", 'Write a blueprint with `bpos plan "GOAL"`, then work it with `bpos sprint start`.');
  }
  const onward = next && h("a.button", { id: "next", href: here({ after: next }), rel: "next" }, "Next page →");
  return h(
    ".goals",
    h("header", h("h1", title), h("p.none", CAVEAT)),
    items.map(goal),
    h("nav.row.paging", { "aria-label": "Pages" }, first, onward),
  );
}

export function draw(data, page) {
  const pane = live(data, () => load(page.params), (fresh) => goals(fresh, page.params), page);
  const step = stepper(pane, "li a");
  page.keys = [
    ["j", "Next sprint", () => step(1)],
    ["k", "Previous sprint", () => step(-1)],
    ["Enter", "Open the sprint"],
    ["n", "Next page", () => pane.querySelector("[rel=next]")?.click()],
  ];
  return pane;
}
