"""Evidence fades from the newest entry's date, so one writer whose clock is a year ahead would fade all the rest."""

from datetime import UTC, datetime, timedelta

from bpos_graph.errors import SetupError
from bpos_graph.graph.database import Database
from bpos_graph.memory.arguments import EPOCH, MAX_LEAD


def check_clock(database: Database) -> None:
    [(millis,)] = database.run("clock")
    lead = datetime.now(UTC) - (EPOCH + timedelta(milliseconds=millis))
    if abs(lead) > MAX_LEAD:
        side = "ahead of" if lead > timedelta() else "behind"
        raise SetupError(
            f"This machine's clock is {abs(lead) / timedelta(days=1):,.0f} days {side} that of Neo4j at "
            f"{database.address.uri}, so its jobs would be misweighed. Set whichever clock is wrong."
        )
