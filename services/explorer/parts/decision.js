// A reviewer's controls for one lesson or proposal. It stays in place once decided, so no key can reach another unseen.
import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { kbd } from "../keys.js";
import { href } from "../url.js";
import { none, withCode } from "./states.js";
import { UNREAD_MS, mayReview } from "./verdict.js";

/** Each choice is [key, button's text, endpoint, body]. `onDone` is given the answer, and gives any word on it. */
export function decision(id, me, { hint, choices, onDone }) {
  const [problem, controls] = [h("p.problem", { role: "alert" }), h(".row", { role: "status" })];
  const shownAt = performance.now();
  let isBusy = false;

  async function send(endpoint, body = {}) {
    if (isBusy || performance.now() - shownAt < UNREAD_MS) return;
    isBusy = true;
    try {
      const answer = await post(`explorer${href(endpoint, { id })}`, body);
      controls.closest("article")?.focus({ preventScroll: true });
      fill(problem);
      const said = onDone(answer);
      if (said) fill(controls, h("p", said));
    } catch (error) {
      fill(problem, withCode(error.message));
      isBusy = false;
    }
  }

  const button = ([key, text, endpoint, body]) =>
    h(
      key === "a" ? "button.primary" : "button",
      { "aria-keyshortcuts": key, onclick: () => send(endpoint, body) },
      text,
      kbd(key.toUpperCase()),
    );
  if (mayReview(me)) fill(controls, h(".grow", none(hint)), choices.map(button));
  else fill(controls, none(`A ${me.role}'s token can't decide.`));
  return h("footer", problem, controls);
}
