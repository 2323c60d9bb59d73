"""Where our files are: those that we ship, and those that we keep for the user."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent

SHIPPED = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent
"""The parent of `cypher/`, `pages/` and `services/`: inside a wheel, or the root of a checkout."""


def home() -> Path:
    """The folder of the embedded server's data and of jobs' worktrees."""
    from platformdirs import user_data_path

    return Path(os.environ.get("BPOS_HOME") or user_data_path("bpos")).expanduser().resolve()
