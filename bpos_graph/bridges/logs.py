"""Read the values of JSON and JSON Lines files, one at a time."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

from bpos_graph.errors import InputError

CHUNK = 1 << 20
MAX_VALUE = 256_000_000
TOO_LONG = f"this is longer than the limit of {MAX_VALUE:,} characters."

Problem = Callable[[int, str], None]


def opened(path: Path) -> TextIO:
    try:
        return path.open(encoding="utf-8-sig", errors="surrogateescape", newline="\n")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a file that can be read.") from None


def raw_lines(file: TextIO) -> Iterator[str]:
    """One past the limit comes cut just past it. It may never end, so the caller stops there."""
    return iter(lambda: file.readline(MAX_VALUE + 1), "")


def lines(path: Path, problem: Problem) -> Iterator[tuple[int, Any]]:
    """Each line's number and value."""
    with opened(path) as file:
        for number, line in enumerate(raw_lines(file), 1):
            if len(line) > MAX_VALUE:
                return problem(number, f"{TOO_LONG} The rest of the file was left out.")
            try:
                if not line.isspace():
                    yield number, json.loads(_whole(line))
            except (ValueError, RecursionError) as error:
                problem(number, _why(error) + " It may be half written; import it again later." * (line[-1] != "\n"))
    return None


def values(path: Path, problem: Problem) -> Iterator[tuple[int, Any]]:
    """The values in a .json file, or the items of its arrays, each with the line on which it starts."""
    decode, text, start, number, is_inside = json.JSONDecoder().raw_decode, "", 0, 1, False
    with opened(path) as file:
        while start < len(text) or (text := file.read(CHUNK), start := 0)[0]:
            mark = text[start]
            if mark in " \t\r\n," or mark == "[]"[is_inside]:
                start, number, is_inside = start + 1, number + (mark == "\n"), is_inside ^ (mark in "[]")
                continue
            try:
                value, end = decode(text, start)
                _whole(text[start:end])
            except (ValueError, RecursionError) as error:
                if (size := len(text) - start) >= MAX_VALUE:
                    return problem(number, f"{TOO_LONG} The rest of the file was left out.")
                if more := file.read(min(max(CHUNK, size), MAX_VALUE - size)):
                    text, start = text[start:] + more, 0
                    continue
                return problem(number, f"{_why(error)} The rest of the file was left out.")
            yield number, value
            start, number = end, number + text.count("\n", start, end)
    return problem(number, "the array isn't closed, so the file may be cut off.") if is_inside else None


def _whole(text: str) -> str:
    if not text.isascii():
        text.encode()
    return text


def _why(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "this isn't UTF-8. Save the file as that."
    return f"this isn't JSON in UTF-8 ({getattr(error, 'msg', 'it is too deep or too long').removesuffix(' at')})."
