"""Refuse a change to a file that the policy guards. Every refusal is an `AgentError`."""

import glob
import os
import re
from pathlib import Path

from bpos_graph.errors import AgentError
from bpos_graph.policy.listing import listed
from bpos_graph.policy.rules import Policy
from bpos_graph.policy.words import UNKNOWN

MAX_PATH = 4096

_IN_HOME = (".claude/settings.json", ".claude/CLAUDE.md", ".claude.json", ".gitconfig")
_ISSUED = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]{0,100}"
    r"|\b(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|AKIA|xox[abeprs]-|hf_|npm_|pypi-|bpos_)[\w-]{16,}"
)


def check_write(policy: Policy, path: Path) -> None:
    _check_length(str(path))
    for name in policy.governed(_names(policy, path)):
        raise _governed(name)
    if os.path.realpath(path) in [os.path.realpath(Path.home() / name) for name in _IN_HOME]:
        raise _governed(str(path))


def check_tree(policy: Policy, path: Path) -> None:
    """Refuse to write a file, or all that a folder holds."""
    check_write(policy, path)
    for name in policy.governed(_contents(policy, path)):
        raise _governed(name)


def check_delete(policy: Policy, folder: Path, word: str) -> None:
    for path in places(policy, folder, word):
        # To delete a link leaves what it points to, unless a slash follows its name.
        is_link = path.is_symlink() and not word.endswith(("/", "/."))
        real = Path(os.path.realpath(path.parent), path.name) if is_link else Path(os.path.realpath(path))
        if policy.root.is_relative_to(real) or Path.home().is_relative_to(real):
            raise AgentError(f"Deleting {word} would take the whole repo or home folder. Name what should go.")
        names = _name(policy, real) + ([] if is_link else _contents(policy, real))
        for name in names:
            check_unprotected(policy, name)
        for name in policy.governed(names):
            raise _governed(name)


def check_unprotected(policy: Policy, name: str) -> None:
    if policy.protects(name):
        raise AgentError(f"{name} is protected, so only a person may delete or move it.")


def check_no_secret(policy: Policy, name: str, added: str, before: str = "") -> None:
    """Refuse a file that is named like a secret, or text with a key that wasn't there before."""
    if policy.is_secret(name):
        raise AgentError(
            f"{name} is named like a secret, so it may not be committed. Leave it out, or ignore it in git."
        )
    for candidate in re.findall(_ISSUED, added):
        from bpos_graph.policy.credentials import Masker

        is_new = candidate[:64] not in before and "EXAMPLE" not in candidate
        if is_new and Masker(environment={})(candidate) != candidate:
            raise AgentError(f"{name} holds a credential, so it may not be committed. Read it from the environment.")


def places(policy: Policy, folder: Path, word: str) -> list[Path]:
    """The paths that a word may name. An unknown folder may be the repo, and an unknown part of a name anything."""
    if not word.strip(UNKNOWN):
        return []
    _check_length(str(folder / word))
    if word.startswith(f"{UNKNOWN}/"):
        folder, word = policy.root, word[2:].lstrip("/")
    pattern = glob.escape(word).replace(UNKNOWN, "*")
    return [folder / name for name in [word, *(glob.glob(pattern, root_dir=folder) if UNKNOWN in word else [])]]  # noqa: PTH207


def _check_length(path: str) -> None:
    if len(path) > MAX_PATH:
        raise AgentError(f"A path has {len(path):,} characters, and the limit is {MAX_PATH:,}. Use a shorter one.")


def _governed(name: str) -> AgentError:
    return AgentError(f"{name} is a governance path, so only a person may change it. Tell them what you would change.")


def _names(policy: Policy, path: Path) -> list[str]:
    """A path's names in the repo: as it is spelt, and with its links followed."""
    spellings = dict.fromkeys([os.path.normpath(path), os.path.realpath(path)])
    return [name for spelling in spellings for name in _name(policy, Path(spelling))]


def _name(policy: Policy, path: Path) -> list[str]:
    if not path.is_relative_to(policy.root):
        return []
    # Claude Code keeps whole worktrees there.
    return [re.sub(r"^\.claude/worktrees/[^/]+/", "", path.relative_to(policy.root).as_posix())]


def _contents(policy: Policy, folder: Path) -> list[str]:
    """What a folder holds that may be guarded: its tracked files, and whatever the policy points at."""
    folder = Path(os.path.realpath(folder))
    if not (folder.is_relative_to(policy.root) and os.path.isdir(folder)):  # noqa: PTH112
        return []
    paths = [folder / name for name in listed(folder)]
    for pattern in (*policy.protected, *policy.governance):
        if "/" in pattern.rstrip("/") and pattern[0] != "!":
            paths += policy.root.glob(re.sub(r"\*+", "*", pattern.strip("/")))
        elif pattern in policy.protected and pattern[0] != "!":
            paths += folder.rglob(re.sub(r"\*+", "*", pattern))
    return [name for path in paths if path.is_relative_to(folder) for name in _name(policy, path)]
