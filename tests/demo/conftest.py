import pytest

from bpos_graph.paths import SHIPPED


@pytest.fixture(autouse=True)
def scripts(monkeypatch):
    """The demo's scripts import each other by name, as Python lets them when one is run."""
    monkeypatch.syspath_prepend(SHIPPED / "demo")
