"""A small skillset, and ways to look at its weights."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

FORK = {
    "skillset": ("start: [plan, write]", "The rules."),
    "plan": "next: write",
    "write": "next: [check, end]",
    "check": "",
}
ROUTES = [["write"], ["plan", "write"], ["write", "check"], ["plan", "write", "check"]]
TODAY = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)


def ago(days):
    return TODAY - timedelta(days=days)


def weights(memory, name, at=TODAY, **options):
    return {(link.source, link.target): link.weight for link in memory.weights(name, at=at, **options)}


def walked(route):
    return list(pairwise(["start", *route, "end"]))


def close_to(expected):
    return pytest.approx(expected, abs=1e-5)


def shown(memory, name):
    """The links' snapshot in the graph, and its date."""
    rows = memory.query(
        "MATCH (:Skillset {name: $name})-[:HAS_STAGE]->(a)-[link:LINK]->(b) "
        "RETURN a.name AS a, b.name AS b, link.weight AS weight, link.weighed_at AS at",
        name=name,
    )
    return {(row["a"], row["b"]): row["weight"] for row in rows}, rows[0]["at"]
