"""What stands in the place of text that was forgotten."""

from typing import Any

from bpos_graph.memory.arguments import labels

TEXT = "[forgotten]"
DIGEST = "forgotten"
"""In place of a digest, which would confirm a guess. It tells an import to leave the node as it is."""


def given(stored: dict[str, Any]) -> dict[str, Any]:
    """What a job was given, less its text. Its runner keeps only where the work is, and who ran it."""
    runner = stored["runner"]
    if runner:
        emptied = {"contract": {"objective": TEXT}, "mcp": {}}
        kept = runner.keys() & {"repo", "base", "pages", "remote", *emptied}
        runner = {name: emptied.get(name, runner[name]) for name in sorted(kept)}
    # An import knows by its tag that a transcript's turns belong to this job.
    tags = [tag for tag in labels(stored["tags"]) if tag in ("via=mcp", "via=import")]
    return stored | {"tags": tags, "runner": runner}
