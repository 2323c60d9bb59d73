"""Hold what is read to a size and a depth, before anything else works on it."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from bpos_graph.errors import InputError

MAX_JSON_DEPTH = 100
MAX_TOML_BYTES = 100_000
MAX_KEY_DEPTH = 50
PORTION = 1_000_000

T = TypeVar("T")

_DEEP_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_DEPTH}}}"""


def read_bytes(path: Path, most: int) -> bytes:
    """It reads no further than the limit, since a device or a pipe tells no size."""
    content = bytearray()
    with path.open("rb") as file:
        while len(content) <= most and (more := file.read1()):
            content += more
    if len(content) > most:
        raise InputError(f"{path}:1: the file is larger than the limit of {most:,} bytes. Shorten or split it.")
    return bytes(content)


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        if not (nests := {id(each): each for each in level if isinstance(each, dict | list | tuple)}):
            return False
        level = [item for each in nests.values() for item in (each.values() if isinstance(each, dict) else each)]
    return True


def portions(items: Iterable[T], characters: Callable[[T], int]) -> Iterator[list[T]]:
    """Runs that one transaction can take: a large item goes alone. There is always one, though it may be empty."""
    portion: list[T] = []
    size = 0
    for item in items:
        if (size := size + (more := characters(item))) > PORTION and portion:
            yield portion
            portion, size = [], more
        portion.append(item)
    yield portion


def toml(content: bytes) -> dict[str, Any]:
    """Raises a ValueError, whose text is the cause."""
    import tomllib

    if len(content) > MAX_TOML_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_TOML_BYTES:,} bytes")
    text = content.decode("utf-8-sig")
    # tomllib takes memory by the square of a dotted key's parts.
    if not re.search(_DEEP_KEY, text):
        try:
            return tomllib.loads(text)
        except RecursionError:
            pass
    raise ValueError(f"it nests past the limit of {MAX_KEY_DEPTH} levels")
