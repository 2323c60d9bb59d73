from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bpos_graph import Memory, SetupError
from bpos_graph.graph import migrations
from bpos_graph.graph.database import Database
from bpos_graph.paths import SHIPPED

FILES = sorted((SHIPPED / "cypher" / "schema").glob("*.cypher"))


class Unmigrated(Database):
    """The real database, but for its note of what was applied, which all the tests share."""

    def __init__(self, address, applied):
        super().__init__(address)
        self.applied, self.noted = applied, []

    def run(self, name, /, **parameters):
        if name == "migrated":
            return self.noted.append(parameters["number"])
        return [{"number": self.applied}] if name == "schema_version" else super().run(name, **parameters)


@pytest.fixture
def ship(tmp_path, monkeypatch):
    """Makes a text the only migration of this release."""

    def ship(file, text):
        (tmp_path / "cypher" / "schema").mkdir(parents=True, exist_ok=True)
        (tmp_path / "cypher" / "schema" / file).write_text(text)
        monkeypatch.setattr(migrations, "SHIPPED", tmp_path)

    return ship


def test_migrations_are_numbered_without_gaps_and_end_each_statement():
    assert [int(path.name[:3]) for path in FILES] == list(range(1, len(FILES) + 1))
    assert all(path.read_text().endswith(";\n") for path in FILES)


def test_connecting_applies_every_migration(memory):
    applied = memory.query("MATCH (n:BposMigration) RETURN n.number AS n ORDER BY n")
    assert [row["n"] for row in applied] == list(range(1, len(FILES) + 1))


def test_a_migration_that_was_cut_short_can_run_again(memory, address):
    with closing(Unmigrated(address, applied=0)) as database:
        migrations.migrate(database)
    assert database.noted == list(range(1, len(FILES) + 1))


def test_several_connections_migrate_at_once_and_skip_what_is_applied(memory, address, ship, name):
    label = name.replace("-", "_")
    ship("001_applied.cypher", "This would fail;\n")
    indexes = [f"CREATE INDEX {label}_{key} IF NOT EXISTS FOR (n:{label}) ON (n.{key});\n" for key in "abcd"]
    constraint = f"CREATE CONSTRAINT {label} IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE;\n"
    ship("002_new.cypher", "".join([*indexes, constraint]))
    with closing(Unmigrated(address, applied=1)) as database:
        try:
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(migrations.migrate, [database] * 4))
            assert memory.query("SHOW CONSTRAINTS YIELD name WHERE name = $label", label=label) == [{"name": label}]
        finally:
            database.run_text(f"DROP CONSTRAINT {label} IF EXISTS")
            for key in "abcd":
                database.run_text(f"DROP INDEX {label}_{key} IF EXISTS")
    assert database.noted == [2] * 4


def test_a_database_from_a_newer_release_is_refused(memory, address, ship):
    ship("000_older.cypher", "")
    with pytest.raises(SetupError, match=r"from a newer release .* Upgrade bpos-graph"):
        Memory(address)
