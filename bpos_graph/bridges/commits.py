"""Find the work that a commit, a merge or a range holds."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bpos_graph.bridges.reports import Work
from bpos_graph.runner.git import find_commit, git, repo_root, resolve

# Git reads trailers in the last paragraph alone, but a squash leaves them anywhere, indented or in a list.
_TRAILER = re.compile(r"^[ \t*-]*Bpos-Job:[ \t]*(\S.*)$", re.MULTILINE | re.IGNORECASE)
_SQUASHED = re.compile(r"^commit ([0-9a-f]{40}|[0-9a-f]{64})\n(?:Merge: .*\n)?Author: ", re.MULTILINE)
_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class Commit:
    hash: str
    parents: tuple[str, ...] = ()
    written: str = ""
    committed: str = ""
    message: str = ""

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()


def log(repo: Path, *revisions: str) -> list[Commit]:
    """Parents come before their children."""
    options = "-z", "--no-show-signature", "--encoding=UTF-8", "--topo-order", "--reverse"
    printed = git(repo, "log", *options, "--format=%H%n%P%n%at%n%ct%n%B", *revisions, "--")
    records = (record.split("\n", 4) for record in printed.split("\0") if record)
    return [Commit(hash, tuple(parents.split()), *rest) for hash, parents, *rest in records]


def named_jobs(message: str) -> list[str]:
    return [_unquoted(label.strip()) for label in _TRAILER.findall(message)]


def work_of(commits: Iterable[Commit]) -> Work:
    messages = {commit.hash: commit.message for commit in commits}
    squashed = [hash for message in messages.values() for hash in _SQUASHED.findall(message)]
    jobs = [job for message in messages.values() for job in named_jobs(message)]
    return Work(commits=list(dict.fromkeys([*messages, *squashed])), jobs=jobs)


def is_shallow(repo: Path) -> bool:
    return git(repo, "rev-parse", "--is-shallow-repository") == "true"


def find_work(folder: Path, revision: str) -> tuple[Work, bool]:
    """The work in `A..B`, in a commit, or that a merge brought in; and whether the clone shows all of it."""
    repo = repo_root(folder)
    *since, until = (end or "HEAD" for end in re.split(r"\.\.\.?", revision, maxsplit=1))
    if not since and _HASH.fullmatch(until) and not find_commit(repo, until):
        return Work(commits=[until]), False
    tip = resolve(repo, until)
    # The log hides the parents of a shallow clone's oldest commits.
    header = git(repo, "cat-file", "commit", tip).partition("\n\n")[0]
    parents = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
    if not since and len(parents) < 2:
        return work_of(log(repo, "-1", tip)), True
    start = since[0] if since else parents[0]
    # After a force-push or a branch's first push, CI names a start that no clone has.
    base = find_commit(repo, start) if _HASH.fullmatch(start) or is_shallow(repo) else resolve(repo, start)
    if base and git(repo, "merge-base", base, tip, ok=(0, 1)):
        return work_of(log(repo, f"{base}..{tip}")), True
    # Without the point where the two ends meet, older work would pass for new.
    ends = [tip, *parents[1:]]
    return work_of(log(repo, "-1", end)[0] if find_commit(repo, end) else Commit(end) for end in ends), False


def _unquoted(label: str) -> str:
    """An id that isn't printable is written as JSON."""
    with suppress(ValueError):
        if label.startswith('"') and not (id := json.loads(label)).isprintable():
            return str(id)
    return label
