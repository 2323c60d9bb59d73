// What a job was asked for, and what was found.
import { h } from "../dom.js";
import { badge, section } from "./bits.js";
import { diffView } from "./diff.js";
import { none } from "./states.js";
import { asText, longText } from "./text.js";

const isFinding = (each) => typeof each?.criterion === "string" && typeof each.met === "boolean";

function verdict({ grader, met, evidence }) {
  return h(
    "li.finding",
    h(met ? "span.up" : "span.down", met ? "✓ Met" : "✕ Not met"),
    h("span", h("b", grader == null ? "Judge " : `Grader ${asText(grader)} `), asText(evidence ?? "")),
  );
}

export function contract({ criteria, constraints, findings }) {
  // A runner of one's own may record findings of any shape.
  const all = [findings ?? []].flat();
  const [graded, others] = [all.filter(isFinding), all.filter((each) => !isFinding(each))];
  const names = [...new Set([...criteria, ...graded.map((each) => each.criterion)])];
  const criterion = (name) => {
    const own = graded.filter((each) => each.criterion === name);
    const isSplit = new Set(own.map((each) => each.met)).size > 1;
    return h(
      "li.criterion",
      h("p", h("span", name), isSplit && badge("Graders differ", "held")),
      own.length ? h("ul", own.map(verdict)) : none("Not graded"),
    );
  };
  const list = (items) => h("ul.bullets", ...items.map((text) => h("li", text)));
  return [
    section("Criteria", names.length ? h("ol", names.map(criterion)) : none("Only the objective.")),
    constraints.length > 0 && section("Constraints", list(constraints)),
    others.length > 0 && section("Other findings", longText(asText(others))),
  ];
}

export function tests({ summary, test_output: output }) {
  const isBroken = summary.compiled === false || summary.tests === "failed";
  const title = summary.compiled === false ? "It doesn't compile" : `Tests ${summary.tests ?? "not recorded"}`;
  return h(
    `details.tests.${isBroken ? "broken" : ""}`,
    { open: isBroken },
    h("summary", title),
    output ? h(".tail", { tabindex: 0 }, longText(output, "pre.text", 200_000)) : none("No output was recorded."),
  );
}

export const changes = ({ diff, answer }) =>
  h("section.changes", h("h3", answer ? "Answer" : "Diff"), answer ? longText(answer) : diffView(diff));
