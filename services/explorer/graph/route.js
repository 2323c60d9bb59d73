// A job's route, lit on a flattened graph. Stages off the route shrink to dots, so that the labels keep their size.
import { h, svg } from "../dom.js";
import { network } from "./network.js";

const HEIGHT = 124;
const EDGE = 30;
const NARROWER = 0.86;

export function routeStrip(graph, route) {
  const walk = ["start", ...route, "end"];
  const heights = graph.links.flatMap((link) => link.path.map(([, y]) => y));
  const [top, bottom] = [heights.reduce((a, b) => Math.min(a, b)), heights.reduce((a, b) => Math.max(a, b))];
  const height = bottom > top ? HEIGHT : 2 * EDGE;
  const flat = (x, y) => [x * NARROWER, EDGE + ((y - top) / (bottom - top || 1)) * (height - 2 * EDGE)];
  const stages = graph.stages.map((box) => {
    const [x, y] = flat(box.x, box.y);
    const size = walk.includes(box.name) ? { height: 38 } : { width: 10, height: 10, isDot: true };
    return { ...box, x, y, ...size };
  });
  const links = graph.links.map((link) => ({ ...link, path: link.path.map((point) => flat(...point)) }));
  const drawn = network({ stages, links }, 0.62);
  const isWalked = (link) => walk.includes(link.source) && walk[walk.indexOf(link.source) + 1] === link.target;
  drawn.light(drawn.links.filter(isWalked));
  const width = graph.width * NARROWER + 32;
  const picture = { viewBox: `-16 0 ${width} ${height}`, width, "--width": `${width}px` };
  return h(
    ".route",
    { role: "img", "aria-label": `Route: ${walk.join(", ")}` },
    svg("svg", picture, drawn.node),
  );
}
