import re

import neo4j
import pytest

from bpos_graph.paths import SHIPPED

FILES = sorted((SHIPPED / "cypher").glob("*/*.cypher"))
# These say that a parameter wasn't given, or that nothing stored so far has some label, type or property.
EXPECTED = {"01N60", "01N50", "01N51", "01N52"}
SCANS = ("AllNodesScan", "LabelScan", "LabelsScan", "AllRelationshipsScan", "RelationshipTypeScan", "TypesScan")


def operators(plan):
    yield plan["operatorType"]
    for child in plan.get("children", []):
        yield from operators(child)


@pytest.fixture(scope="module")
def driver(address):
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
        yield driver


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_statement_plans_without_a_warning_and_the_store_never_scans(memory, address, driver, path):
    """As Cypher 25, which some servers default to. The other tests run them as Cypher 5."""
    for cypher in filter(str.strip, path.read_text(encoding="utf-8").split(";\n")):
        summary = driver.execute_query(f"CYPHER 25 EXPLAIN\n{cypher}", database_=address.database).summary
        warnings = [status for status in summary.gql_status_objects if status.raw_severity == "WARNING"]
        assert [status.status_description for status in warnings if status.gql_status not in EXPECTED] == []
        if path.parent.name == "store":
            assert [name for name in operators(summary.plan) if any(scan in name for scan in SCANS)] == []


def test_no_statement_locks_by_setting_a_property_to_itself():
    """That writes back a value read before the lock, and so loses other writers' updates."""
    setting = re.compile(r"^\s*SET (\w+\.\w+) = \1\s*$", re.MULTILINE)
    assert [path.name for path in FILES if setting.search(path.read_text(encoding="utf-8"))] == []
