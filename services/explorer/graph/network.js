// A skillset's network as SVG. It knows nothing of URLs, panels or time.
import { reveal, svg } from "../dom.js";
import { arrow, score } from "../format.js";
import { body, thickness, tube } from "./tube.js";

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

/** Shortened in the middle, since long names tend to differ at their ends. */
function fitted(text, room, font) {
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  const letters = [...reveal(text)];
  let shown = letters.join("");
  for (let keep = Math.min(letters.length >> 1, 16); keep > 0 && ruler.measureText(shown).width > room; keep--) {
    shown = [...letters.slice(0, keep), "…", ...letters.slice(-keep)].join("");
  }
  return shown;
}

function label({ x, y, width, page, alias }) {
  return [
    svg("text.page", { x, y: y + (alias ? -2 : 4.5) }, fitted(page, width - 10, "600 13px")),
    alias && svg("text.alias", { x, y: y + 12 }, fitted(alias, width - 18, "11px")),
  ];
}

function drawStage(box) {
  const isEnd = ["start", "end"].includes(box.name);
  const flake = !isEnd && !box.isDot && svg("path.flake", { d: body(box, 0) });
  return {
    ...box,
    body: svg(`path.body.${isEnd ? "terminal" : ""}`, { d: body(box, box.isDot ? 0 : 5) }),
    node: svg(`g.stage.${isEnd ? "terminal" : ""}`, svg("title", box.name), flake, !box.isDot && label(box)),
  };
}

function drawLink(link, stages) {
  const shape = tube(link, stages.get(link.source), stages.get(link.target));
  const [wall, title] = [svg("path.wall"), svg("title")];
  const node = svg("g.link", { "data-link": arrow(link) }, title, wall, svg("path.vein", { d: shape.centre }));
  node.append(svg("path.reach", { d: shape.centre }));
  return { ...link, shape, wall, title, node };
}

export function network(graph, scale = 1) {
  const stages = new Map(graph.stages.map((box) => [box.name, drawStage(box)]));
  const links = graph.links.map((link) => drawLink(link, stages));
  const [tubes, lifted] = [svg("g.tubes"), svg("g")];
  const boxes = [...stages.values()];
  const node = svg("g.network", tubes, lifted, ...boxes.map((box) => box.body), ...boxes.map((box) => box.node));

  /** `weights` are in the order of the links. A stage's body is as vivid as its thickest tube. */
  function weigh(weights) {
    const vivid = new Map();
    for (const [at, link] of links.entries()) {
      link.weight = weights[at];
      link.wall.setAttribute("d", link.shape.outline(thickness(link.weight) * scale));
      link.node.style.setProperty("--weight", link.weight);
      link.title.textContent = `${reveal(arrow(link))}: ${score(link.weight)}`;
      for (const name of [link.source, link.target]) vivid.set(name, Math.max(vivid.get(name) ?? 0, link.weight));
    }
    for (const box of boxes) box.body.style.setProperty("--weight", vivid.get(box.name) ?? 0);
    tubes.append(...links.toSorted((a, b) => a.weight - b.weight).map((link) => link.node));
  }

  /** Bring some links and their stages forward. Copies go on top, as moving a tube would lose the pointer. */
  function light(lit) {
    const names = new Set(lit.flatMap((link) => [link.source, link.target]));
    node.classList.toggle("focused", lit.length > 0);
    for (const box of boxes) for (const part of [box.node, box.body]) part.classList.toggle("lit", names.has(box.name));
    const copy = (link) => svg("g.link.lit", { "--weight": link.weight }, link.wall.cloneNode());
    lifted.replaceChildren(...lit.toSorted((a, b) => a.weight - b.weight).map(copy));
  }

  weigh(links.map((link) => link.weight ?? 0));
  return { node, stages, links, weigh, light };
}
