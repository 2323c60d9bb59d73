"""Turn skills into skillsets, and keep them up with their sources."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from bpos_graph.bridges.skills import source as sources
from bpos_graph.bridges.skills.files import KEPT, RECORD, File, find, mask, write
from bpos_graph.bridges.skills.source import Record, Source, digest, hashes
from bpos_graph.bridges.skills.steps import split
from bpos_graph.bridges.skills.text import markdown, paragraphs, parse, slug, unused
from bpos_graph.errors import InputError, PageError
from bpos_graph.memory import skillsets
from bpos_graph.procedure.reading import HEAD, read_skillsets
from bpos_graph.procedure.skillset import END

IMPORTED = "imported from "
"""How the `source` of an imported page starts."""
WHERE_FILES_ARE = re.compile(r"^This skill's own files are in `.*`, and its paths start there\.$", re.MULTILINE)


@dataclass(frozen=True)
class Imported:
    source: str
    status: Literal["imported", "updated", "unchanged", "failed"]
    skillset: str | None = None
    notes: list[str] = field(default_factory=list)


def import_skills(path: Path, into: Path) -> Iterator[Imported]:
    """Each skill at or under `path` becomes a folder in `into`. One that fails doesn't stop the rest."""
    if (into / HEAD).exists() or into.is_file():
        raise InputError(f"{into} is a file or a skillset. Name a folder that holds skillsets, such as {into.parent}.")
    into, known = into.resolve(), {}
    for folder in sorted(into.glob("*/")):
        with suppress(InputError):  # With its record broken, a skillset is treated as the user's own.
            if record := sources.read_record(folder):
                known[record.path(folder)] = folder, record
    for skill in find(path):
        try:
            source = sources.read_source(skill, into)
            folder, record = _place(source, into, known)
            status, notes = _import(source, folder, record)
            sources.mark_checked(folder)
            yield Imported(str(skill), status, folder.name, notes)
        except InputError as error:
            yield Imported(str(skill), "failed", notes=[str(error)])
        except (OSError, ValueError) as error:
            yield Imported(str(skill), "failed", notes=[f"{skill}: can't be imported ({error}). Correct that."])


def _place(source: Source, into: Path, known: dict[Path, tuple[Path, Record]]) -> tuple[Path, Record | None]:
    """The skillset that came from this source, here or before it was moved. Else a folder that is free."""
    if source.path in known:
        return known[source.path]
    for former, (_, record) in known.items():
        if not os.path.lexists(former) and record.version == source.version:
            return known.pop(former)
    taken = {path.name.lower() for path in into.glob("*")} | {skillsets.IMPORTED.name}
    return into / unused(_name(source), taken), None


def _name(source: Source) -> str:
    by_path = source.path.parent.name if source.path.stem.lower() == "skill" else source.path.stem
    return slug(parse(source.text).fields.get("name", "").partition("\n")[0]) or slug(by_path) or "skill"


def _import(
    source: Source, folder: Path, old: Record | None
) -> tuple[Literal["imported", "updated", "unchanged"], list[str]]:
    if old and (old.version, old.path(folder)) == (source.version, source.path):
        return "unchanged", []
    origin, now = sources.portable(source.path, folder), datetime.now(UTC)
    files = _skillset(source, folder, origin)
    changes = _changes(folder, old.written if old else {}, files)
    _try_out(source, folder, changes)
    if not old:  # Claimed first, so that an import that is cut short is finished by the next.
        _save(folder, Record(source=origin, version="", at=now, written={}))
    write(folder, changes)
    _save(folder, Record(source=origin, version=source.version, at=now, written=hashes(files)))
    notes = list(source.notes)
    if not old and folder.name != _name(source):
        notes.append(f"The name {_name(source)} was taken.")
    if mask(source.text) != source.text:
        notes.append("Its text has what looks like a credential, which was kept. Look before you commit.")
    return "updated" if old else "imported", notes


def _skillset(source: Source, folder: Path, origin: str) -> dict[str, File]:
    fields, body = parse(source.text)
    rules, pages = split(body)
    if source.files:
        place = (folder / KEPT).relative_to(sources.root_of(folder)).as_posix()
        rules = paragraphs(f"This skill's own files are in `{place}/`, and its paths start there.", rules)
    head = {"description": fields.pop("description", ""), "start": next(iter(pages)), "skill": fields}
    texts = {HEAD: markdown(head, rules)}
    for (name, text), following in zip(pages.items(), [*list(pages)[1:], END], strict=True):
        front = {"next": following, "instruments": ["list_files", "read_file", "search"], "source": IMPORTED + origin}
        texts[f"{name}.md"] = markdown(front, text)
    kept = {f"{KEPT}/{name}": file for name, file in source.files.items()}
    return kept | {name: File(text.encode()) for name, text in texts.items()}


def _changes(folder: Path, written: dict[str, str], files: dict[str, File]) -> dict[str, File | None]:
    """The files that the source has changed, unless the user has changed one of them too."""
    wanted = hashes(files)
    changed = [name for name in sorted({*written, *wanted}) if written.get(name) != wanted.get(name)]
    present = {name: digest((folder / name).read_bytes()) for name in changed if (folder / name).is_file()}
    if edited := [name for name, now in present.items() if now not in (written.get(name), wanted.get(name))]:
        raise InputError(
            f"{os.path.relpath(folder)} was left as it is: both you and its source changed {', '.join(edited)}. "
            "Move your version out of the folder, import again, and redo your edits."
        )
    return {name: files.get(name) for name in changed}


def _try_out(source: Source, folder: Path, changes: dict[str, File | None]) -> None:
    """Nothing is written unless the result would sync."""
    pages = {path.name: File(path.read_bytes()) for path in folder.glob("*.md")}
    with TemporaryDirectory() as trial:
        write(Path(trial), pages | {name: file for name, file in changes.items() if "/" not in name})
        try:
            read_skillsets(Path(trial))
        except PageError as error:
            problems = str(error).replace(trial, os.path.relpath(folder))
            raise InputError(f"{source.path} was left out, as its pages wouldn't sync:\n{problems}") from None


def _save(folder: Path, record: Record) -> None:
    write(folder, {RECORD: File(f"{record.model_dump_json(indent=2)}\n".encode())})
