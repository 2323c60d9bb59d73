"""Check a blueprint's names, and what waits for what. It reads plain values, so other mistakes hide none of these."""

import re
from collections.abc import Iterator
from typing import Any

import networkx as nx

from bpos_graph.procedure.document import Place
from bpos_graph.wording import brief, suggest

MOST_SPRINTS = 50
MOST_JOBS = 500
LONGEST_NAME = 40

Problem = tuple[Place, str]
Parts = dict[Place, dict[str, Any]]


def outline_problems(blueprint: Any) -> Iterator[Problem]:
    sprints = _parts(blueprint, "sprints", ())
    jobs = [_parts(sprint, "jobs", place) for place, sprint in sprints.items()]
    for noun, count, most in (("sprints", len(sprints), MOST_SPRINTS), ("jobs", sum(map(len, jobs)), MOST_JOBS)):
        if count > most:
            yield ("sprints",), f"it has {count:,} {noun}, and the limit is {most}. Split the goal."
            return
    yield from _blank("goal", {(): blueprint} if isinstance(blueprint, dict) else {})
    yield from _naming("sprint", sprints)
    for position, own in enumerate(jobs):
        yield from _naming("job of this sprint", own)
        yield from _blank("objective", own)
        yield from _waiting(own, earlier=_names(*jobs[:position]), later=_names(*jobs[position + 1 :]))


def located(problem: Problem) -> str:
    """A line for a blueprint that has no file."""
    place, message = problem
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
    return f"blueprint{path}: {message}"


def _parts(whole: Any, key: str, place: Place) -> Parts:
    items = whole.get(key) if isinstance(whole, dict) else None
    numbered = enumerate(items if isinstance(items, list) else [])
    return {(*place, key, index): item for index, item in numbered if isinstance(item, dict)}


def _names(*groups: Parts) -> dict[str, Place]:
    return {
        part["name"]: place for parts in groups for place, part in parts.items() if isinstance(part.get("name"), str)
    }


def _blank(key: str, parts: Parts) -> Iterator[Problem]:
    for place, part in parts.items():
        if isinstance(part.get(key), str) and part[key].isspace():
            yield (*place, key), f"{key} is empty. Give it a value."


def _naming(noun: str, parts: Parts) -> Iterator[Problem]:
    seen = set()
    for place, part in parts.items():
        if not isinstance(name := part.get("name"), str):
            continue
        if not re.fullmatch(rf"\w[\w-]{{,{LONGEST_NAME - 1}}}", name, re.ASCII):
            example = "-".join(re.findall(r"\w+", name.lower(), re.ASCII))[:LONGEST_NAME] or "add-login"
            rule = f"up to {LONGEST_NAME} of A-Z, a-z, 0-9, _ and -"
            yield (*place, "name"), f"the name {brief(name)} goes into a git branch, so use {rule}, as in {example!r}."
        elif name in seen:
            yield (*place, "name"), f"another {noun} is called {name!r}. Rename one."
        seen.add(name)


def _waiting(jobs: Parts, earlier: dict[str, Place], later: dict[str, Place]) -> Iterator[Problem]:
    own = _names(jobs)
    graph: nx.DiGraph[str] = nx.DiGraph()
    for place, job in jobs.items():
        after, name = job.get("after"), job.get("name")
        for index, other in enumerate(after if isinstance(after, list) else [after]):
            if not isinstance(other, str):
                continue
            at = (*place, "after", index)
            if other == name:
                yield at, f"{brief(name)} waits for itself. Take it out of `after`."
            elif other in own:
                graph.add_edges_from([(name, other)] if isinstance(name, str) else [])
            elif other in later and other not in earlier:
                yield at, f"after: {brief(other)} is in a later sprint. Move it to this sprint or an earlier one."
            elif other not in earlier:
                known = [each for each in {*own, *earlier} if each != name]
                advice = f"Write several in brackets: [{other[:100]}]." if "," in other else suggest(other[:100], known)
                yield at, f"after: no job is called {brief(other)}. {advice}"
    for knot in nx.strongly_connected_components(graph):
        if len(knot) > 1:
            cycle = [name for name, _ in nx.find_cycle(graph.subgraph(knot), min(knot, key=own.__getitem__))]
            circle = " → ".join([*cycle, cycle[0]])
            yield (*own[cycle[0]], "after"), f"these jobs wait for each other: {circle}. Take one out of an `after`."
