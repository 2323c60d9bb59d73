import { signIn } from "../api.js";
import { fill, h } from "../dom.js";
import { empty, withCode } from "./states.js";

export function signInForm(message, onSignedIn) {
  const problem = h("p.problem", { role: "alert" }, withCode(message));
  const input = h("input", {
    type: "password",
    autocomplete: "off",
    required: true,
    placeholder: "Token",
    "aria-label": "Token",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const token = input.value.trim().split("#token=").at(-1);
    signIn(token).then(onSignedIn, (error) => fill(problem, withCode(error.message)));
  };
  return empty(
    "Sign in",
    "Open the link that `bpos serve` printed, or paste a token. `bpos token create` makes one.",
    h("form.row", { onsubmit }, input, h("button.primary", "Sign in")),
    problem,
  );
}
