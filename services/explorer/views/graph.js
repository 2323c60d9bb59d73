import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { arrow, count } from "../format.js";
import { canvas } from "../graph/canvas.js";
import { linkFigures, linkPanel, stageFigures, stagePanel } from "../graph/panels.js";
import { timeline } from "../graph/timeline.js";
import { badge, chooser, named } from "../parts/bits.js";
import { empty, later, none } from "../parts/states.js";
import { go, here, href, note } from "../url.js";

export const title = "Graph";
export const tab = true;

export async function load({ skillset, context, at }) {
  const loadHistory = () => get("explorer/history", { skillset, context });
  // Today's graph doesn't wait for its history. A past one has to.
  const [{ skillsets, graph }, past] = await Promise.all([
    get("explorer/graph", { skillset, context }),
    at && loadHistory(),
  ]);
  let kept = past && Promise.resolve(past);
  const forget = (error) => {
    kept = null;
    throw error;
  };
  return { skillsets, graph, history: () => (kept ||= loadHistory().catch(forget)) };
}

function heading(skillsets, graph, context) {
  const contexts = (found) => {
    const options = Object.entries(found).map(([label, jobs]) => [label, `${label} (${count(jobs)})`]);
    return chooser("Context", context, [["", "Every context"], ...options], (to) => go(here({ context: to })));
  };
  const [label, choice] = [h("span"), h("span", contexts({}))];
  const drawLabels = (labels) => {
    const isFocused = choice.contains(document.activeElement);
    fill(label, labels.is_simulated && badge("Rests on simulated jobs", "simulated"));
    fill(choice, contexts(labels.contexts));
    if (isFocused) choice.firstChild.focus();
  };
  get("explorer/labels", { skillset: graph.name }).then(drawLabels, () => fill(label, badge("Contexts didn't load")));
  const open = (skillset) => go(href("graph", { skillset }));
  return h(
    "header.toolbar",
    h("h1", graph.name),
    h("p.grow.none", graph.description),
    label,
    skillsets.length > 1 && chooser("Skillset", graph.name, named(skillsets), open),
    choice,
  );
}

export function draw({ skillsets, graph, history }, page) {
  if (!graph) return empty("No skillset yet", "Run `bpos init`, then `bpos sync`, and its graph will grow here.");
  const { context, at } = page.params;
  const drawing = canvas(graph, choose, page.signal);
  const panel = h("aside.panel", { "aria-label": "Details", tabindex: -1 });
  const figures = h(".figures");
  let drawFigures = () => null;
  let isNow = true;
  let opener = null;

  function select({ stage, source, target }) {
    const link = drawing.links.find((each) => each.source === source && each.target === target);
    panel.hidden = !stage && !source;
    drawFigures = () => (stage ? stageFigures(drawing.links, stage, choose) : link && linkFigures(link, isNow));
    fill(figures, drawFigures());
    const close = h("button.quiet", { onclick: () => choose({}), "aria-label": "Close" }, "✕");
    const head = h(
      "header",
      h("", h("h3", stage ? "Stage" : "Link"), h("h2", stage ?? arrow({ source, target }))),
      close,
    );
    if (stage) fill(panel, head, stagePanel(graph, stage, figures));
    else if (link) fill(panel, head, linkPanel(graph, link, figures, history, context));
    else fill(panel, source && [head, none("Today's pages have no such link.")]);
    drawing.select({ stage, source, target });
  }

  function choose({ stage, source, target }) {
    if (page.signal.aborted) return;
    note({ skillset: graph.name, stage, source, target });
    select({ stage, source, target });
    if (panel.hidden) return opener?.focus({ preventScroll: true });
    if (document.activeElement.matches(".stage")) opener = document.activeElement;
    panel.focus();
  }

  function drawTimeline(past) {
    if (!past.jobs.some(Boolean))
      return none("No job has ended yet. `bpos run` starts one, and its links will thicken.");
    const onFrame = (frame) => {
      isNow = frame === past.dates.length - 1;
      drawing.weigh(isNow ? graph.links.map((link) => link.weight) : past.weights[frame]);
      fill(figures, drawFigures());
    };
    const onRest = (date) => page.signal.aborted || note({ skillset: graph.name, at: date }, { replace: true });
    return timeline(past, at, { onFrame, onRest, signal: page.signal });
  }

  const footer = h("footer.timeline", later(history, drawTimeline));
  select(page.params);
  page.title = graph.name;
  page.keys = [
    ["p", "Play or pause the history", () => footer.querySelector(".play")?.click()],
    ...drawing.keys,
    ["Escape", "Close the panel", () => choose({})],
  ];
  return h(".graph", heading(skillsets, graph, context), drawing.node, panel, footer);
}
