import { h } from "../dom.js";
import { none } from "./states.js";
import { inParts, longText } from "./text.js";

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const KINDS = { "+": "added", "-": "removed" };
const BLOCK = 100;
const LONG_LINE = 2000;

/** Lines are counted through each hunk, so that code which looks like a header is still shown as code. */
function* parse(diff) {
  let [old, oldLeft, now, nowLeft] = [0, 0, 0, 0];
  let isNamed = false;
  for (const text of diff.replace(/\n$/, "").split("\n")) {
    const [sign, hunk] = [text[0], HUNK.exec(text)];
    if (hunk) {
      [old, oldLeft, now, nowLeft] = hunk.slice(1).map((number) => Number(number ?? 1));
      isNamed = false;
      yield { kind: "hunk", text };
    } else if (text.startsWith("diff --git ")) {
      [oldLeft, nowLeft, isNamed] = [0, 0, true];
      yield { kind: "file", text: text.slice(11).replace(/^a\/(.*) b\/\1$/, "$1") };
    } else if ((oldLeft > 0 || nowLeft > 0) && sign !== "\\") {
      yield { kind: KINDS[sign] ?? "", text, number: sign === "-" ? old : now };
      if (sign !== "+") [old, oldLeft] = [old + 1, oldLeft - 1];
      if (sign !== "-") [now, nowLeft] = [now + 1, nowLeft - 1];
    } else if (!(isNamed && /^(index |--- |\+\+\+ )/.test(text))) {
      yield { kind: /^(--- |\+\+\+ )/.test(text) ? "hunk" : (KINDS[sign] ?? ""), text };
    }
  }
}

const line = ({ kind, text, number }) =>
  h(`.line.${kind}`, { "data-number": number }, text.length > LONG_LINE ? longText(text, "span", LONG_LINE) : text);

export function diffView(diff) {
  if (!diff) return none("No diff was recorded.");
  const lines = [...parse(diff)];
  const tally = (kind) => lines.filter((each) => each.kind === kind).length;
  // The browser lays out only the blocks that are in view.
  function* blocks(from, to) {
    for (let at = from; at < to; at += BLOCK) yield h(".block", lines.slice(at, Math.min(at + BLOCK, to)).map(line));
  }
  return [
    h("p.tally", h("span.up", `+${tally("added")}`), h("span.down", `−${tally("removed")}`)),
    inParts(h(".diff", { tabindex: 0, role: "group", "aria-label": "Diff" }), lines.length, 6000, "lines", blocks),
  ];
}
