"""The working copy that an agent edits: how it stood when a job started, and what the job made of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from bpos_graph.errors import InputError
from bpos_graph.policy.rules import Policy
from bpos_graph.runner.committed import committed_file
from bpos_graph.runner.git import AS_BPOS, find_commit, git, head
from bpos_graph.runner.workspace import Workspace, working_tree
from bpos_graph.settings import FILENAME, Settings, settings

_LAST_JUDGED = "refs/worktree/bpos/judged"


@dataclass(frozen=True)
class Checkout:
    """It is stored with the job, where others can write, so it holds names of commits and never a command."""

    folder: str
    head: str
    base: str
    """A commit on `head` with what was uncommitted, none of which is the job's work."""
    last_judged: str | None

    @classmethod
    def begin(cls, root: Path, job: str) -> Self:
        commit = head(root)
        return cls(str(root), commit, _snapshot(root, commit, f"Before {job}"), find_commit(root, _LAST_JUDGED))

    @property
    def root(self) -> Path:
        return Path(self.folder)

    def settings(self) -> Settings:
        with TemporaryDirectory() as scratch:
            Path(scratch, FILENAME).write_bytes(committed_file(self.root, self.head, FILENAME))
            try:
                return settings(Path(scratch))
            except InputError as error:
                raise InputError(str(error).replace(f"{Path(scratch).resolve()}/", "The committed ")) from None

    def policy(self) -> Policy:
        return Policy.parse(self.root, partial(committed_file, self.root, self.head))

    def keep(self, job: str) -> None:
        """Save the base from git's garbage collection."""
        git(self.root, "update-ref", Workspace(self.root, job, self.base).ref, self.base)

    @contextmanager
    def opened(self, job: str, with_work: bool) -> Iterator[Workspace]:
        """A clean copy, so that tests can't harm the user's files, nor an ignored file sway them."""
        workspace = Workspace(self.root, job, self.base)
        tip = _snapshot(self.root, workspace.base, "Turn 0") if with_work else workspace.base
        git(self.root, "update-ref", workspace.ref, tip)
        try:
            workspace.open(0)
            yield workspace
        finally:
            workspace.close()

    def changed_before(self, job: str) -> dict[str, str]:
        """Call it while the base, and not the work, is open."""
        return Workspace(self.root, job, self.head).changed()

    def doubt(self, began: datetime) -> str | None:
        """Why the changes since the base may not be this job's own."""
        if find_commit(self.root, _LAST_JUDGED) != self.last_judged:
            return "another job was judged on the same working copy while it ran"
        older = git(self.root, "rev-list", f"--before=@{int(began.timestamp()) - 1}", "HEAD", f"^{self.head}", "--")
        return "the working copy took in commits that are older than the job" if older else None

    def mark_judged(self, workspace: Workspace) -> None:
        git(self.root, "update-ref", _LAST_JUDGED, workspace.tip())

    def own_commit(self, name: str) -> str:
        commit = find_commit(self.root, name)
        if commit and git(self.root, "rev-list", "-1", commit, f"^{self.head}", "--"):
            return commit
        raise InputError(f"{name!r} is no commit made since the job started. Give the one with its work, or none.")

    def head_if_it_holds(self, workspace: Workspace) -> str | None:
        commit = head(self.root)
        is_all = commit != self.head and not git(self.root, "diff-tree", "--name-only", commit, workspace.tip(), "--")
        return commit if is_all and workspace.changed() else None


def _snapshot(root: Path, parent: str, message: str) -> str:
    """Commit the files as they are, untracked ones too, and leave the user's index and branches alone."""
    return git(root, *AS_BPOS, "commit-tree", working_tree(root), "-p", parent, "-m", message)
