"""Look at what `git add` and `git commit` would really take."""

import os
import re
from pathlib import Path

from bpos_graph.policy.files import check_no_secret
from bpos_graph.policy.listing import ask_git, listed
from bpos_graph.policy.rules import Policy
from bpos_graph.policy.words import UNKNOWN, options

MOST_BYTES = 1_000_000

_DIFF = (
    "diff",
    "-U0",
    "--no-renames",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
)
_COMMIT = "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --reuse-message"


def check_add(policy: Policy, folder: Path, words: list[str], written: list[Path]) -> None:
    """`written` are the files that the same command makes first, which git can't list yet."""
    given = options(words)
    is_open = given.has("-A", "--all", "-u", "--update", "--pathspec-from-file")
    if given.has("-n", "--dry-run") or not (given.operands or is_open):
        return
    specs = [word.replace(UNKNOWN, "*") for word in given.operands] or [":/"]
    _check_diff(policy, folder, "--", *specs)
    if given.has("-u", "--update"):
        return
    is_forced = given.has("-f", "--force")
    for name in listed(folder, "--others", *([] if is_forced else ["--exclude-standard"]), "--", *specs):
        text = ""
        if (folder / name).is_file() and not (folder / name).is_symlink():
            with (folder / name).open(errors="replace") as file:
                text = file.read(MOST_BYTES)
        check_no_secret(policy, os.path.relpath(folder / name, policy.root), text)
    for path in written:
        is_taken = any(spec == ":/" or path.is_relative_to(folder / spec) for spec in specs)
        if is_taken and (is_forced or not ask_git(folder, "check-ignore", "--", str(path))):
            check_no_secret(policy, os.path.relpath(path, policy.root), "")


def check_commit(policy: Policy, folder: Path, words: list[str]) -> None:
    given = options(words, _COMMIT)
    _check_diff(policy, folder, "--cached")
    if given.has("-a", "--all") or given.operands:
        _check_diff(policy, folder, "--", *given.operands)


def _check_diff(policy: Policy, folder: Path, *arguments: str) -> None:
    check_patch(policy, ask_git(folder, "-c", "core.quotePath=false", *_DIFF, *arguments))


def check_patch(policy: Policy, patch: str) -> None:
    for part in re.split(r"(?m)^diff --git ", patch)[1:]:
        if "\ndeleted file mode " in part:
            continue
        # The first line has the file's name twice.
        names = part.partition("\n")[0]
        added, removed = ("\n".join(re.findall(rf"(?m)^[{sign}](.*)", part)) for sign in "+-")
        check_no_secret(policy, names[: len(names) // 2].strip('"')[2:], added, removed)
