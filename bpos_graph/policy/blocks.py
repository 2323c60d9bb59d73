"""The record of what the policy has blocked."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bpos_graph.paths import home
from bpos_graph.policy.credentials import Masker

MOST_CHARACTERS = 2000


def record(repo: Path, by: str, action: str, reason: str) -> str:
    """Add a line to `blocks.jsonl`, and return what to tell the agent. A block stands even if it can't be written."""
    mask = Masker()
    block = {"at": datetime.now(UTC).isoformat(timespec="seconds"), "repo": str(repo), "by": by}
    block |= {"action": mask(action)[:MOST_CHARACTERS], "reason": mask(reason)[:MOST_CHARACTERS]}
    with suppress(OSError), open(log("blocks.jsonl"), "w") as file:
        file.write(json.dumps(block) + "\n")
    return f"Blocked by the policy: {block['reason']}"


def log(name: str) -> int:
    """A descriptor that adds to a private file in BPOS_HOME."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    return os.open(home() / name, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
