"""A job's edits: a worktree to make them in, a ref that keeps them, and the commit that they end as."""

import hashlib
import json
import os
import re
import shutil
import stat
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from bpos_graph.errors import ConflictError, NotFoundError
from bpos_graph.paths import home
from bpos_graph.runner.git import (
    AS_BPOS,
    DIFF_TREE,
    IDENTITY,
    common_dir,
    find_commit,
    git,
    git_paths,
    repo_root,
    resolve,
    set_ref,
    submodules,
)
from bpos_graph.runner.relay import Relay

_CHANGES = {"A": "added", "D": "deleted"}
_SAFE_FILTERS = {"lfs", "git-crypt"}


class Workspace:
    """One job's worktree and refs. The user's working copy, index, HEAD and stash are never touched."""

    def __init__(self, repo: Path, job_id: str, base: str, relay: Relay | None = None, commits: bool = True) -> None:
        self.repo = repo.resolve()
        self.relay = relay
        self.commits = commits
        """A worker's doesn't: the clone that sent the job does."""
        self.job_id = job_id
        self.base = resolve(self.repo, base)
        self.name = name = _ref_name(job_id)
        self.ref = f"refs/bpos/jobs/{name}"
        self.branch = f"bpos/{name}"
        self._commit_ref = f"refs/bpos/commits/{name}"
        self._common = common_dir(self.repo)
        self.path = home() / "work" / f"{name}-{_digest(str(self._common))[:8]}"
        self._git_dir = self._common / "worktrees" / self.path.name
        self._tip: str | None = None
        """Known while the worktree is open, since only its opener then moves the ref."""
        self._changes: dict[str, tuple[str, dict[str, str]]] = {}

    def open(self, turns: int) -> None:
        """Make the worktree afresh, at the last snapshot taken at or before turn `turns`."""
        self.close()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._locked():
            start = self._snapshot_at(turns, self.relay.tip if self.relay else self.tip())
            set_ref(self.repo, self.ref, start)
            git(self.repo, "worktree", "add", "--detach", "--no-checkout", str(self.path), start)
        self._tip = start
        self._git("reset", "--hard", "--quiet", start)

    def snapshot(self, paths: Iterable[str], turn: int) -> None:
        """Keep these paths as they now are, and no others, as the work of this turn."""
        tree = _stage(self.path, paths, self._options)
        commit = git(self.repo, *AS_BPOS, "commit-tree", tree, "-p", self.tip(), "-m", f"Turn {turn}")
        git(self.repo, "update-ref", self.ref, commit)
        self._tip = commit
        self._git("update-ref", "--no-deref", "HEAD", commit)

    def share(self) -> None:
        """Push the snapshots of a job that travels. Raises BusyError if another process has taken it over."""
        if self.relay:
            self.relay.push(self.tip())

    def restore(self, ignored: bool = False) -> None:
        """Go back to the last snapshot. Ignored files, such as a build's, stay unless `ignored` is set."""
        _sweep(self.path)
        if ignored:
            doomed = [entry for entry in self.path.iterdir() if entry.name != ".git"]
        else:
            # Git cleans nothing inside a submodule's folder.
            doomed = [self.path / name for name in submodules(self.path) if _is_direct(self.path / name)]
        for entry in doomed:
            _remove(entry)
        self._git("reset", "--hard", "--quiet", self.tip())
        self._git("clean", "-ffdq")

    def tip(self) -> str:
        """The last snapshot, or the base if there is none."""
        return self._tip or find_commit(self.repo, self.ref) or self.base

    def diff(self) -> str:
        """The job's edits, as a patch on its base."""
        return _diff(self.repo, self.base, self.tip())

    def changed(self) -> dict[str, str]:
        """Each path that the job "added", "modified" or "deleted"."""
        return _changed(self.repo, self.base, self.tip())

    def changes(self) -> tuple[str, dict[str, str]]:
        """Both, worked out once for each snapshot."""
        if (tip := self.tip()) not in self._changes:
            self._changes = {tip: (self.diff(), self.changed())}
        return self._changes[tip]

    def reworked(self) -> set[str]:
        """The paths that some turn changed or deleted. The diff hides that of a file that an earlier turn added."""
        log = "log", "--format=", "--name-only", "--no-renames", "--no-show-signature", "--diff-filter=MDT", "-z"
        return set(git_paths(self.repo, *log, f"{self.base}..{self.tip()}", "--"))

    def ignored(self, paths: list[str]) -> list[str]:
        """Those that git ignores, here or in the user's copy, where a merge would overwrite them without a word."""
        listing = "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", *paths
        return sorted({*git_paths(self.path, *self._options, *listing), *git_paths(self.repo, *listing)})

    def commit(self, message: str, ticket: str | None = None) -> str:
        """Put the job's edits on its branch as one commit. Every later call returns that same commit."""
        branch = f"refs/heads/{self.branch}"
        with self._locked():
            commit = find_commit(self.repo, self._commit_ref)
            has_branch = find_commit(self.repo, branch)
            if not commit:
                if has_branch:
                    raise ConflictError(f"Branch {self.branch} exists and is not this job's. Rename it and try again.")
                if self.relay:
                    set_ref(self.repo, self.ref, self.relay.fetch())
                commit = self._squash(message, ticket)
                set_ref(self.repo, self._commit_ref, commit)
            if not has_branch:
                set_ref(self.repo, branch, commit)
        return commit

    def close(self) -> None:
        """Remove the worktree, in whatever state it is. The ref stays."""
        self._tip = None
        # `git worktree remove` refuses a half-made one, and `prune` would drop the user's too.
        with self._locked():
            _remove(self._git_dir)
        _sweep(self.path)
        _remove(self.path)

    def _locked(self) -> AbstractContextManager[object]:
        """Git trips over a worktree that another process is halfway through adding or removing."""
        return FileLock(self._common / "bpos.lock").acquire(poll_interval=0.005)

    def _snapshot_at(self, turns: int, tip: str) -> str:
        if tip == self.base:
            return tip
        log = git(self.repo, "rev-list", "--format=%H %s", f"{self.base}..{tip}", "--")
        snapshots = re.findall(r"^(\w+) Turn (\d+)$", log, re.MULTILINE)
        return next((commit for commit, turn in snapshots if int(turn) <= turns), self.base)

    def _squash(self, message: str, ticket: str | None) -> str:
        if not find_commit(self.repo, self.ref):
            raise NotFoundError(f"{self.repo} has no {self.ref}. Commit the job in the repo where it ran.")
        identity = [
            word
            for key, fallback in IDENTITY.items()
            for word in ("-c", f"{key}={git(self.repo, 'config', key, ok=(0, 1)) or fallback}")
        ]
        label = self.job_id if self.job_id.isprintable() else json.dumps(self.job_id)
        text = message.replace("\0", "").strip() or f"Job {label}"
        trailers = f"Bpos-Job: {label}\n" + (f"Ticket: {ticket}\n" if ticket else "")
        stdin = f"{text}\n\n{trailers}".encode(errors="replace")
        return git(self.repo, *identity, "commit-tree", f"{self.ref}^{{tree}}", "-p", self.base, stdin=stdin)

    def _git(self, *args: str) -> str:
        return git(self.path, *self._options, *args)

    @cached_property
    def _options(self) -> list[str]:
        # Left to find the repo by itself from a damaged worktree, git could find and reset an enclosing one.
        place = [f"--git-dir={self._git_dir}", f"--work-tree={self.path}"]
        return [*place, "-c", "core.sparseCheckout=false", *_without_filters(self.repo)]


