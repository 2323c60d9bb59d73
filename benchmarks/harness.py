"""What the benchmarks share: a Neo4j of their own, and the closing table."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bpos_graph.graph import embedded


class Figure(NamedTuple):
    what: str
    value: float
    target: float
    is_ceiling: bool = True

    @property
    def is_met(self):
        return self.value <= self.target if self.is_ceiling else self.value >= self.target


@contextmanager
def scratch_server():
    """A new embedded Neo4j under a temporary BPOS_HOME. Gives its address and that folder."""
    with TemporaryDirectory(prefix="bpos-benchmark-") as home:
        os.environ["BPOS_HOME"] = home
        try:
            yield embedded.up(Path(home)), Path(home)
        finally:
            embedded.down(Path(home))


def write_layers(folder, layers, width):
    """A skillset in which any page of a layer may follow any of the layer before."""
    names = [[f"s{layer}-{page}" for page in range(width)] for layer in range(layers)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "skillset.md").write_text(f"---\nstart: {names[0]}\n---\nHelp the customer.\n")
    for layer, following in zip(names, [*names[1:], ["end"]], strict=True):
        for name in layer:
            (folder / f"{name}.md").write_text(f"---\nnext: {following}\n---\nDo the work of {name}.\n")
    return folder


def conclude(figures):
    """Print each figure beside its target, and exit 1 on a miss."""
    print()
    for figure in figures:
        bound = f"{'at most' if figure.is_ceiling else 'at least'} {figure.target:g}"
        print(f"{figure.what:64} {figure.value:8.2f}   target {bound:14} {'met' if figure.is_met else 'MISSED'}")
    sys.exit(0 if all(figure.is_met for figure in figures) else 1)
