"""Bring a database's schema up to this release's, through the numbered files in `cypher/schema`."""

from bpos_graph.errors import SetupError
from bpos_graph.graph.database import Database
from bpos_graph.paths import SHIPPED


def migrate(database: Database) -> None:
    """Each statement can run twice, so a killed or concurrent migration does no harm."""
    files = {int(path.name[:3]): path for path in (SHIPPED / "cypher" / "schema").glob("*.cypher")}
    applied = database.run("schema_version")[0]["number"]
    if applied > max(files):
        raise SetupError(
            f"The database at {database.address.uri} is from a newer release (its schema is number {applied}, "
            f"and ours is {max(files)}). Upgrade bpos-graph."
        )
    for number in sorted(files)[applied:]:
        for cypher in files[number].read_text(encoding="utf-8").split(";\n")[:-1]:
            database.run_text(cypher)
        database.run("await_indexes")
        database.run("migrated", number=number)
