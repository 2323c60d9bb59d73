// A job's route, lit on a flattened graph. Stages off the route shrink to dots, so that the labels keep their size.
import { h, svg } from "../dom.js";
import { network } from "./network.js";

const HEIGHT = 124;
const EDGE = 10;
const NARROWER = 0.86;

export function routeStrip(graph, route) {
  const walk = ["start", ...route, "end"];
  const heights = graph.stages.map((box) => box.y);
  const [top, bottom] = [Math.min(...heights), Math.max(...heights)];
  const squeeze = (y) => Math.tanh((1.5 * (y - (top + bottom) / 2)) / Math.max(bottom - top, 100));
  const flat = (x, y) => [x * NARROWER, HEIGHT / 2 + squeeze(y) * (HEIGHT / 2 - EDGE)];
  const stages = graph.stages.map((box) => {
    const [x, y] = flat(box.x, box.y);
    const size = walk.includes(box.name) ? { height: 38 } : { width: 10, height: 10, isDot: true };
    return { ...box, x, y, ...size };
  });
  // Dots go first, to lie under the route.
  stages.sort((a, b) => walk.includes(a.name) - walk.includes(b.name));
  const links = graph.links.map((link) => ({ ...link, path: link.path.map((point) => flat(...point)) }));
  const drawn = network({ stages, links }, 0.7);
  const isWalked = (link) => walk.includes(link.source) && walk[walk.indexOf(link.source) + 1] === link.target;
  drawn.light(drawn.links.filter(isWalked));
  const width = graph.width * NARROWER + 32;
  const picture = { viewBox: `-16 0 ${width} ${HEIGHT}`, width, "--width": `${width}px` };
  return h(".route", { role: "img", "aria-label": `Route: ${walk.join(", ")}` }, svg("svg", picture, drawn.node));
}
