"""Put jobs' commits one on top of another, without touching any working copy."""

import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from bpos_graph.runner.git import GitError, git, git_bytes, git_paths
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


def _pick(repo: Path, tip: str, commit: str, card: Card, after: list[str]) -> str:
    parent = git(repo, "rev-parse", f"{commit}^")
    if parent == tip:
        return commit
    compare = "diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv"
    patch = git_bytes(repo, *compare, "--binary", "--full-index", parent, commit, "--")
    with TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        git(repo, "read-tree", tip, index=index)
        try:
            apply = "apply", "--cached", "--3way", "--whitespace=nowarn", "--no-ignore-whitespace"
            git(repo, *apply, stdin=patch, index=index)
        except GitError as error:
            if not re.search(r"conflicts|does not (exist|apply)|already exists|both a file|wrong type", error.reason):
                raise
            ours, theirs = (git_paths(repo, *compare, "--name-only", "-z", parent, end, "--") for end in (commit, tip))
            raise Conflict(card, after, sorted({*ours} & {*theirs}) or ours) from None
        tree = git(repo, "write-tree", index=index)
    _, _, rest = git_bytes(repo, "cat-file", "commit", commit).split(b"\n", 2)
    return git(
        repo, "hash-object", "-t", "commit", "-w", "--stdin", stdin=f"tree {tree}\nparent {tip}\n".encode() + rest
    )
