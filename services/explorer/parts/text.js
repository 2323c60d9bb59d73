// Text of any length, drawn a part at a time.
import { h, reveal } from "../dom.js";
import { count } from "../format.js";

/** Draws `first` items at once, and ten times as many at each press of a button. */
export function inParts(holder, length, first, unit, draw) {
  let drawn = 0;
  const more = h("button.more", { onclick: () => extend(first * 10) });
  function extend(size) {
    const end = Math.min(drawn + size, length);
    more.before(...draw(drawn, end));
    drawn = end;
    more.textContent = `Show more (${count(length - drawn)} ${unit} left)`;
    if (drawn === length) more.remove();
  }
  holder.append(more);
  extend(first);
  return holder;
}

export function longText(text, selector = "pre.text", first = 20_000) {
  // A cut never falls between the halves of a character.
  const whole = (at) => (at > 0 && text.codePointAt(at - 1) > 0xffff ? at + 1 : at);
  return inParts(h(selector), text.length, first, "characters", (from, to) => [
    reveal(text.slice(whole(from), whole(to))),
  ]);
}

export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
