"""A job's work on a git remote, where one machine takes it over from another."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

from bpos_graph.errors import UnavailableError
from bpos_graph.memory.arguments import new_id
from bpos_graph.runner.git import AS_BPOS, GitError, git
from bpos_graph.runner.locks import BusyError

SECONDS = 600


@dataclass
class Relay:
    """The ref holds a marker, which is an empty commit on top of the work that no other push shares.

    A push replaces only the marker that this process last saw, so once another has pushed, this one can't.
    """

    repo: Path
    remote: str
    ref: str
    tip: str = ""
    """The work, as last fetched or pushed."""
    _marker: str = ""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def begin(self, tip: str) -> str:
        """Put this on the remote unless the ref is there already. Gives the ref's marker."""
        if not (marker := self._listed()):
            try:
                self.push(tip)
            except BusyError:
                return self._listed()
        return marker or self._marker

    def fetch(self) -> str:
        options = "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", "--refmap="
        self._ask("fetch", *options, "--", self.remote, f"+{self.ref}:{self.ref}")
        self._marker, self.tip = git(self.repo, "rev-parse", self.ref, f"{self.ref}^").split()
        return self.tip

    def take(self) -> None:
        """Shut out whoever had the job. Read its turns only after this."""
        self.push(self.fetch())

    def push(self, tip: str) -> None:
        with self._lock:
            marker = unique_commit(self.repo, f"{tip}^{{tree}}", "-p", tip)
            options = "--no-follow-tags", "--no-signed", f"--force-with-lease={self.ref}:{self._marker}"
            try:
                self._ask("push", *options, "--", self.remote, f"{marker}:{self.ref}")
            except UnavailableError:
                if self._listed() in (self._marker, marker):
                    raise
                raise BusyError(f"Another process has taken over {self.ref}. Let it finish.") from None
            self._marker, self.tip = marker, tip

    def _listed(self) -> str:
        return self._ask("ls-remote", "--", self.remote, self.ref).partition("\t")[0]

    def _ask(self, *args: str) -> str:
        try:
            return git(self.repo, *args, seconds=SECONDS)
        except GitError as error:
            raise UnavailableError(f"`git {args[0]}` failed on the remote {self.remote}: {error.reason}") from None


def unique_commit(repo: Path, tree: str, *parents: str) -> str:
    return git(repo, *AS_BPOS, "commit-tree", tree, *parents, "-m", f"Marker {new_id()}")
