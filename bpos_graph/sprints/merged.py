"""Prove from their content that a commit's edits are in a branch, however they got there."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bpos_graph.runner.git import find_commit, git, git_bytes, git_paths

MOST_SEARCHED = 100
"""Of a branch's commits that touch the same files, counted from the fork."""
MOST_PATHS = 1000


class Change(NamedTuple):
    old_mode: str
    new_mode: str
    old: str
    new: str
    how: str


def trunks(repo: Path) -> list[str]:
    """The refs of the default branch, here and as last fetched, and of the current one."""
    fetched, current = (
        git(repo, "symbolic-ref", "--quiet", name, ok=(0, 1, 128)) for name in ("refs/remotes/origin/HEAD", "HEAD")
    )
    names = [fetched.removeprefix("refs/remotes/origin/")] if fetched else ["main", "master"]
    default = next((name for name in names if find_commit(repo, f"refs/heads/{name}")), names[0])
    refs = dict.fromkeys([f"refs/heads/{default}", f"refs/remotes/origin/{default}", current])
    return [ref for ref in refs if ref and find_commit(repo, ref)]


def is_in(repo: Path, commit: str, branch: str) -> bool:
    """Whether one commit of the branch has all that `commit` adds to it. Later ones may have changed that again."""
    fork = git(repo, "merge-base", commit, branch, ok=(0, 1))
    if not fork:
        return False
    if not (edits := _changes(repo, fork, commit)):
        return True
    touching = git(repo, "rev-list", "--reverse", branch, f"^{commit}", "--", *list(edits)[:MOST_PATHS]).split()
    return any(_holds(repo, edits, _changes(repo, commit, other)) for other in [branch, *touching[:MOST_SEARCHED]])


def _holds(repo: Path, edits: dict[str, Change], differences: dict[str, Change]) -> bool:
    return all(_survives(repo, edits[path], differences[path]) for path in edits.keys() & differences.keys())


def _survives(repo: Path, edit: Change, since: Change) -> bool:
    """Whether merging the edit again changes nothing. `git merge-tree` would obey a driver that drops one side."""
    if edit.how != "M" or since.how != "M" or not edit.new_mode.startswith("100") or since.new == edit.old:
        return False
    if edit.old_mode != edit.new_mode != since.new_mode:
        return False
    blobs = {"theirs": since.new, "base": edit.old, "ours": edit.new}
    texts = {name: git_bytes(repo, "cat-file", "blob", blob) for name, blob in blobs.items()}
    with TemporaryDirectory() as scratch:
        for name, text in texts.items():
            Path(scratch, name).write_bytes(text)
        # It exits with the number of conflicts, and prints nothing for a binary file.
        merged = git_bytes(Path(scratch), "merge-file", "--stdout", *texts, ok=tuple(range(256)))
    return bool(merged) and merged == texts["theirs"]


def _changes(repo: Path, old: str, new: str) -> dict[str, Change]:
    fields = git_paths(
        repo, "diff-tree", "-r", "--raw", "--no-renames", "--ignore-submodules=none", "-z", old, new, "--"
    )
    return {path: Change(*line[1:].split()) for line, path in zip(fields[::2], fields[1::2], strict=True)}
