"""Git, run so that neither the caller's environment nor the user's settings change what it does."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from bpos_graph.errors import BposError, InputError, NotFoundError, SetupError

IDENTITY = {"user.name": "bpos", "user.email": "bpos@localhost"}
AS_BPOS = tuple(word for key, value in IDENTITY.items() for word in ("-c", f"{key}={value}"))
"""Git's options for a commit that is ours, and no person's."""
DIFF_TREE = "diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv"

_SETTINGS = (
    "color.ui=false",
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.ignoreStat=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "diff.suppressBlankEmpty=false",
    "i18n.commitEncoding=UTF-8",
    "submodule.recurse=false",
)
# The other GIT_ variables say which repo to act on, or how, and a hook that calls us has them set.
_INHERITED = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_", "GIT_EXEC_PATH")
_INHERITED_FOR_REMOTES = ("GIT_SSH", "GIT_SSL_", "GIT_ASKPASS", "GIT_PROXY_", "GIT_HTTP_", "GIT_ALLOW_PROTOCOL")


class GitError(BposError):
    """Git refused, or took too long. `reason` is in its own words."""

    def __init__(self, folder: Path, reason: str) -> None:
        super().__init__(f"git failed in {folder}: {reason}")
        self.reason = reason


def git(
    folder: Path,
    *args: str,
    stdin: bytes = b"",
    index: Path | None = None,
    ok: tuple[int, ...] = (0,),
    seconds: float | None = None,
) -> str:
    """What git prints, less its last newline. `index` stands in for the folder's own; `ok` lists good exit codes."""
    return (
        git_bytes(folder, *args, stdin=stdin, index=index, ok=ok, seconds=seconds)
        .decode(errors="replace")
        .removesuffix("\n")
    )


def git_paths(folder: Path, *args: str) -> list[str]:
    """The paths that git prints under `-z`, spelt as the file system spells them."""
    return os.fsdecode(git_bytes(folder, *args)).split("\0")[:-1]


def repo_root(path: Path) -> Path:
    """The top of the working copy that holds `path`, which must have a commit."""
    try:
        root = Path(git(path, "rev-parse", "--show-toplevel"))
    except GitError as error:
        raise InputError(
            f"{path} is not in a git working copy ({error.reason}). Go to one, or run `git init` and commit."
        ) from None
    head(root)
    return root


def head(repo: Path) -> str:
    """The commit that is checked out."""
    if commit := find_commit(repo, "HEAD"):
        return commit
    raise InputError(f"{repo} has no commit yet, and a job starts from one. Commit your files first.")


def unsaved(repo: Path, *ours: Path | None) -> list[str]:
    """The working copy's changed and untracked paths, which a job won't see. `ours` are read where they lie."""
    options = "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"
    names, seen = [entry[3:] for entry in git_paths(repo, "status", *options)], [own.resolve() for own in ours if own]
    return [name for name in names if not any((repo / name).is_relative_to(own) for own in seen)]


def find_commit(repo: Path, name: str) -> str | None:
    """The commit that a ref or a hash names, if any."""
    return git(repo, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", ok=(0, 1)) or None


def resolve(repo: Path, name: str) -> str:
    if commit := find_commit(repo, name):
        return commit
    raise NotFoundError(f"{repo} has no commit {name!r}. Check the name, or fetch it.")


def is_ancestor(repo: Path, older: str, newer: str) -> bool:
    """A commit is its own ancestor."""
    return not git(repo, "rev-list", "-1", older, f"^{newer}", "--")


def set_ref(repo: Path, ref: str, commit: str) -> None:
    """Call it holding a lock of ours on the ref: git's own can then only be a killed process's."""
    with suppress(FileNotFoundError, NotADirectoryError):
        (common_dir(repo) / f"{ref}.lock").unlink()
    git(repo, "update-ref", ref, commit)


def common_dir(repo: Path) -> Path:
    """The `.git` folder that all of a repo's worktrees share."""
    is_main = (repo / ".git" / "objects").is_dir()
    return (repo / (".git" if is_main else git(repo, "rev-parse", "--git-common-dir"))).resolve()


def submodules(folder: Path) -> list[str]:
    """The paths at which the index holds another repo."""
    entries = git_paths(folder, "ls-files", "--stage", "-z")
    return [entry.partition("\t")[2] for entry in entries if entry.startswith("160000")]


def git_bytes(
    folder: Path,
    *args: str,
    stdin: bytes = b"",
    index: Path | None = None,
    ok: tuple[int, ...] = (0,),
    seconds: float | None = None,
) -> bytes:
    kept = (*_INHERITED, *_INHERITED_FOR_REMOTES)
    env = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name.startswith(kept)}
    env |= {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LANGUAGE": "en"}
    if index:
        env["GIT_INDEX_FILE"] = str(index)
    command = ["git", "-C", str(folder), *(word for setting in _SETTINGS for word in ("-c", setting)), *args]
    try:
        # With no terminal, Ctrl-C can't cut short the keeping of a turn, and ssh fails where it would have asked.
        done = subprocess.run(
            command, input=stdin, capture_output=True, env=env, timeout=seconds, start_new_session=True
        )
    except FileNotFoundError:
        raise SetupError("git is not installed. Install it, as with `sudo apt-get install git`.") from None
    except subprocess.TimeoutExpired:
        raise GitError(folder, f"it took more than {seconds:g} seconds") from None
    if done.returncode not in ok:
        said = " ".join(done.stderr.decode(errors="replace").split()).removeprefix("fatal: ")
        raise GitError(folder, said or f"exit code {done.returncode}")
    return done.stdout


def fork_point(repo: Path, since: str, tip: str) -> str:
    """The last commit that `tip`, which is the job's HEAD, shares with `since`."""
    commit = find_commit(repo, re.sub(r"^HEAD\b", tip, since))
    fork = commit and git(repo, "merge-base", commit, tip, ok=(0, 1))
    if not fork or fork == tip:
        why = "HEAD adds nothing to it" if fork else "it is no commit that HEAD grew from"
        raise InputError(f"There is no change to review since {since!r}: {why}. Name the branch it left, with --since.")
    return fork


def change_since(repo: Path, since: str, commit: str) -> str:
    messages = git(repo, "log", "--no-show-signature", "--reverse", "--format=%h %B", f"{since}..{commit}", "--")
    patch = git(repo, *DIFF_TREE, "--patch", since, commit, "--")
    return f"{messages.strip()}\n\n{patch}"
