"""The files of a workspace, as an agent reads, searches and edits them."""

import difflib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bpos_graph.errors import AgentError
from bpos_graph.runner.git import GitError, git, submodules

MAX_FILE_BYTES = 10_000_000
MAX_MATCHES = 200
MAX_MATCH_CHARS = 300
SEARCH_SECONDS = 20

_BOM = "\ufeff"
_GREP = ("grep", "--perl-regexp", "-Inz", "--no-color", "--no-column", "--no-full-name")
# Every spelling that some file system takes for `.git`, and the invisible characters that macOS skips in a name.
_DOT_GIT = re.compile(r"(^|[/\\])(\.git|git~1)[. ]*($|[/\\:])", re.IGNORECASE)
_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Files:
    """Every refusal is an `AgentError`, worded so that the agent can correct itself."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def names(self) -> list[str]:
        """The tracked files."""
        return git(self.root, "ls-files", "-z").split("\0")[:-1]

    def read(self, path: str, first_line: int = 1, last_line: int | None = None) -> str:
        """A file's lines, counted from 1 and both ends included, with plain newlines and no BOM."""
        with _refusing(path):
            text = self._load(self._locate(path)).decode("utf-8-sig", errors="replace")
        lines = re.findall(r".*\n|.+", _plain(text))
        if not 1 <= first_line <= max(len(lines), 1):
            raise AgentError(f"{path} has {len(lines)} lines, counted from 1, so first_line can't be {first_line}.")
        if last_line is not None and last_line < first_line:
            raise AgentError(f"last_line ({last_line}) is before first_line ({first_line}). Omit it to read on.")
        return "".join(lines[first_line - 1 : last_line])

    def search(self, pattern: str, path: str = ".") -> str:
        """The lines of tracked files that match a regular expression, as `path:line:text`."""
        if not 0 < len(pattern) <= 2000 or _NOT_TEXT.search(pattern):
            raise AgentError("A pattern is a regular expression of 1 to 2,000 characters of text.")
        with _refusing(path):
            place = self._locate(path or ".")
            if not place.exists():
                raise self._missing(place)
        try:
            found = git(self.root, *_GREP, "-e", pattern, "--", self._name(place), ok=(0, 1), seconds=SEARCH_SECONDS)
        except GitError as error:
            raise AgentError(
                f"Can't search for {pattern!r}: {error.reason}. It is a regular expression: "
                "keep it simple, and put a backslash before punctuation that is meant literally."
            ) from None
        lines: list[str] = []
        for match in re.finditer(r"([^\0]+)\0(\d+)\0(.*)\n?", found):
            name, number, text = match.groups()
            # Git follows a symlink that a command has put in the place of a tracked folder.
            if os.path.realpath(self.root / name) != str(self.root / name):
                continue
            if len(lines) == MAX_MATCHES:
                lines.append(f"[only the first {MAX_MATCHES} matches are shown: narrow the pattern or the path]")
                break
            cut = " [line cut]" if len(text) > MAX_MATCH_CHARS else ""
            lines.append(f"{name}:{number}:{text[:MAX_MATCH_CHARS].rstrip()}{cut}")
        return "\n".join(lines) or "No matches."

    def apply(self, edits: Iterable[Mapping[str, Any]]) -> list[str]:
        """Make all of the edits, in order, or none of them. Returns the paths touched."""
        planned: dict[Path, bytes | None] = {}
        foreign = [self.root / name for name in submodules(self.root)]
        for number, edit in enumerate(edits, 1):
            try:
                file, content = self._plan(edit, planned)
                if any(file.is_relative_to(folder) for folder in foreign):
                    raise AgentError(f"{self._name(file)} is in a submodule, which this job can't change.")
            except AgentError as error:
                raise AgentError(f"Edit {number}: {error} No edit was applied.") from None
            planned[file] = content
        self._write(planned)
        return [self._name(file) for file in planned]

    def _plan(self, edit: Mapping[str, Any], planned: Mapping[Path, bytes | None]) -> tuple[Path, bytes | None]:
        """The file that an edit is for and what it will hold after the planned ones, or None if it goes."""
        given = {key: value for key, value in edit.items() if value is not None and value is not False}
        for key in ("content", "new"):
            if _NOT_TEXT.search(str(given.get(key))):
                raise AgentError(f"`{key}` holds a NUL or half of a surrogate pair. Write it as an escape sequence.")
        with _refusing(str(given.get("path"))):
            match given:
                case {"path": str(path), "delete": True, **rest} if not rest:
                    file = self._locate(path, follow=False)
                    if planned.get(file) is None and not file.is_symlink():
                        self._require_file(file)
                    return file, None
                case {"path": str(path), "content": str(content), **rest} if not rest:
                    file = self._locate(path)
                    before = self._current(file, planned) if planned.get(file, file.exists()) else ""
                    mark = _BOM if before.startswith(_BOM) else ""
                    after = mark + _with_newlines_of(before, content.removeprefix(mark))
                case {"path": str(path), "old": str(old), "new": str(new), **rest} if not rest:
                    file = self._locate(path)
                    after = _replace(self._current(file, planned), old, new, path)
                case _:
                    raise AgentError(
                        "An edit is {path, content} to write a whole file, {path, old, new} to replace text, "
                        f"or {{path, delete: true}}, with text values. This one has {', '.join(given) or 'nothing'}."
                    )
        return file, after.encode(errors="surrogateescape")

    def _write(self, planned: Mapping[Path, bytes | None]) -> None:
        """Set the old files aside and write the new ones, so that a failure can put everything back."""
        with TemporaryDirectory(dir=self.root, prefix=".bpos-") as aside, ExitStack() as undo:
            kept = {file: Path(aside, str(n)) for n, file in enumerate(planned) if os.path.lexists(file)}
            for file, old in kept.items():
                with _refusing(self._name(file), "No edit was applied."):
                    file.rename(old)
                undo.callback(old.rename, file)
            for file, content in planned.items():
                if content is None:
                    continue
                with _refusing(self._name(file), "No edit was applied."):
                    for folder in reversed(file.parents):
                        if not folder.exists():
                            folder.mkdir()
                            undo.callback(folder.rmdir)
                    file.touch(exist_ok=False)
                    undo.callback(file.unlink)
                    file.write_bytes(content)
                    if file in kept and not kept[file].is_symlink():
                        shutil.copymode(kept[file], file)
            undo.pop_all()
        # A checkout has no empty folders, and Python would import one as a package.
        for file in kept:
            with suppress(OSError):
                for parent in file.relative_to(self.root).parents[:-1]:
                    (self.root / parent).rmdir()

    def _locate(self, path: str, follow: bool = True) -> Path:
        """Where a path really leads, which must be in the workspace. `follow` is about its last part."""
        if not path.strip() or len(path) > 1000 or re.search("[\0-\x1f\ud800-\udfff]", path):
            raise AgentError(f"{path[:80]!r} is not a path: give 1 to 1,000 characters, with no control characters.")
        if Path(path).is_absolute():
            raise AgentError(f"{path} is an absolute path. Give it relative to the repo's root, like src/app.py.")
        named = self.root / path
        followed = follow or named.name == ".."
        file = Path(os.path.realpath(named)) if followed else Path(os.path.realpath(named.parent), named.name)
        if not file.is_relative_to(self.root):
            raise AgentError(f"{path} leads out of the repo, through `..` or a symlink. Use a path inside it.")
        if any(_DOT_GIT.search(_INVISIBLE.sub("", name)) for name in (path, self._name(file))):
            raise AgentError(f"{path} is part of .git, which is out of reach. Use the repo's own files.")
        # `realpath` gives up at a loop, and leaves the rest of the path unchecked.
        if any(part.is_symlink() for part in ([file, *file.parents] if follow else file.parents)):
            raise AgentError(f"{path} goes through a loop of symlinks. Use the file's own path.")
        return file

    def _current(self, file: Path, planned: Mapping[Path, bytes | None]) -> str:
        content = planned[file] if file in planned else self._load(file)
        if content is None:
            raise AgentError(f"{self._name(file)} is deleted by an earlier edit. Write it anew with `content`.")
        return content.decode(errors="surrogateescape")

    def _load(self, file: Path) -> bytes:
        self._require_file(file)
        if (size := file.stat().st_size) > MAX_FILE_BYTES:
            raise AgentError(f"{self._name(file)} has {size:,} bytes, too many to read or edit. Search it instead.")
        content = file.read_bytes()
        if b"\0" in content:
            raise AgentError(f"{self._name(file)} is a binary file. It can be deleted, but not read or edited.")
        return content

    def _require_file(self, file: Path) -> None:
        if not file.exists():
            raise self._missing(file)
        if file.is_dir():
            inside = ", ".join(sorted(entry.name for entry in file.iterdir() if entry.name != ".git")[:30])
            raise AgentError(f"{self._name(file)} is a folder. Name a file in it: {inside or 'it has none'}.")
        if not file.is_file():
            raise AgentError(f"{self._name(file)} is not a regular file. Choose another path.")

    def _missing(self, file: Path) -> AgentError:
        names = self.names()
        near = [name for name in names if Path(name).name == file.name]
        near = near or difflib.get_close_matches(self._name(file), names, n=1, cutoff=0.8)
        hint = f"Did you mean {' or '.join(near[:3])}?" if near else "Check the list of files, or write it anew."
        return AgentError(f"{self._name(file)} does not exist. {hint}")

    def _name(self, file: Path) -> str:
        return file.relative_to(self.root).as_posix()


