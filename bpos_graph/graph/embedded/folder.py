"""What the embedded server keeps under a home."""

from pathlib import Path

from bpos_graph import paths
from bpos_graph.errors import SetupError
from bpos_graph.graph.address import Address


class Folder:
    def __init__(self, home: Path | None = None) -> None:
        self.root = (home or paths.home()).resolve() / "neo4j"
        self.conf = self.root / "conf"
        self.data = self.root / "data"
        self.log = self.root / "console.log"
        self.lock = self.root / "lock"
        self.password = self.root / "password"
        self.port = self.root / "port"
        self.pid = self.root / "server.pid"
        """Written once the server is ready, so one that is still starting has none."""
        self.unfinished = self.root / "first-start-unfinished"
        """While this exists nobody has been given the address, so `data` holds nothing of theirs."""

    def address(self, port: int) -> Address:
        return Address(uri(port), "neo4j", self.read_password(), "neo4j")

    def read_password(self) -> str:
        try:
            return self.password.read_text().strip()
        except OSError as error:
            raise SetupError(
                f"Can't read the embedded Neo4j's password from {self.password}: {error.strerror}. "
                f"Restore that file, or run `bpos down` and move {self.root} aside to start with an empty database."
            ) from error


def uri(port: int) -> str:
    return f"bolt://127.0.0.1:{port}"


def read_number(file: Path) -> int | None:
    """A pid or a port. Either is only a hint, so a missing or damaged file is no error."""
    try:
        return int(file.read_text())
    except (OSError, ValueError):
        return None
