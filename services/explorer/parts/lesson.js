// One lesson: what it says, what it is about, how it scored and where it came from.
import { h } from "../dom.js";
import { count, day, moment, percent, plural, score, sentence } from "../format.js";
import { href } from "../url.js";
import { badge, jobLink, meter } from "./bits.js";
import { none } from "./states.js";
import { inParts } from "./text.js";

const STATUSES = {
  promoted: ["In use", "good"],
  held: ["Held", "held"],
  open: ["Proposed", "held"],
  accepted: ["Accepted", "good"],
  rejected: ["Rejected", "bad"],
};
const SCORES = ["novelty", "specificity", "relevance"];

export const status = (name) => badge(...(STATUSES[name] ?? [sentence(name)]));
export const madeUp = ({ simulated }) => simulated && badge("Simulated", "simulated");
export const lessonLink = ({ id, text }) => h("a", { href: href("lessons", { id }) }, text);
export const decided = ({ decided_by: by, decided_at: at }) => by && `Decided by ${by}, ${moment(at)}`;

export const about = (lesson) => [
  h("span.none", `${lesson.skillset} / ${lesson.page ?? "every page"}`),
  lesson.context?.map((label) => badge(label, "label")),
  madeUp(lesson),
];

const isScored = (lesson) => SCORES.every((name) => lesson[name] != null);
const eachScore = (lesson) => sentence(SCORES.map((name) => `${name} ${lesson[name]}`).join(" · "));

export function totalScore(lesson) {
  if (!isScored(lesson)) return h("span.none", "not scored");
  return h("span", { title: eachScore(lesson) }, `${SCORES.reduce((sum, name) => sum + lesson[name], 0)} of 9`);
}

export const weight = ({ weight }) => (weight ? [meter(weight.weight), score(weight.weight)] : "unknown");

export const evidence = ({ weight }) =>
  `Weight ${score(weight.weight)}, given ${percent(weight.share)} of the time. ` +
  `Used in ${plural(Math.round(weight.used), "job")}, and left out of ${count(Math.round(weight.left_out))}`;

function source({ kind, at, by, job, objective }) {
  return h(
    "li",
    h("span.grow", sentence(kind), by && ` by ${by}`, job && [" · ", jobLink(job, objective ?? job)]),
    h("span.none", day(at)),
  );
}

export function lessonBody(lesson) {
  const { sources, true_from: from, true_until: until } = lesson;
  const some = (first, end) => sources.slice(first, end).map(source);
  const dates = [`Learned ${day(lesson.learned_at)}`, from && `true from ${day(from)}`, until && `until ${day(until)}`];
  return h(
    ".lesson",
    h("p.row", status(lesson.status), about(lesson)),
    h("p.says", lesson.text),
    h(
      "",
      h("small", isScored(lesson) ? eachScore(lesson) : "Not scored"),
      lesson.weight && h("small", evidence(lesson)),
      h("small", dates.filter(Boolean).join(", ")),
      lesson.decided_by && h("small", decided(lesson)),
    ),
    sources.length
      ? inParts(h("ul.rows.sources", { "aria-label": "Sources" }), sources.length, 3, "sources", some)
      : none("No source is recorded."),
  );
}

/** What each of a job's steps was given, and what fitted but was left out. */
export function recalled(steps) {
  const line = (lesson) =>
    h("li", h(lesson.used ? "span.grow" : "span.grow.none", lessonLink(lesson)), !lesson.used && badge("Left out"));
  return steps.map(({ stage, lessons }) => h(".recalled", h("h4", stage), h("ul.rows", lessons.map(line))));
}
