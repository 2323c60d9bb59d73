"""Find a skill's steps, where its headings really are one procedure."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from bpos_graph.bridges.skills.text import paragraphs, slug, unused
from bpos_graph.procedure.skillset import END, JUDGE, START

MAX_STEPS = 40
ONLY_PAGE = "follow"
STEPS = "<!-- The stages go here. -->"
"""Where the steps stood among the rules, so that an export can put them back."""

_STEP = re.compile(r"[\W_]*(?:step|phase|stage)[ -]*(\d{1,3}(?:\.\d{1,3})?)([a-z]?)\b(.*)", re.IGNORECASE | re.DOTALL)
_EXAMPLE = re.compile(r"\W*(\w+ )?examples?\b", re.IGNORECASE)
_NO_PAGE = {START, END, JUDGE, "skillset", "readme"}


class Heading(NamedTuple):
    line: int
    level: int
    title: str


def headings(body: str) -> list[Heading]:
    """Those of the document itself, and not of a code block, a quotation or a list."""
    tokens = MarkdownIt().disable("inline").parse(body)
    return [
        Heading(token.map[0], int(token.tag[1]), inline.content)
        for token, inline in pairwise(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]


def split(body: str) -> tuple[str, dict[str, str]]:
    """The rules, which are whatever comes before and after the steps, and the text of each page."""
    outline, lines = headings(body), body.split("\n")
    if not (steps := _steps(outline)):
        return "", {ONLY_PAGE: body}
    last = list(steps)[-1]
    end = next((each.line for each in outline if each.line > last.line and each.level <= last.level), len(lines))
    cuts = [0, *(step.line for step in steps), end, len(lines)]
    before, *texts, after = ("\n".join(lines[first:stop]).strip() for first, stop in pairwise(cuts))
    pages: dict[str, str] = {}
    for match, text in zip(steps.values(), texts, strict=True):
        # Without its number, a page keeps its name and its evidence when the steps are renumbered.
        name = slug(match[3], 40) or slug(f"step {match[1]}{match[2]}")
        pages[unused(f"{name}-step" if name in _NO_PAGE else name, set(pages))] = text
    return paragraphs(before, STEPS if after else "", after), pages


def _steps(outline: list[Heading]) -> dict[Heading, re.Match[str]]:
    """The outermost steps. Numbers that start again are several procedures, of which a job wants only one."""
    found = {each: match for each in _outside_examples(outline) if (match := _STEP.match(each.title))}
    for level in range(1, 7):
        steps = {heading: match for heading, match in found.items() if heading.level == level}
        if len(steps) > 1:
            numbers = [([int(part) for part in match[1].split(".")], match[2].lower()) for match in steps.values()]
            return steps if len(steps) <= MAX_STEPS and all(a < b for a, b in pairwise(numbers)) else {}
    return {}


def _outside_examples(outline: list[Heading]) -> Iterator[Heading]:
    """The headings whose parent isn't an example's."""
    is_example: dict[int, bool] = {}
    for heading in outline:
        is_example = {level: said for level, said in is_example.items() if level < heading.level}
        if not (is_example and is_example[max(is_example)]):
            yield heading
        is_example[heading.level] = heading.level > 1 and bool(_EXAMPLE.match(heading.title))
