// What stands in for content that is absent, late or broken.
import { fill, h } from "../dom.js";

/** A sentence of the product's own, with its `commands` set as code. */
export const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

export const empty = (title, advice, ...more) =>
  h(".empty", h("span.mark"), h("h2", title), h("p", withCode(advice)), more);

export const none = (text) => h("p.none", withCode(text));
export const loading = () => h(".loading", { role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"));

export function failed({ status, message }) {
  if (status === 503) return empty("Waiting to reconnect", message, h("p.none", { role: "status" }, "Trying again…"));
  const title = { 403: "Not for this token", 404: "Not found" }[status] ?? "That didn't work";
  return empty(title, message, h("a.button", { href: "/" }, "Go to the graph"));
}

/** A part that fills in once it has loaded, so that the view doesn't wait for it. */
export function later(load, draw) {
  const part = h(".later");
  const explain = (error) =>
    fill(part, h("p.problem", withCode(error.message)), h("button", { onclick: attempt }, "Try again"));
  function attempt() {
    fill(part, loading());
    load().then((data) => fill(part, draw(data)), explain);
  }
  attempt();
  return part;
}
