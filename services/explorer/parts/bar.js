import { signOut } from "../api.js";
import { fill, h, svg } from "../dom.js";
import { bindings, showKeys } from "../keys.js";
import { go, href, params, viewName } from "../url.js";
import { views } from "../views.js";

const THEMES = ["system", "light", "dark"];
const root = document.documentElement;
const themeName = () => `Theme: ${root.dataset.theme}`;

function switchTheme() {
  root.dataset.theme = THEMES[(THEMES.indexOf(root.dataset.theme) + 1) % THEMES.length];
  localStorage.setItem("bpos.theme", root.dataset.theme);
  fill(document.querySelector("#theme span"), themeName());
}

const halfMoon = () =>
  svg(
    "svg.icon",
    { viewBox: "0 0 16 16", "aria-hidden": true },
    svg("circle", { cx: 8, cy: 8, r: 6 }),
    svg("path", { d: "M8 2a6 6 0 0 1 0 12z", fill: "currentColor" }),
  );

export function drawBar(me, restart) {
  const tabs = me ? [...views].filter(([, view]) => view.tab) : [];
  const url = (name) => href(name, { skillset: params().skillset });
  const current = views.get(viewName())?.under ?? viewName();
  const tab = ([name, view]) => h("a", { href: url(name), "aria-current": name === current && "page" }, view.title);
  const leave = () => {
    signOut();
    restart();
  };
  bindings.everywhere = [
    ...tabs.map(([name, view], at) => [`${at + 1}`, `Go to ${view.title}`, () => go(url(name))]),
    ["t", "Switch the theme", switchTheme],
    ["?", "Show these keys", showKeys],
  ];
  fill(
    document.getElementById("bar"),
    h("a.brand", { href: "/" }, h("span.mark"), "bpos"),
    h("nav", { "aria-label": "Views" }, tabs.map(tab)),
    h("button.quiet", { id: "theme", onclick: switchTheme }, halfMoon(), h("span", themeName())),
    h("button.quiet", { onclick: showKeys, "aria-label": "Keyboard shortcuts" }, h("kbd", "?")),
    me && h("span.me", h("b", me.name), me.role),
    me && h("button.quiet", { onclick: leave }, "Sign out"),
  );
}
