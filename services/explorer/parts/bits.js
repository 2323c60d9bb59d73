// Small pieces that several views share.
import { h } from "../dom.js";
import { score } from "../format.js";
import { href } from "../url.js";

export const badge = (text, tone = "") => h(`span.badge.${tone}`, text);
export const section = (title, ...content) => h("section", h("h3", title), content);
export const simulated = (job) => job.tags?.includes("simulated") && badge("Simulated", "simulated");
export const jobLink = (id, text, more) => h("a", { href: href("job", { id, ...more }) }, text);
export const meter = (value) => h("span.meter", { "--value": value });
export const outcome = (value) => (value == null ? h("span.none", "unknown") : [meter(value), score(value)]);

export function facts(pairs) {
  const fact = ([name, value]) => h("", h("dt", name), h(value === "unknown" ? "dd.none" : "dd", value));
  return h("dl.facts", Object.entries(pairs).map(fact));
}

export function standing(job) {
  if (job.verdict) return job.verdict === "approved" ? badge("Approved", "good") : badge("Refused", "bad");
  if (job.awaits === "person") return badge("Held", "held");
  if (job.status === "failed") return badge("Failed", "bad");
  if (job.status !== "finished") return badge(job.status === "running" ? "Running" : "Abandoned");
  if (job.tests === "failed") return badge("Tests failed", "bad");
  return badge(job.commit ? "Committed" : "Finished");
}

/** `options` are [value, text]. A value that isn't among them is added, so that the URL's filter is always seen. */
export function chooser(label, value, options, onChoose) {
  const all = !value || options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return h(
    "select",
    { id: `choose-${label}`, "aria-label": label, onchange: (event) => onChoose(event.target.value) },
    all.map(([each, text]) => h("option", { value: each, selected: each === (value ?? "") }, text)),
  );
}

export const named = (names) => names.map((name) => [name, name]);

/** A heading that ends in # is for numbers, and its column is set to the right. */
export function table(headings, rows) {
  const kinds = headings.map((heading) => (heading.endsWith("#") ? "number" : ""));
  const heading = (text, at) => h(`th.${kinds[at]}`, { scope: "col" }, text.replace(/#$/, ""));
  const row = (cells) => cells.map((cell, at) => h(`td.${kinds[at]}.${cell === "unknown" ? "none" : ""}`, cell));
  const body = rows.map((cells) => h("tr", row(cells)));
  return h("table", h("thead", h("tr", headings.map(heading))), h("tbody", body));
}
