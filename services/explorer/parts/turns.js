// A job's turns in order. Each is one line until it is opened, and only then is its text fetched.
import { get } from "../api.js";
import { h } from "../dom.js";
import { count, dollars, plural, seconds } from "../format.js";
import { note, params } from "../url.js";
import { badge, facts, section } from "./bits.js";
import { later, none } from "./states.js";
import { asText, inParts, longText } from "./text.js";

function whole(turn) {
  const part = (title, value) => section(title, value == null ? none("Not recorded.") : longText(asText(value)));
  return [
    facts({
      Model: turn.model ?? "unknown",
      "Tokens in": count(turn.input_tokens),
      "Tokens out": count(turn.output_tokens),
      "Cache read": count(turn.cache_read_tokens),
      "Cache written": count(turn.cache_write_tokens),
    }),
    part("Prompt", turn.prompt),
    part("Reasoning", turn.reasoning),
    asText(turn.tool_calls) !== "[]" && part("Tool calls", turn.tool_calls),
    section("Reply", turn.reply ? longText(turn.reply) : none("It said nothing.")),
  ];
}

/** The start of a reply, or else of its tool calls, without the punctuation of JSON. */
function opening({ reply, tool_calls: calls }) {
  const text = reply || (calls ?? "").replace(/"id": "[^"]*",|"name":|, "input":/g, "");
  return /^\s*[[{]/.test(text) ? text.replace(/: ?\[\]/g, ": none").replace(/["[\]{}]/g, "") : text;
}

function line(turn, opened) {
  function ontoggle() {
    if (!node.isConnected) return;
    if (node.open && node.children.length === 1) node.append(later(() => get("explorer/turn", { id: turn.id }), whole));
    if (node.open || params().turn === turn.id) note({ turn: node.open ? turn.id : null }, { replace: true });
  }
  const figure = (value, text) => h("span.figure", value == null ? h("i", "unknown") : text);
  const node = h(
    "details.turn",
    { open: turn.id === opened, ontoggle },
    h(
      "summary",
      h("span.none", turn.position),
      h(
        "span.grow",
        turn.role !== "assistant" && badge(turn.role),
        turn.outcome === "rejected" && badge("Rejected", "bad"),
        opening(turn),
      ),
      figure(turn.total_tokens, plural(turn.total_tokens, "token")),
      figure(turn.seconds, seconds(turn.seconds)),
      figure(turn.cost, dollars(turn.cost)),
    ),
  );
  return node;
}

export function turnList(turns, opened) {
  if (!turns.length) return none("No turn was recorded.");
  const first = Math.max(100, turns.findIndex((turn) => turn.id === opened) + 20);
  const draw = (from, to) =>
    turns.slice(from, to).flatMap((turn, at) => {
      const isNewStep = turns[from + at - 1]?.step !== turn.step;
      return [...(isNewStep ? [h("h4", turn.stage)] : []), line(turn, opened)];
    });
  return inParts(h(".turns"), turns.length, first, "turns", draw);
}