def job_relay(repo: Path, remote: str, job_id: str) -> Relay:
    return Relay(repo, remote, f"refs/bpos/shared/{_ref_name(job_id)}")


def uncommitted(folder: Path, base: str = "HEAD") -> tuple[str, dict[str, str]]:
    """The diff and changed paths of somebody's own working folder, untracked files included."""
    root = repo_root(folder)
    start, tree = resolve(root, base), working_tree(root)
    return _diff(root, start, tree), _changed(root, start, tree)


def working_tree(root: Path) -> str:
    """The tree of a working copy's files as they are, untracked ones too. Its index is left alone."""
    options = _without_filters(root)
    paths = git_paths(root, *options, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
    with TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        with suppress(FileNotFoundError):
            shutil.copy2(root / git(root, "rev-parse", "--git-path", "index"), index)
        # A name that ends in a slash is another repo, lying untracked in this one.
        return _stage(root, [path for path in paths if not path.endswith("/")], options, index)


def _stage(folder: Path, paths: Iterable[str], options: list[str], index: Path | None = None) -> str:
    """Bring the index up to date with these paths, and return its tree."""
    gone, present = [], []
    for path in paths:
        file = folder / path
        if _is_direct(file) and (file.is_symlink() or file.is_file() or (file / ".git").exists()):
            present.append(os.fsencode(path) + b"\0")
        else:
            gone.append(os.fsencode(path) + b"\0")
    for flags, names in ((["--force-remove"], gone), (["--add", "--replace"], present)):
        if names:
            git(folder, *options, "update-index", *flags, "-z", "--stdin", stdin=b"".join(names), index=index)
    return git(folder, *options, "write-tree", index=index)


def _without_filters(repo: Path) -> list[str]:
    """Options that turn the user's filters off: one may be a script in the repo, which a model can edit."""
    keys = git(repo, "config", "--name-only", "--get-regexp", r"^filter\..*\.", ok=(0, 1)).splitlines()
    names = {key.removeprefix("filter.").rpartition(".")[0] for key in keys} - _SAFE_FILTERS
    settings = ("clean=", "smudge=", "process=", "required=false")
    return [word for name in names for setting in settings for word in ("-c", f"filter.{name}.{setting}")]


def _diff(repo: Path, old: str, new: str) -> str:
    patch = git(repo, *DIFF_TREE, "--patch", old, new, "--")
    return patch and patch + "\n"


def _changed(repo: Path, old: str, new: str) -> dict[str, str]:
    fields = git(repo, *DIFF_TREE, "--name-status", "-z", old, new, "--").split("\0")[:-1]
    return {path: _CHANGES.get(status, "modified") for status, path in zip(fields[::2], fields[1::2], strict=True)}


def _ref_name(job_id: str) -> str:
    """The id itself where git and every file system allow it, else a legible part of it and its hash."""
    if re.fullmatch(r"\w[\w-]{0,63}", job_id, re.ASCII):
        return job_id
    legible = "-".join(re.findall(r"\w+", job_id, re.ASCII))[:40] or "job"
    return f"{legible}.{_digest(job_id)[:16]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def _is_direct(path: Path) -> bool:
    """Whether no symlink leads up to the path."""
    return os.path.realpath(path.parent) == str(path.parent)


def _sweep(root: Path) -> None:
    """Undo what git can't, or mustn't meet: locked folders, nested repos, FIFOs and sockets."""
    folders = [root] if root.is_dir() else []
    for folder in folders:
        folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(Path(entry))
                elif not (entry.is_symlink() or entry.is_file()):
                    Path(entry).unlink()
    for folder in reversed(folders[1:]):
        _remove(folder / ".git")


def _remove(path: Path) -> None:
    if not path.is_symlink() and path.is_dir():
        shutil.rmtree(path)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
