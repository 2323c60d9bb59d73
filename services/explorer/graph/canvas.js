// The network that one can point at, walk with the arrow keys, pan and zoom.
import { fill, h, svg } from "../dom.js";
import { arrow, score } from "../format.js";
import { camera } from "./camera.js";
import { network } from "./network.js";
import { overview } from "./overview.js";
import { thickness } from "./tube.js";

const DIRECTIONS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] };

function nearest(boxes, from, [right, down]) {
  const ahead = (box) => (box.x - from.x) * right + (box.y - from.y) * down;
  const far = (box) => ahead(box) + Math.abs(box.x - from.x) * 9 + Math.abs(box.y - from.y);
  return boxes.filter((box) => ahead(box) > 0).sort((a, b) => far(a) - far(b))[0];
}

function legend() {
  const sample = (weight) => [h("i", { "--weight": weight, "--thick": `${thickness(weight)}px` }), String(weight)];
  return h(".legend", { "aria-hidden": true }, h("b", "Weight"), [0.1, 0.5, 0.9].map(sample));
}

/** A selection is `{ stage }`, `{ source, target }` or `{}`. */
export function canvas(graph, onSelect, signal) {
  const drawn = network(graph);
  const boxes = [...drawn.stages.values()].filter((box) => !["start", "end"].includes(box.name));
  const frame = svg("svg.frame", { role: "group", "aria-label": `The stages of ${graph.name}` }, drawn.node);
  const key = legend();
  const map = overview(graph, drawn.links, (point) => view.centre(point));
  function onMove(scale, sight) {
    key.style.setProperty("--scale", scale);
    map.show(sight);
  }
  const view = camera(frame, drawn.node, { ...graph, startY: drawn.stages.get("start").y }, { onMove, signal });
  const readout = h(".readout");
  let selected = {};

  const linksOf = ({ stage, source, target }) =>
    drawn.links.filter((link) =>
      stage ? [link.source, link.target].includes(stage) : link.source === source && link.target === target,
    );

  function light(selection = selected) {
    const lit = linksOf(selection);
    drawn.light(lit);
    const words = selection.stage ?? lit.map((link) => [arrow(link), h("b", score(link.weight))]);
    fill(readout, selection !== selected && words);
  }

  function respond(node, selection) {
    node.addEventListener("click", () => onSelect(selection));
    node.addEventListener("pointerenter", () => light(selection));
    node.addEventListener("pointerleave", () => light());
  }

  for (const { node, source, target } of drawn.links) respond(node, { source, target });
  for (const box of boxes) {
    const { node, name } = box;
    respond(node, { stage: name });
    node.setAttribute("role", "button");
    node.setAttribute("aria-label", name);
    node.tabIndex = box === boxes[0] ? 0 : -1;
    node.addEventListener("focus", () => {
      for (const other of boxes) other.node.tabIndex = other === box ? 0 : -1;
      if (node.matches(":focus-visible")) view.bringIn(box);
      light({ stage: name });
    });
    node.addEventListener("blur", () => light());
    node.addEventListener("keydown", ({ key }) => {
      if (key === "Enter" || key === " ") onSelect({ stage: name });
      if (DIRECTIONS[key]) nearest(boxes, box, DIRECTIONS[key])?.node.focus({ preventScroll: true });
    });
  }

  function settle() {
    view.settle();
    const point = drawn.stages.get(selected.stage) ?? linksOf(selected)[0]?.shape.middle;
    if (point) view.bringIn(point);
  }
  const sizes = new ResizeObserver(settle);
  sizes.observe(frame);
  signal.addEventListener("abort", () => sizes.disconnect());

  const keys = [
    ["-", "Zoom out", () => view.zoom(0.8)],
    ["+", "Zoom in", () => view.zoom(1.25)],
    ["f", "Fit the whole graph", view.fitAll],
  ];
  const button = ([, does, onclick], at) =>
    h("button.quiet", { onclick, "aria-label": does, title: does }, ["−", "+", "Fit"][at]);
  return {
    node: h(".canvas", frame, readout, key, map.node, h(".zoom", keys.map(button))),
    keys: [["s", "Focus the stages", () => boxes[0].node.focus()], ["← ↑ ↓ →", "Move between stages"], ...keys],
    links: drawn.links,
    weigh(weights) {
      drawn.weigh(weights);
      light();
    },
    select(selection) {
      selected = selection;
      for (const box of boxes) box.node.setAttribute("aria-pressed", box.name === selection.stage);
      light();
      if (frame.isConnected) settle();
    },
  };
}
