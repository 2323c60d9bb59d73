"""Where an imported skillset came from, what the import wrote, and when it was last checked."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import AwareDatetime, BaseModel, ValidationError

from bpos_graph.bridges.skills.files import RECORD, File, beside
from bpos_graph.errors import InputError
from bpos_graph.paths import home
from bpos_graph.procedure.document import read_text
from bpos_graph.procedure.skillset import fingerprint


class Source(NamedTuple):
    path: Path
    text: str
    files: dict[str, File]
    notes: list[str]

    @property
    def version(self) -> str:
        return fingerprint(self.text, hashes(self.files))


class Record(BaseModel):
    source: str
    """From the skillset's folder, or from `~`."""
    version: str
    at: AwareDatetime
    written: dict[str, str]
    """The hash of each file as the import wrote it, by which a user's edits are known."""

    def path(self, folder: Path) -> Path:
        return Path(os.path.realpath(folder / Path(self.source).expanduser()))


def read_source(path: Path, pages: Path) -> Source:
    real = Path(os.path.realpath(path))
    if not real.is_file() or real.suffix.lower() != ".md":
        raise InputError(f"{path}: this isn't a Markdown file, or a link to one. Name a SKILL.md or a folder.")
    if not (text := read_text(path)).strip():
        raise InputError(f"{path}: the file is empty. Write the skill, or remove it.")
    if "\0" in text:
        raise InputError(f"{path}: this isn't UTF-8 text. Save the file as UTF-8.")
    return Source(real, text, *beside(real, pages.resolve()))


def read_record(folder: Path) -> Record | None:
    if not (folder / RECORD).is_file():
        return None
    try:
        return Record.model_validate_json(read_text(folder / RECORD))
    except ValidationError:
        advice = "Restore it from git, or remove it to make the skillset your own."
        raise InputError(f"{folder / RECORD}: this isn't the record of an import. {advice}") from None


def digest(content: bytes) -> str:
    """Line endings don't count, since git may change them."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def hashes(files: Mapping[str, File]) -> dict[str, str]:
    return {name: digest(file.content) for name, file in files.items()}


def root_of(folder: Path) -> Path:
    """The repo that holds a skillset's folder, else the folder that holds its pages."""
    return next((parent for parent in folder.parents if (parent / ".git").exists()), folder.parent.parent)


def portable(path: Path, folder: Path) -> str:
    """A source's path as it can be committed: true for a colleague too, and without the name of anyone's home."""
    user = Path.home().resolve()
    if path.is_relative_to(user) and not path.is_relative_to(root_of(folder)):
        return f"~/{path.relative_to(user).as_posix()}"
    return Path(os.path.relpath(path, folder)).as_posix()


def mark_checked(folder: Path) -> None:
    """The date is kept outside the repo, so that a check that finds nothing leaves nothing to commit."""
    with suppress(OSError):  # At worst, the doctor asks for another check.
        _stamp(folder).parent.mkdir(parents=True, exist_ok=True)
        _stamp(folder).write_text(datetime.now(UTC).isoformat())


def last_checked(folder: Path, record: Record) -> datetime:
    with suppress(OSError, ValueError):
        return max(record.at, datetime.fromisoformat(_stamp(folder).read_text()))
    return record.at


def _stamp(folder: Path) -> Path:
    return home() / "checked" / fingerprint(folder.resolve())
