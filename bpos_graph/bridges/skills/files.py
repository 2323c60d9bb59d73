"""Find skills in a tree, and the files beside each that are safe to keep."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from bpos_graph.errors import InputError
from bpos_graph.policy.credentials import Masker

KEPT = "files"
"""The subfolder of a skillset that holds them, where none can be taken for a page."""
RECORD = "imported.json"
MAX_FILE, MAX_TOTAL, MAX_COUNT = 5_000_000, 25_000_000, 1000

_CLUTTER = {".git", ".hg", ".venv", "node_modules", "__pycache__", ".DS_Store"}
_SECRET = re.compile(
    r"\.env(\.(?!example|sample|template).*)?|.*\.(env|pem|key|p12|pfx|jks|keystore)|id_(rsa|dsa|ecdsa|ed25519)"
    r"|\.(envrc|netrc|npmrc|pypirc|pgpass|git-credentials|ssh|aws|gnupg)"
    r"|\.?(credentials?|secrets?|token|cookies)(\.(json|ya?ml|toml|ini|txt))?",
    re.IGNORECASE,
)
mask = Masker(environment={})


class File(NamedTuple):
    content: bytes
    is_program: bool = False


def find(path: Path) -> list[Path]:
    """A file itself, or each SKILL.md under a folder. A link is followed only if it leads straight to a skill."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Name a SKILL.md, or a folder with some under it.")
    if not path.is_dir():
        return [path]
    paths = list(_walk(path))
    found = [each for each in paths if _is_skill(each)]
    found += [skill for each in paths if each.is_symlink() for skill in each.glob("SKILL.md")]
    if not found:
        raise InputError(f"{path}: no SKILL.md here or under it. Name another folder, or the file itself.")
    firsts: dict[str, Path] = {}
    for each in found:
        firsts.setdefault(os.path.realpath(each), each)
    return list(firsts.values())


def beside(source: Path, pages: Path) -> tuple[dict[str, File], list[str]]:
    """The files to keep by their paths in the skill, and a note on each that is left out or altered."""
    files: dict[str, File] = {}
    notes, room, folder = [], MAX_TOTAL, source.parent
    # A file by another name doesn't own its folder, which may be Downloads.
    for path in _walk(folder, pages) if _is_skill(source) else ():
        name = path.relative_to(folder).as_posix()
        if path == source:
            continue
        if len(files) == MAX_COUNT:
            notes.append(f"Left out {name} and all after it: a skill keeps up to {MAX_COUNT:,} files.")
            break
        try:
            if reason := _objection(path, folder, room):
                notes.append(f"Left out {name}: {reason}.")
                continue
            content = path.read_bytes()
        except OSError as error:
            notes.append(f"Left out {name}: it can't be read ({error.strerror}).")
            continue
        # Latin-1 gives back every byte as it was, whatever the file holds.
        files[name] = File(mask(content.decode("latin-1")).encode("latin-1"), bool(path.stat().st_mode & 0o100))
        room -= len(content)
        if files[name].content != content:
            notes.append(f"Masked what looks like a credential in {name}.")
    return files, notes


def write(folder: Path, files: Mapping[str, File | None]) -> None:
    """None removes a file."""
    for name, file in files.items():
        path = folder / name
        if not path.parent.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{path} is outside {folder}, so it was left alone. Remove the link that leads there.")
        path.unlink(missing_ok=True)
        if file:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o777 if file.is_program else 0o666)
            path.write_bytes(file.content)


def _is_skill(path: Path) -> bool:
    return path.name.lower() == "skill.md"


def _walk(top: Path, skipped: Path | None = None) -> Iterator[Path]:
    """Files and links, in order, but nothing that an import wrote."""
    for root, folders, names in os.walk(top):
        if (RECORD in names and "skillset.md" in names) or (Path(root) == skipped != top):
            folders.clear()
            continue
        folders[:] = sorted(set(folders) - _CLUTTER)
        links = [name for name in folders if Path(root, name).is_symlink()]
        yield from (Path(root, name) for name in sorted({*names, *links} - _CLUTTER))


def _objection(path: Path, folder: Path, room: int) -> str | None:
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(folder):
        return "it is a link that leaves the skill"
    parts = [*path.relative_to(folder).parts, *real.relative_to(folder).parts]
    if any(_SECRET.fullmatch(part) for part in parts if part.startswith(".") or part in (path.name, real.name)):
        return "its name says that it holds secrets"
    if not real.is_file() or ".git" in parts:
        return "it isn't an ordinary file"
    if real.stat().st_size > min(MAX_FILE, room):
        return f"a skill keeps up to {MAX_FILE // 10**6} MB a file and {MAX_TOTAL // 10**6} MB in all"
    return None
