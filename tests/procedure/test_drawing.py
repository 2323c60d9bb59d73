import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import networkx
import pytest

from bpos_graph import Link
from bpos_graph.paths import SHIPPED
from bpos_graph.procedure.drawing import graph
from bpos_graph.procedure.reading import read_skillsets


@pytest.fixture
def coding():
    return read_skillsets(SHIPPED / "pages" / "coding")[0]


def tubes(drawn):
    paths = ElementTree.fromstring(drawn._repr_svg_()).findall(".//{*}path")
    return {path[0].text.partition(",")[0]: float(path.get("stroke-width")) for path in paths}


def test_a_skillset_is_a_graph_that_networkx_can_write(coding):
    drawn = networkx.parse_graphml("".join(networkx.generate_graphml(coding.to_networkx())))
    assert sorted(drawn.edges) == sorted(coding.links)
    assert drawn.nodes["plan@fast"] == {"page": "plan", "model": coding.models["fast"]}
    assert len(tubes(coding)) == len(coding.links)


def test_a_tube_is_as_thick_as_its_weight_and_a_subgraph_draws_only_its_own(coding):
    drawn = graph(coding, [Link("start", "plan@fast", 0.8, 0.9), Link("start", "plan@strong", 0.2, 0.1)])
    assert drawn.edges["start", "plan@fast"] == {"weight": 0.8, "share": 0.9}
    widths = tubes(drawn.subgraph(["start", "plan@fast", "plan@strong"]))
    assert widths == {"start → plan@fast": 12.8, "start → plan@strong": 3.2}


def test_names_are_drawn_as_text(coding):
    name = '<b>&"\0'
    page = replace(coding.pages["implement"], name=name, next=["end"])
    svg = ElementTree.fromstring(replace(coding, name=name, start=[name], pages={name: page})._repr_svg_())
    assert '<b>&"\ufffd' in [text.text for text in svg.findall(".//{*}text")]


def test_the_library_loads_without_networkx():
    code = "import sys, bpos_graph.memory.memory; sys.exit('networkx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
