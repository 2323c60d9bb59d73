import os
import secrets

import pytest
from hypothesis import settings

from bpos_graph import Memory
from tests.pages import write_pages

pytest_plugins = ["tests.neo4j_server", "tests.running", "tests.serving", "tests.sprinting"]

# The tests' servers don't live long enough to repay Java's optimising compiler.
os.environ["BPOS_JAVA_OPTIONS"] = "-XX:TieredStopAtLevel=1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def nothing_of_the_users(monkeypatch, tmp_path_factory):
    """No test reaches a paid model, or the user's own database or worktrees."""
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "NEO4J_URI", "NEO4J_DATABASE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.setenv("BPOS_HOME", str(tmp_path_factory.getbasetemp() / "unused-home"))


@pytest.fixture
def memory(address):
    with Memory(address) as memory:
        yield memory


@pytest.fixture
def connected(address, monkeypatch):
    """`connect()` and the command find the tests' server, in this process and in its children."""
    monkeypatch.setenv("NEO4J_URI", address.uri)
    monkeypatch.setenv("NEO4J_USERNAME", address.username)
    monkeypatch.setenv("NEO4J_PASSWORD", address.password)
    monkeypatch.setenv("NEO4J_DATABASE", address.database or "")


@pytest.fixture
def name():
    """A skillset's name that no other test has, since they all share one database."""
    return f"skillset-{secrets.token_hex(4)}"


@pytest.fixture
def pages(tmp_path, name):
    """Writes this test's skillset, as in `pages(skillset="start: a", a="next: b", b="")`, and gives its folder."""
    return lambda **front_matter: write_pages(tmp_path / name, **front_matter)
