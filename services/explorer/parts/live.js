// Content that keeps itself up to date while it can be seen.
import { fill, h } from "../dom.js";
import { withCode } from "./states.js";

const EVERY_MS = 1500;

/** A scrolling pane that is drawn again when `load` gives something new. The focus returns to the same `id`. */
export function live(data, load, draw, { signal }) {
  const [content, notice] = [h(".live", draw(data)), h("p.stale", { role: "status" })];
  let shown = JSON.stringify(data);

  function redraw(fresh) {
    const focused = content.contains(document.activeElement) && document.activeElement.id;
    fill(content, draw(fresh));
    if (focused) (document.getElementById(focused) ?? content.closest("main")).focus({ preventScroll: true });
  }

  async function refresh() {
    if (signal.aborted) return;
    if (document.hidden) return document.addEventListener("visibilitychange", refresh, { once: true, signal });
    try {
      const fresh = await load();
      if (shown !== (shown = JSON.stringify(fresh)) && !signal.aborted) redraw(fresh);
      fill(notice);
    } catch (error) {
      fill(notice, "This may be out of date. ", withCode(error.message));
    }
    setTimeout(refresh, EVERY_MS);
  }

  setTimeout(refresh, EVERY_MS);
  return h(".scroll", notice, content);
}

/** Move the focus along the links that match. */
export function stepper(holder, selector) {
  return (by) => {
    const links = [...holder.querySelectorAll(selector)];
    links[Math.max(links.indexOf(document.activeElement) + by, 0)]?.focus();
  };
}
