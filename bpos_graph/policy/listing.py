"""Ask git about a working copy, changing nothing."""

import os
from pathlib import Path


def ask_git(folder: Path, *arguments: str) -> str:
    """What git prints. That is nothing where the command that is being checked would fail too, as outside a repo."""
    import subprocess

    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    return os.fsdecode(subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10).stdout)


def listed(folder: Path, *arguments: str) -> list[str]:
    """The paths that `git ls-files` gives, from the folder."""
    return ask_git(folder, "ls-files", "-z", *arguments).split("\0")[:-1]
