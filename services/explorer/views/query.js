import { get, post, request } from "../api.js";
import { fill, h } from "../dom.js";
import { plural, sentence } from "../format.js";
import { kbd } from "../keys.js";
import { empty, loading, withCode } from "../parts/states.js";
import { inParts, longText } from "../parts/text.js";
import { href, note } from "../url.js";

export const title = "Query";
export const tab = true;

const FIRST = "MATCH (job:Job)\nRETURN job.id AS id, job.objective AS objective, job.outcome AS outcome\nLIMIT 20";
const LONGEST_IN_URL = 4000;

export const load = () => get("queries");

function cell(value, isNumeric) {
  if (value === null) return h(isNumeric ? "td.none.number" : "td.none", "null");
  if (typeof value === "number") {
    return h("td.number", { title: String(value) }, Number.isInteger(value) ? value : Number(value.toPrecision(6)));
  }
  return h("td", longText(typeof value === "string" ? value : JSON.stringify(value), ".cell", 500));
}

function grid({ columns, rows }) {
  const cells = (row) => (Array.isArray(row) ? row : columns.map((name) => row[name]));
  const numeric = columns.map((_, at) => rows.some((row) => typeof cells(row)[at] === "number"));
  const head = columns.map((name, at) => h(numeric[at] ? "th.number" : "th", { scope: "col" }, name));
  const line = (row) => h("tr", ...cells(row).map((value, at) => cell(value, numeric[at])));
  const draw = (from, to) => [h("tbody", ...rows.slice(from, to).map(line))];
  return inParts(h("table", h("thead", h("tr", head))), rows.length, 200, "rows", draw);
}

function parse(text) {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    throw new Error('Parameters should be a JSON object, such as {"skillset": "coding"}.');
  }
}

async function download(body, name) {
  const url = URL.createObjectURL(await (await request("/api/query?format=csv", { body })).blob());
  h("a", { href: url, download: `${name}.csv` }).click();
  URL.revokeObjectURL(url);
}

function library(shipped, current) {
  const item = ({ name, description }) =>
    h(
      "li",
      h(
        "a",
        {
          id: `query-${name}`,
          href: href("query", { name }),
          "aria-current": name === current && "true",
          title: description,
        },
        h("span.objective", sentence(name.replaceAll("_", " "))),
        h("small", h("span.grow", description)),
      ),
    );
  return h("nav.queue", { "aria-label": "Shipped queries" }, h("h3", "Shipped queries"), h("ul", shipped.map(item)));
}

export function draw(shipped, page) {
  const chosen = shipped.find(({ name }) => name === page.params.name);
  const cypher = page.params.cypher ?? history.state?.cypher;
  const editor = h(
    "textarea",
    { "aria-label": "Cypher", spellcheck: "false", rows: 9 },
    cypher ?? chosen?.cypher ?? FIRST,
  );
  const parameters = h("input.grow", {
    value: page.params.parameters,
    placeholder: chosen ? 'Rows to keep, as in {"skillset": "coding"}' : "Parameters, as JSON",
    "aria-label": "Parameters",
  });
  const status = h("span.none", { role: "status" });
  const output = h(".scroll.output", { tabindex: 0 }, empty("Ask the graph", "Run this query, or pick a shipped one."));
  const save = h(
    "button",
    { type: "button", disabled: true, onclick: () => download(ran, chosen?.name ?? "query").catch(explain) },
    "Download CSV",
  );
  let ran = null;
  let runs = 0;

  function explain(error) {
    save.disabled = true;
    fill(status);
    fill(output, h(".error", { role: "alert" }, h("h2", "The query didn't run"), h("pre", withCode(error.message))));
  }

  async function run(event) {
    event?.preventDefault();
    const [mine, query] = [++runs, editor.value];
    const own = query === chosen?.cypher ? null : query;
    note(
      {
        cypher: encodeURIComponent(query.toWellFormed()).length < LONGEST_IN_URL ? own : null,
        parameters: parameters.value,
      },
      { state: { cypher: query } },
    );
    fill(output, loading());
    try {
      // Only by its name does a shipped query take parameters, as the rows to keep.
      const body = { query: own ?? chosen.name, parameters: parse(parameters.value) };
      const found = await post("query", body);
      if (mine !== runs) return;
      [ran, save.disabled] = [body, false];
      fill(status, plural(found.rows.length, "row"));
      fill(output, grid(found), !found.rows.length && empty("No rows", "The query ran, and nothing matched it."));
    } catch (error) {
      if (mine === runs) explain(error);
    }
  }

  // Cypher that arrives in a link waits to be read. It runs by itself only if it is shipped, or this tab ran it before.
  if (history.state?.cypher || (chosen && !cypher)) run();
  page.keys = [
    ["/", "Edit the query", () => editor.focus()],
    ["Ctrl ↵", "Run it"],
    ["d", "Download CSV", () => save.click()],
  ];
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(event);
  const name = chosen ? sentence(chosen.name.replaceAll("_", " ")) : title;
  const list = library(shipped, chosen?.name);
  page.onShown = () => list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  const form = h(
    "form",
    { onsubmit: run, onkeydown },
    h(".row", h("h1", name), h("span.none", "Cypher, read-only")),
    editor,
    h(".row", parameters, status, save, h("button.primary", "Run", kbd("Ctrl ↵"))),
  );
  return h(".query", h(".desk", form, output), list);
}
