// How far a sprint has come.
import { h } from "../dom.js";
import { plural, sentence } from "../format.js";
import { href } from "../url.js";
import { badge } from "./bits.js";
import { withCode } from "./states.js";

const TONES = {
  good: ["landed", "approved", "finished"],
  held: ["held", "stuck", "waiting", "stopped", "partial"],
  busy: ["running", "checking"],
  bad: ["refused", "failed"],
};
const ORDER = ["landed", "approved", "held", "stuck", "running", "refused", "failed", "skipped", "ready", "blocked"];

export const tone = (state) => Object.keys(TONES).find((each) => TONES[each].includes(state)) ?? "";
export const stateBadge = (state) => badge(sentence(state), tone(state));
export const sprintLink = (id) => h("a", { href: href("sprint", { id }) }, `Sprint ${id} →`);

/** A reason may start with a job's name, whose case isn't ours to change. */
export const because = (reason) => withCode(/^\S+: /.test(reason) ? reason : sentence(reason));

/** Nothing works a job whose sprint isn't running. */
export const within = (status, state) => (state === "running" && status !== "running" ? "paused" : state);

/** `states` has the number of jobs in each. */
export function progress(status, states) {
  const present = ORDER.filter((state) => states[state]);
  const part = (state) => h(`i.${tone(within(status, state))}`, { "--jobs": states[state] });
  const words = present.map((state) => `${states[state]} ${within(status, state)}`).join(", ");
  return h(
    ".progress",
    h("span", { "aria-hidden": true }, present.map(part)),
    h("small", words || plural(0, "job")),
  );
}
