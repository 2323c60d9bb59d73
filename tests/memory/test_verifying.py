import neo4j
import pytest

from bpos_graph import Memory
from bpos_graph.memory import learner
from tests.memory.fork import FORK, ROUTES, ago, close_to, shown, weights

LINK = "MATCH (a:Stage {skillset: $name, name: 'start'})-[link:LINK]->(b {name: 'write'}) "


@pytest.fixture
def type_in(address, name, start, monkeypatch):
    monkeypatch.setattr(learner, "CHECKPOINT_EVERY", 4)
    for number in range(9):
        start(route=ROUTES[number % 4]).observe(number / 10, at=ago(number))
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
        yield lambda cypher: driver.execute_query(cypher, name=name, database_=address.database)


def test_an_untouched_memory_verifies_also_after_its_pages_change(memory, name, pages, type_in):
    assert memory.verify(name) == []
    memory.sync(pages(**FORK | {"plan": "next: [write, end]"}))
    assert memory.verify(name) == []


@pytest.mark.parametrize(
    ("cypher", "problem"),
    [
        (LINK + "SET link.weight = 0.99", "weight is 0.99, and the ledger gives"),
        (LINK + "SET link.weight = 'thick'", "weight is 'thick'"),
        (LINK + "SET link.weighed_at = 'now'", "weighed_at is 'now'"),
        (LINK + "SET link.share = 0.0 / 0.0", "share is nan"),
        (LINK + "DELETE link", "the link is missing"),
        (LINK + "CREATE (b)-[:LINK {weight: 1.0}]->(a)", "no such link"),
    ],
)
def test_what_was_typed_in_is_reported_changes_no_weight_and_is_repaired(memory, name, type_in, cypher, problem):
    before = weights(memory, name)
    type_in(cypher)
    [found] = memory.verify(name)
    assert problem in found.problem
    assert weights(memory, name) == before
    assert memory.verify(name, repair=True) == [found]
    assert memory.verify(name) == []
    links, at = shown(memory, name)
    assert links == close_to(weights(memory, name, at=at))


def test_an_edited_ledger_is_noticed(memory, name, type_in):
    type_in("MATCH (entry:Entry {skillset: $name, revision: 2}) DETACH DELETE entry")
    problems = [each.problem for each in memory.verify(name, repair=True)]
    assert "the saved checkpoint differs from the ledger" in problems
    [left] = memory.verify(name)
    assert "1 of the ledger's 9 entries are missing" in left.problem


def test_a_damaged_checkpoint_is_passed_over(memory, address, name, type_in):
    type_in("MATCH (checkpoint:Checkpoint {skillset: $name}) SET checkpoint.saved = 'rubbish'")
    with Memory(address) as other:
        assert weights(other, name) == close_to(weights(memory, name))
