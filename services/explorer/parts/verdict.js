// A reviewer's controls for one job. A verdict never moves on to the next job, so no key can judge one unseen.
import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { arrow, change } from "../format.js";
import { kbd } from "../keys.js";
import { href } from "../url.js";
import { badge } from "./bits.js";
import { none, withCode } from "./states.js";

/** Nobody has read a job in less than this, so a key or click that comes sooner was meant for the one before. */
export const UNREAD_MS = 400;

const REFUSING = {
  verb: "refuse",
  key: "r",
  selector: "button.danger",
  label: "Refuse",
  placeholder: "What is wrong with it?",
  done: "Refusal recorded.",
};
const ADVISING = {
  verb: "approve",
  key: "w",
  selector: "button.primary",
  label: "Approve",
  placeholder: "Why? A sprint's stuck job takes this as advice for its next attempt",
  done: "Approval recorded.",
};

export const mayReview = (me) => ["reviewer", "admin"].includes(me.role);

function move(link) {
  const by = link.after - link.before;
  return h(
    "li",
    h("span", arrow(link)),
    h("span.none", `${link.before.toFixed(3)} → ${link.after.toFixed(3)}`),
    h(by < 0 ? "b.down" : by > 0 ? "b.up" : "span.none", change(by)),
  );
}

function standingVerdict({ value, by, reason }) {
  return h(
    "span.said",
    value ? badge("Approved", "good") : badge("Refused", "bad"),
    ` by ${by}`,
    reason && `: ${reason}`,
  );
}

export function verdictBar(job, me, { onNext, onChange }) {
  const node = h("footer.verdict", { tabindex: -1 });
  const [result, controls] = [h(".result", { role: "status" }), h(".row")];
  const shownAt = performance.now();
  let verdicts = job.entries.filter((entry) => entry.kind === "verdict" && entry.standing);
  let isBusy = false;

  const mine = () => verdicts.find((entry) => entry.by === me.name);
  const mayJudge = () => !isBusy && !mine() && performance.now() - shownAt > UNREAD_MS;
  const button = (selector, text, key, action) =>
    h(
      selector,
      { type: "button", "aria-keyshortcuts": key, onclick: (event) => event.detail > 1 || action() },
      text,
      kbd(key),
    );

  async function send(verb, id, body, done) {
    isBusy = true;
    node.setAttribute("aria-busy", true);
    try {
      const { observation, moves, note } = await post(`explorer${href(verb, { id })}`, body);
      const said = h("p", h("b", done), " ", note && withCode(note));
      fill(result, said, h("ul.moves", { "aria-label": "Links that moved" }, moves.map(move)));
      verdicts = verdicts.filter((entry) => entry !== mine()).concat(observation.kind === "verdict" ? observation : []);
      rest();
      // Another tab or person may have spoken too.
      const fresh = await onChange().catch(() => null);
      if (fresh) verdicts = fresh.entries.filter((entry) => entry.kind === "verdict" && entry.standing);
      rest();
    } catch (error) {
      fill(result, h("p.problem", withCode(error.message)));
    }
    isBusy = false;
    node.removeAttribute("aria-busy");
  }

  const approve = () => mayJudge() && send("approve", job.summary.id, {}, "Approval recorded.");
  const undo = () => !isBusy && mine() && send("retract", mine().id, {}, "Verdict retracted.");

  function ask({ verb, key, selector, label, placeholder, done }) {
    if (isBusy || mine()) return;
    const reason = h("input.grow", {
      type: "text",
      required: true,
      pattern: ".*\\S.*",
      placeholder,
      "aria-label": "Reason",
      onkeydown: (event) =>
        event.key === "Escape" ? rest() : event.repeat && event.key === key && event.preventDefault(),
    });
    const onsubmit = (event) => {
      event.preventDefault();
      if (mayJudge()) send(verb, job.summary.id, { reason: reason.value.trim() }, done);
    };
    const submit = h(selector, { onclick: (event) => event.detail > 1 && event.preventDefault() }, label, kbd("↵"));
    fill(controls, h("form.row.grow", { onsubmit }, reason, submit, button("button", "Cancel", "Esc", rest)));
    reason.focus();
  }

  const [askWhy, advise] = [() => ask(REFUSING), () => ask(ADVISING)];

  function rest() {
    if (controls.contains(document.activeElement)) node.focus();
    const hint = mayReview(me) ? "Your verdict moves the links on its route." : `A ${me.role}'s token can't review.`;
    const judging = [
      button("button", "Refuse", "R", askWhy),
      button("button.primary", "Approve", "A", approve),
      button("button", "With a reason", "W", advise),
    ];
    fill(
      controls,
      h(".grow", verdicts.length ? verdicts.map(standingVerdict) : none(hint)),
      mayReview(me) && (mine() ? button("button", "Undo", "U", undo) : judging),
      button(mine() ? "button.primary" : "button.quiet", mine() || !mayReview(me) ? "Next" : "Skip", "J", onNext),
    );
  }

  rest();
  const keys = [
    ["a", "Approve", approve],
    ["w", "Approve, with a reason", advise],
    ["r", "Refuse, with a reason", askWhy],
    ["u", "Undo your verdict", undo],
  ];
  return { node: fill(node, result, controls), keys: mayReview(me) ? keys : [] };
}
