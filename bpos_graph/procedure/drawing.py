"""A skillset as a networkx graph, which draws itself in a notebook."""

from collections.abc import Iterable
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import networkx

from bpos_graph.procedure.layout import LETTER, Box, Point, layout
from bpos_graph.procedure.skillset import END, START, Skillset

if TYPE_CHECKING:
    from bpos_graph.memory.records import Link

    DiGraph = networkx.DiGraph[str]
else:
    DiGraph = networkx.DiGraph

# A cell's theme can't be seen from inside an image, so the tubes are a mid tone and the stages bring their own ground.
TUBE, PAPER, EDGE, INK, FAINT = "#d99a1c", "#fffdf8", "#b9b2a3", "#24211b", "#6b6558"
UNWEIGHED = 0.25
MARGIN = 8


class Graph(DiGraph):
    """Stages have a `page` and a `model`, and links may have a `weight` and a `share`. A subgraph draws too."""

    def _repr_svg_(self) -> str | None:
        """With None the cell shows text: networkx also uses this class for graphs that it derives."""
        return _svg(Skillset.from_json(self.graph["definition"]), self) if "definition" in self.graph else None


def graph(skillset: Skillset, links: "Iterable[Link] | None" = None) -> Graph:
    """It holds only text and numbers, and nothing for what is unknown, so that networkx can write it to any format."""
    drawn = Graph(name=skillset.name, definition=skillset.to_json())
    drawn.add_node(START)
    for name, stage in skillset.stages.items():
        drawn.add_node(name, page=stage.page.name, **({"model": stage.model} if stage.model else {}))
    drawn.add_node(END)
    drawn.add_edges_from(skillset.links)
    for link in links or ():
        drawn.add_edge(link.source, link.target, weight=link.weight, share=link.share)
    return drawn


def _svg(skillset: Skillset, drawn: Graph) -> str:
    places = layout(skillset)
    links = [(link, drawn.edges[link]) for link in places.links if drawn.has_edge(*link)]
    links.sort(key=lambda each: each[1].get("weight", UNWEIGHED))
    tubes = "".join(_tube(link, places.links[link], facts) for link, facts in links)
    stages = "".join(_stage(skillset, name, box) for name, box in places.stages.items() if name in drawn)
    width, height = places.width + 2 * MARGIN, places.height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:g}" height="{height:g}" '
        f'viewBox="{-MARGIN} 0 {width:g} {height:g}" style="max-width: 100%; height: auto" '
        f'font-family="system-ui, sans-serif" font-size="13" text-anchor="middle">'
        f'<title>{_text(skillset.name)}</title><g fill="none" stroke="{TUBE}">{tubes}</g>{stages}</svg>'
    )


def _tube(link: tuple[str, str], points: list[Point], facts: dict[str, Any]) -> str:
    curves = (f"C{(a + x) / 2:g} {b:g} {(a + x) / 2:g} {y:g} {x:g} {y:g}" for (a, b), (x, y) in pairwise(points))
    weight = facts.get("weight", UNWEIGHED)
    title = ", ".join([" → ".join(link), *(f"{key} {facts[key]:.2f}" for key in ("weight", "share") if key in facts)])
    return (
        f'<path d="M{points[0][0]:g} {points[0][1]:g}{"".join(curves)}" stroke-width="{16 * weight:.1f}" '
        f'stroke-opacity="{0.15 + 0.85 * weight:.2f}"><title>{_text(title)}</title></path>'
    )


def _stage(skillset: Skillset, name: str, box: Box) -> str:
    stage, room = skillset.stages.get(name), round((box.width - 20) / LETTER)
    page, alias = (stage.page.name, stage.alias) if stage else (name, None)
    lines = [(page, -3, INK, 600), (alias, 13, FAINT, 400)] if alias else [(page, 4.5, INK, 600)]
    labels = "".join(
        f'<text x="{box.x:g}" y="{box.y + down:g}" fill="{fill}" font-weight="{boldness}">'
        f"{_text(words if not stage or len(words) <= room else f'{words[: room - 1]}…')}</text>"
        for words, down, fill, boldness in lines
    )
    return (
        f'<g><title>{_text(name)}</title><rect x="{box.x - box.width / 2:g}" y="{box.y - box.height / 2:g}" '
        f'width="{box.width:g}" height="{box.height:g}" rx="{10 if stage else box.height / 2:g}" '
        f'fill="{PAPER}" stroke="{EDGE}"/>{labels}</g>'
    )


def _text(words: str) -> str:
    """XML has no way to hold a control character."""
    return escape("".join(letter if letter.isprintable() else "\ufffd" for letter in words))