@contextmanager
def _refusing(path: str, advice: str = "Choose another path.") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AgentError(f"Can't use {path[:200]}: {error.strerror}. {advice}") from None


def _replace(text: str, old: str, new: str, path: str) -> str:
    """Replace the one occurrence of `old`, whichever newlines the file has there."""
    if not old:
        raise AgentError("`old` is empty. Quote the text to replace, or write the whole file with `content`.")
    pattern = r"(?:\r\n|(?<!\r)\n)".join(map(re.escape, _plain(old).split("\n")))
    # Looking ahead counts occurrences that overlap.
    spans = [match.span(1) for match in re.finditer(f"(?=({pattern}))", text)]
    if not spans:
        lines = _plain(text.encode(errors="surrogateescape").decode("utf-8-sig", errors="replace")).split("\n")
        near = difflib.get_close_matches(old.strip("\r\n").partition("\n")[0], lines, n=1)
        hint = f" The nearest to its first line is line {lines.index(near[0]) + 1}: {near[0][:200]!r}." if near else ""
        raise AgentError(f"`old` does not occur in {path}. Copy it from the file exactly, spaces included.{hint}")
    if len(spans) > 1:
        where = ", ".join(str(text.count("\n", 0, start) + 1) for start, _ in spans[:10])
        raise AgentError(f"`old` occurs {len(spans)} times in {path} (lines {where}). Quote more, to make it unique.")
    start, end = spans[0]
    return text[:start] + _with_newlines_of(text, new) + text[end:]


def _with_newlines_of(original: str, text: str) -> str:
    mostly_crlf = 2 * original.count("\r\n") > original.count("\n")
    return _plain(text).replace("\n", "\r\n") if mostly_crlf else text


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n")
