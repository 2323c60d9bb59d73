"""Expand a word of a command as the shell would, and read a program's options."""

import glob
import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bpos_graph.errors import AgentError
from bpos_graph.policy.effort import Effort

UNKNOWN = "\ue000"
"""Stands for text that only running the command would tell."""
MOST_WORDS = 5000
MAX_GLOB = 1000

_SPECIAL = " \t\n*?[{},~"
_HIDDEN = "".join(chr(0xE001 + number) for number in range(len(_SPECIAL)))
_QUOTE, _UNQUOTE = str.maketrans(_SPECIAL, _HIDDEN), str.maketrans(_HIDDEN, _SPECIAL)
_GLOB = _UNQUOTE | {ord(_HIDDEN[_SPECIAL.index(char)]): f"[{char}]" for char in "*?["}


def quoted(text: str) -> str:
    """The text with its special characters hidden from `expand`."""
    return text.translate(_QUOTE)


def unquoted(text: str) -> str:
    return text.translate(_UNQUOTE)


def expand(text: str, folder: Path, effort: Effort) -> list[str]:
    """Split at spaces, then expand braces, `~` and globs."""
    pending, words = text.split() or [""], []
    while pending:
        word = pending.pop(0)
        if braces := re.search(r"\{([^{},]*+,[^{}]*+)\}", word):
            effort.spend(braces[1].count(",") * (len(word) - len(braces[0])) + len(word))
            pending[:0] = [word[: braces.start()] + each + word[braces.end() :] for each in braces[1].split(",")]
        else:
            word = re.sub(r"^~(?=/|$)", lambda _: quoted(str(Path.home())), word)
            if (is_glob := re.search(r"[*?\[]", word)) and len(word) > MAX_GLOB:
                raise AgentError(f"A word with *, ? or [ is over the limit of {MAX_GLOB:,} characters. Quote it.")
            found = glob.iglob(word.translate(_GLOB), root_dir=folder) if is_glob else ()  # noqa: PTH207
            words += sorted(islice(found, MOST_WORDS)) or [unquoted(word)]
        if len(pending) + len(words) > MOST_WORDS:
            raise AgentError(f"A word expands to more than {MOST_WORDS:,}, too many to check. Name their folder.")
    return words


class Options(NamedTuple):
    flags: list[tuple[str, str]]
    """Each flag, with its value if it takes one. `-rf` is two."""
    operands: list[str]

    def values(self, *names: str) -> list[str]:
        return [value for flag, value in self.flags if _is_among(flag, names)]

    def has(self, *names: str) -> bool:
        return bool(self.values(*names))


def options(words: list[str], valued: str = "", in_order: bool = False) -> Options:
    """`valued` lists the flags that take a value. With `in_order`, the first operand ends the flags."""
    # getopt needs every flag of a program to be declared, and we know only those that matter.
    flags: list[tuple[str, str]] = []
    operands: list[str] = []
    rest, takers = iter(words), valued.split()
    for word in rest:
        if word == "--":
            operands += rest
        elif word.startswith("--"):
            flag, equals, value = word.partition("=")
            flags.append((flag, next(rest, "") if not equals and _is_among(flag, takers) else value))
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], 2):
                if f"-{letter}" in takers:
                    flags.append((f"-{letter}", word[end:] or next(rest, "")))
                    break
                flags.append((f"-{letter}", ""))
        else:
            operands += [word, *rest] if in_order else [word]
    return Options(flags, operands)


def _is_among(flag: str, names: Collection[str]) -> bool:
    """A long flag may be cut short."""
    return flag in names or (flag.startswith("--") and any(name.startswith(flag) for name in names))
