"""Tell which paths a `find` may come to."""

from fnmatch import fnmatch
from itertools import pairwise, takewhile
from pathlib import Path

from bpos_graph.policy.listing import listed

_ACTIONS = {"-delete", "-exec", "-execdir", "-ok"}


def found(words: list[str], folder: Path) -> list[str]:
    """Only tests of the name and the path are read. With none, it is the starting folders themselves."""
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words)) or ["."]
    words = list(takewhile(lambda word: word not in _ACTIONS, words))
    wanted: list[tuple[str, str]] = []
    unwanted: list[tuple[str, str]] = []
    has_or = "-o" in words
    for at, (test, pattern) in enumerate(pairwise(words)):
        if test in ("-name", "-iname", "-path", "-ipath"):
            is_negated = words[at - 1] in ("!", "-not") or words[at + 2 : at + 3] == ["-prune"]
            is_alone = not has_or and words[at - 1] not in ("!", "-not")
            (unwanted if is_negated and not is_alone else wanted).append((test, pattern))
    if not wanted:
        return starts

    def passes(name: str, tests: list[tuple[str, str]]) -> bool:
        return any(fnmatch(name.rpartition("/")[2] if "name" in test else name, pattern) for test, pattern in tests)

    # An untracked folder is listed as one name, which keeps this quick beside a node_modules.
    names: set[str] = set()
    for start in starts:
        inside = listed(folder / start, "--cached", "--others", "--directory")
        for name in [*inside, *[".git"] * (folder / start / ".git").exists()]:
            parts = [start.rstrip("/"), *name.rstrip("/").split("/")]
            lineage = ["/".join(parts[:depth]) for depth in range(2, len(parts) + 1)]
            names.update(takewhile(lambda each: not passes(each, unwanted), lineage))
    return sorted(name for name in names if passes(name, wanted))
