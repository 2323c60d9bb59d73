import { get } from "../api.js";
import { h } from "../dom.js";
import { count, day, percent } from "../format.js";
import { chooser, named, table } from "../parts/bits.js";
import { lessonCase, proposalCase } from "../parts/cases.js";
import { about, status, totalScore, weight } from "../parts/lesson.js";
import { empty, none } from "../parts/states.js";
import { mayReview } from "../parts/verdict.js";
import { go, href } from "../url.js";

export const title = "Lessons";
export const tab = true;

const ADVICE = "Lessons are drawn from refusals and repaired failures. Add one of your own with `bpos lesson add`.";

export const load = ({ skillset, part, after, id }) =>
  id ? get("explorer/lesson", { id }) : get("explorer/lessons", { skillset, part, after });

const isProposal = (each) => "diff" in each;
const matter = (each, me) => (isProposal(each) ? proposalCase : lessonCase)(each, me);

function line(each) {
  const text = isProposal(each) ? `Proposal: ${each.reason}` : each.text;
  return [h("a", { href: href("lessons", { id: each.id }) }, text), h("p.row", about(each))];
}

function inUse(items) {
  const row = (each) => {
    const { share, used, left_out: left } = each.weight ?? {};
    const jobs = [used, left].map((number) => count(number && Math.round(number)));
    return [line(each), weight(each), percent(share), ...jobs, totalScore(each)];
  };
  return table(["Lesson", "Weight#", "Given#", "Used#", "Left out#", "Score#"], items.map(row));
}

function theRest(items) {
  const row = (each) => [
    line(each),
    status(each.status),
    isProposal(each) ? "" : totalScore(each),
    day(each.at ?? each.learned_at),
  ];
  return table(["Lesson or proposal", "Status", "Score#", "Date#"], items.map(row));
}

function overview({ skillsets, parts }, { me, params }) {
  const { skillset } = params;
  const kinds = {
    waiting: ["Waiting for a person", "Nothing waits.", (items) => items.map((each) => matter(each, me))],
    used: ["In use", "No lesson is in use.", inUse],
    rest: ["Not in use", "There are no others.", theRest],
  };
  function part([name, { items, total, next }]) {
    const [heading, absent, draw] = kinds[name];
    const onward = href("lessons", { skillset, part: name, after: next });
    return h(
      `section.part.${name}`,
      h("h3", heading, h("span", count(total))),
      items.length ? draw(items) : none(absent),
      next && h("nav.row.paging", h("a.button", { href: onward, rel: "next" }, "Next page →")),
    );
  }
  const open = (to) => go(href("lessons", { skillset: to }));
  const isEmpty = !params.part && Object.values(parts).every(({ total }) => total === 0);
  return [
    h(
      "header.row",
      h("h1.grow", title),
      params.part && h("a.button", { href: href("lessons", { skillset }) }, "First page"),
      skillsets.length > 1 && chooser("Skillset", skillset, [["", "Every skillset"], ...named(skillsets)], open),
    ),
    isEmpty ? empty("No lessons yet", ADVICE) : Object.entries(parts).map(part),
  ];
}

function alone(each, { me }) {
  const back = h("a.button", { href: href("lessons", { skillset: each.skillset }) }, "All lessons");
  return [h("header.row", h("h1.grow", isProposal(each) ? "Proposal" : "Lesson"), back), matter(each, me)];
}

export function draw(data, page) {
  const pane = h(".lessons", (page.params.id ? alone : overview)(data, page));
  const focused = () => document.activeElement.closest(".matter") ?? document.activeElement;
  function step(by) {
    const stops = [...pane.querySelectorAll(".matter, td > a")];
    const stop = stops[Math.max(stops.indexOf(focused()) + by, 0)];
    stop?.focus({ preventScroll: true });
    stop?.scrollIntoView({ block: "nearest" });
  }
  const press = (key) => () => focused().closest(".matter")?.querySelector(`[aria-keyshortcuts=${key}]`)?.click();
  const deciding = [
    ["a", "Approve or accept the one in focus", press("a")],
    ["b", "Use both sides of a contradiction", press("b")],
    ["r", "Reject the one in focus", press("r")],
  ];
  page.keys = [
    ["j", "Next lesson or proposal", () => step(1)],
    ["k", "Previous lesson or proposal", () => step(-1)],
    ...(mayReview(page.me) ? deciding : []),
    ["Enter", "Open a row"],
  ];
  return h(".scroll", pane);
}
