"""Put jobs' commits one on top of another, without touching any working copy."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from bpos_graph.runner.git import DIFF_TREE, GitError, git, git_bytes, git_paths
from bpos_graph.sprints.board import Card


class Conflict(Exception):
    """A job's commit doesn't apply on top of those before it."""

    def __init__(self, card: Card, after: list[str], paths: list[str]) -> None:
        super().__init__(f"it conflicts with other work in {', '.join(paths)}")
        self.card, self.after = card, after


def stack(repo: Path, base: str, cards: Iterable[Card]) -> dict[str, str]:
    """The tip after each job. A commit keeps its author, dates and message, so the same jobs give the same hashes."""
    tips, tip = dict[str, str](), base
    for card in cards:
        if card.job and card.job.commit:
            tip = _pick(repo, tip, card.job.commit, card, list(tips))
        tips[card.name] = tip
    return tips


def changed(repo: Path, old: str, new: str, *options: str) -> set[str]:
    return set(git_paths(repo, *DIFF_TREE, *options, "--name-only", "-z", old, new, "--"))


def _pick(repo: Path, tip: str, commit: str, card: Card, after: list[str]) -> str:
    _, parent_line, rest = git_bytes(repo, "cat-file", "commit", commit).split(b"\n", 2)
    if (parent := parent_line.decode().removeprefix("parent ")) == tip:
        return commit
    # What another job has already done in the same way, such as deleting a file, is no conflict.
    paths = changed(repo, parent, commit) & changed(repo, tip, commit)
    with TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        git(repo, "read-tree", tip, index=index)
        try:
            if paths:
                patch = git_bytes(repo, *DIFF_TREE, "--binary", "--full-index", parent, commit, "--", *paths)
                apply = "apply", "--cached", "--3way", "--whitespace=nowarn", "--no-ignore-whitespace"
                git(repo, *apply, stdin=patch, index=index)
        except GitError:
            if clashes := _clashes(paths, changed(repo, parent, tip)):
                raise Conflict(card, after, clashes) from None
            raise
        tree = git(repo, "write-tree", index=index)
    header = f"tree {tree}\nparent {tip}\n".encode()
    return git(repo, "hash-object", "-t", "commit", "-w", "--stdin", stdin=header + rest)


def _clashes(ours: set[str], theirs: set[str]) -> list[str]:
    """The paths that both changed, or that are a file to one and a folder to the other."""

    def with_folders(paths: set[str]) -> set[str]:
        return paths | {str(folder) for path in paths for folder in PurePosixPath(path).parents}

    return sorted(ours & with_folders(theirs) | theirs & with_folders(ours))
