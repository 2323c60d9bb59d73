// The whole graph in small, with the part that is in sight. It shows only while some is out of sight.
import { svg } from "../dom.js";

export function overview(graph, links, onPoint) {
  const sight = svg("rect");
  const node = svg(
    "svg.overview",
    { viewBox: `0 0 ${graph.width} ${graph.height}`, preserveAspectRatio: "none", "aria-hidden": true },
    ...links.map((link) => svg("path", { d: link.shape.centre, "--weight": link.weight })),
    sight,
  );
  node.style.setProperty("--shape", graph.height / graph.width);

  function point(event) {
    if (event.buttons !== 1) return;
    node.setPointerCapture(event.pointerId);
    onPoint(new DOMPoint(event.clientX, event.clientY).matrixTransform(node.getScreenCTM().inverse()));
  }
  node.addEventListener("pointerdown", point);
  node.addEventListener("pointermove", point);

  function show({ x, y, width, height }) {
    for (const [name, value] of Object.entries({ x, y, width, height })) sight.setAttribute(name, value);
    node.classList.toggle("needed", x > 0 || y > 0 || x + width < graph.width || y + height < graph.height);
  }
  return { node, show };
}
