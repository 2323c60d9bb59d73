// One link's weight over time, with refusals and edits of its pages marked.
import { h, svg } from "../dom.js";
import { day, score } from "../format.js";
import { frameAt } from "./timeline.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [24, 334, 6, 104];

export function chart({ dates }, weights, refusals, edits) {
  const x = (at) => LEFT + (at / (dates.length - 1)) * (RIGHT - LEFT);
  const y = (weight) => BOTTOM - weight * (BOTTOM - TOP);
  const line = `M${weights.map((weight, at) => `${x(at)} ${y(weight)}`)}`;
  const rule = (weight) => [
    svg("path.rule", { d: `M${LEFT} ${y(weight)}H${RIGHT}` }),
    svg("text", { x: LEFT - 6, y: y(weight) + 3.5, "text-anchor": "end" }, weight),
  ];
  const summary = `Its weight went from ${score(weights[0])} to ${score(weights.at(-1))}`;
  return h(
    "figure.chart",
    svg(
      "svg",
      { viewBox: "0 0 340 122", role: "img", "aria-label": summary },
      [0, 0.5, 1].map(rule),
      svg("path.area", { d: `${line}V${BOTTOM}H${LEFT}Z` }),
      edits.map((edit) => svg("path.edit", { d: `M${x(frameAt({ dates }, edit.at))} ${TOP}V${BOTTOM}` })),
      svg("path.curve", { d: line }),
      refusals.map((number, at) => number > 0 && svg("circle", { cx: x(at), cy: y(weights[at]), r: 2.4 })),
      svg("text", { x: LEFT, y: 119 }, day(dates[0])),
      svg("text", { x: RIGHT, y: 119, "text-anchor": "end" }, day(dates.at(-1))),
    ),
    h("figcaption", h("span", h("b.down", "●"), " Refusal"), h("span", h("b.edited", "┆"), " Page edited")),
  );
}
