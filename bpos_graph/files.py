"""Write a file of the user's."""

import os
from pathlib import Path

from bpos_graph.errors import InputError


def write(file: Path, text: str) -> None:
    """A file is replaced whole or not at all, and keeps its mode and any link to it."""
    real = file.resolve()
    draft = real.with_name(f"{real.name}.{os.getpid()}")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(text.encode(errors="backslashreplace"))
        if real.exists():
            draft.chmod(real.stat().st_mode)
        draft.replace(real)
    except OSError as error:
        raise InputError(f"{file}: can't be written ({error.strerror}). Put that right, and run this again.") from None
