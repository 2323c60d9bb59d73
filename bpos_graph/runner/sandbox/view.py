"""What a command sees of the file system: the workspace at the repo's path, and the repo's environments in it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from bpos_graph.paths import home
from bpos_graph.runner.git import common_dir, git_paths
from bpos_graph.runner.sandbox.toolchains import outermost, search_path

NOTHING = Path(os.devnull)

_SECRET_FILES = (".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc")
_SECRETS_IN_TOOLS = ("pip.conf", ".condarc", "etc/npmrc", "conda-meta/state", ".git")
_NODE_CACHES = (".cache", ".vite", ".vite-temp")


@dataclass(frozen=True)
class Mount:
    """The host's `source`, seen at `target`. With no source it is an empty folder in memory."""

    target: Path
    source: Path | None
    writable: bool = False


class View:
    def __init__(self, workspace: Path, repo: Path) -> None:
        self.workspace = workspace
        self.repo = repo
        self._private = (home(), common_dir(repo))
        untracked = [repo / name for name in git_paths(repo, "ls-files", "-z", "--others", "--directory")]
        on_path = [folder.parent for folder in search_path() if repo in folder.parent.parents]
        pythons = [folder for folder in dict.fromkeys([*on_path, *untracked]) if _is_python_environment(folder)]
        self._environments = [*pythons, *(path for path in untracked if path.name == "node_modules" and path.is_dir())]
        self.venv = next((folder for folder in pythons if folder in on_path or folder.parent == repo), None)

    def mounts(self, tools: Iterable[Path]) -> list[Mount]:
        """The mounts for one command, outermost first. `tools` are the host's, seen read-only where they are."""
        # An environment in the repo may be a symlink to one elsewhere.
        outside = outermost([*tools, *(environment.resolve() for environment in self._environments)])
        shown = [Mount(path, path) for path in outside if not path.is_relative_to(self.repo)]
        covers = [
            Mount(folder, None)
            for folder in self._private
            if folder.is_dir() and not folder.is_relative_to(self.repo) and set(outside).intersection(folder.parents)
        ]
        shown += self._borrowed()
        covers += [cover for mount in shown for cover in _cover_credentials(mount)]
        workspace = Mount(self.repo, self.workspace, writable=True)
        by_target = {mount.target: mount for mount in [*shown, workspace, *self._inspect(), *covers]}
        return [by_target[target] for target in sorted(by_target)]

    def _borrowed(self) -> Iterator[Mount]:
        """The repo's environments, which a worktree lacks."""
        for environment in self._environments:
            place = self.workspace / environment.relative_to(self.repo)
            source = environment.resolve()
            # A command may have left a symlink or a file on the way, and a mount must not follow it.
            if os.path.realpath(place) != str(place):
                continue
            try:
                place.mkdir(parents=True, exist_ok=True)
            except OSError:
                continue
            yield Mount(environment, source)
            for name in _NODE_CACHES:
                if (source / name).is_dir() and not (source / name).is_symlink():
                    yield Mount(environment / name, None, writable=True)

    def _inspect(self) -> Iterator[Mount]:
        """Cover what the workspace holds that a command mustn't reach, and drop its stale bytecode."""
        tracked = set(git_paths(self.repo, "ls-files", "-z")) if self.workspace == self.repo else None
        folders = [self.workspace]
        for folder in folders:
            try:
                entries = list(os.scandir(folder))
            except OSError:
                # A command could lock a folder to get it past this walk, and the next one unlock it.
                yield Mount(self.repo / folder.relative_to(self.workspace), None)
                continue
            for entry in entries:
                name = Path(entry).relative_to(self.workspace)
                target = self.repo / name
                if entry.is_symlink() or target in self._environments:
                    continue
                if entry.name == ".git" or Path(entry) in self._private:
                    # A mount can't be renamed, so this can't be moved out from under its cover, or replaced.
                    yield from (Mount(self.repo / up, self.workspace / up, writable=True) for up in name.parents)
                    yield _cover(target, Path(entry))
                elif entry.is_dir():
                    folders.append(Path(entry))
                elif not entry.is_file() or (tracked is not None and _is_secret(name) and str(name) not in tracked):
                    yield Mount(target, NOTHING)
                elif folder.name == "__pycache__":
                    _drop_if_stale(Path(entry))


def _cover(target: Path, hidden: Path) -> Mount:
    return Mount(target, None if hidden.is_dir() else NOTHING)


def _cover_credentials(mount: Mount) -> Iterator[Mount]:
    """Those that are kept inside an environment, or inside any of a folder of environments."""
    if not (source := mount.source):
        return
    for folder in ["", *_subfolders(source)]:
        checkouts = [f"src/{each}.git" for each in _subfolders(f"{source}/{folder}src")]
        for name in (folder + secret for secret in (*_SECRETS_IN_TOOLS, *checkouts)):
            if os.access(f"{source}/{name}", os.F_OK) and (source / name).resolve() == source.resolve() / name:
                yield _cover(mount.target / name, source / name)


def _subfolders(folder: Path | str) -> list[str]:
    """Each with its slash. A glob would follow each of the thousand links in /bin, before every command."""
    with suppress(OSError), os.scandir(folder) as entries:
        return [f"{entry.name}/" for entry in entries if entry.is_dir(follow_symlinks=False)]
    return []


def _drop_if_stale(bytecode: Path) -> None:
    """Python trusts bytecode if its source has the same size and was written in the same second."""
    source = bytecode.parent.parent / f"{bytecode.name.partition('.')[0]}.py"
    with suppress(OSError):
        if source.lstat().st_ctime_ns >= bytecode.stat().st_mtime_ns:
            bytecode.unlink()


def _is_python_environment(folder: Path) -> bool:
    return any(os.access(folder / sign, os.F_OK) for sign in ("pyvenv.cfg", "conda-meta"))


def _is_secret(file: Path) -> bool:
    return any(fnmatch(file.name, pattern) for pattern in _SECRET_FILES)
