// A binding is [key, what it does, action]. One with no action is only listed.
import { h } from "./dom.js";

export const bindings = { everywhere: [], view: [] };

const TYPING = "textarea, select, input:not([type=range])";
const TYPING_MS = 350;
let strayAt = -Infinity;

addEventListener("keydown", (event) => {
  // A held Enter or space would press a button again and again, and whichever took its place.
  if (event.repeat && ["Enter", " "].includes(event.key) && !event.target.matches("textarea, [type=text]")) {
    event.preventDefault();
  }
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  if (event.target.matches(TYPING)) return event.key === "Escape" && event.target.blur();
  const action = [...bindings.view, ...bindings.everywhere].find(([key]) => key === event.key)?.[2];
  // Someone who thinks that a field has the focus is typing words, and their letters aren't commands.
  const isInAWord = event.timeStamp - strayAt < TYPING_MS;
  if (/^[\p{L} ]$/u.test(event.key) && (isInAWord || !action)) return (strayAt = event.timeStamp);
  if (!action) return;
  event.preventDefault();
  action();
});

export const kbd = (key) => h("kbd", { "aria-hidden": true }, key);

export function showKeys() {
  const row = ([key, does]) => h("", h("dt", does), h("dd", h("kbd", key.replace("Escape", "Esc"))));
  const group = (title, keys) => keys.length > 0 && h("section", h("h3", title), h("dl.keys", keys.map(row)));
  const sheet = h(
    "dialog",
    { "aria-label": "Keyboard shortcuts", closedby: "any", onclose: () => sheet.remove() },
    h("header", h("h2", "Keyboard shortcuts"), h("button.quiet", { onclick: () => sheet.close() }, "Close")),
    group("In this view", bindings.view),
    group("Everywhere", bindings.everywhere),
  );
  document.body.append(sheet);
  sheet.showModal();
}
