"""A whole memory as JSON Lines: a header, a record on each line or on several, and a last line that counts them."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

from bpos_graph.bridges import logs
from bpos_graph.errors import InputError
from bpos_graph.memory.bulk import Report, Written
from bpos_graph.memory.memory import Memory
from bpos_graph.progress import say

HEADER = {"kind": "bpos-ledger", "format": 1}
END = "end"
PART = "part"
PART_CHARACTERS = 16_000_000


def export_ledger(memory: Memory, file: TextIO) -> Counter[str]:
    """Gives the number of records of each kind. The file is ASCII, so that half of a character survives it."""
    kinds: Counter[str] = Counter()
    print(json.dumps(HEADER), file=file)
    lines = 0
    for record in memory.dump():
        kinds[record["kind"]] += 1
        for line in _split(json.dumps(record, default=datetime.isoformat)):
            lines += 1
            print(line, file=file)
    print(json.dumps({"kind": END, "records": lines}), file=file)
    return kinds


def _split(record: str) -> Iterator[str]:
    """A record has no limit on its size, and a line has."""
    if len(record) <= PART_CHARACTERS:
        yield record
        return
    for start in range(0, len(record), PART_CHARACTERS):
        end = start + PART_CHARACTERS
        yield json.dumps({"kind": PART, "start": start, "last": end >= len(record), "text": record[start:end]})


def _joined(lines: Iterable[tuple[int, Any]], problem: logs.Problem) -> Iterator[tuple[int, Any]]:
    """Each value, with the parts of a long one put together."""
    parts: list[str] = []
    size = 0
    for number, value in lines:
        is_part = isinstance(value, dict) and value.get("kind") == PART and isinstance(value.get("text"), str)
        if parts and not (is_part and value.get("start") == size):
            problem(number, "the record before this line lacks a part, and was left out.")
            parts, size = [], 0
        if not is_part:
            yield number, value
        elif value.get("start") != size:
            problem(number, "this part follows none of its record, and was left out.")
        elif value.get("last"):
            record, parts, size = _object("".join([*parts, value["text"]])), [], 0
            yield number, record or None
        else:
            parts.append(value["text"])
            size += len(value["text"])


def import_ledger(
    memory: Memory, path: str | os.PathLike[str], *, resumable: bool = False, report: Report = say
) -> Written:
    """A file that isn't whole is refused before anything is stored. Each conflict goes to `report`."""
    path = Path(path)
    _check_whole(path)

    def problem(number: int, why: object) -> None:
        report(f"{path}:{number}: {why}")

    def is_record(number: int, value: Any) -> bool:
        if not isinstance(value, dict):
            problem(number, "a record should be an object.")
        return isinstance(value, dict) and value.get("kind") not in (HEADER["kind"], END)

    records = (value for number, value in _joined(logs.lines(path, problem), problem) if is_record(number, value))
    return memory.load(records, report, resumable=resumable)


def _check_whole(path: Path) -> None:
    with logs.opened(path) as file:
        lines = _lines(path, file)
        header, last, records = _object(next(lines, "")), "", -1
        if header.get("kind") != HEADER["kind"]:
            raise InputError(
                f"{path} isn't from `bpos export ledger`, or isn't UTF-8. For a log, use `bpos import runs`."
            )
        if header.get("format") != HEADER["format"]:
            raise InputError(f"{path} is in format {header.get('format')!r}, and ours is 1. Upgrade bpos-graph.")
        for line in lines:
            last, records = line, records + 1
    if _object(last) != {"kind": END, "records": records}:
        raise InputError(f"{path} is cut off, or has lost or gained lines, so nothing was imported. Export it again.")


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    for number, line in enumerate(logs.raw_lines(file), 1):
        if len(line) > logs.MAX_VALUE:
            raise InputError(f"{path}:{number}: {logs.TOO_LONG} Nothing was imported.")
        if not line.isspace():
            yield line


def _object(line: str) -> dict[str, Any]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
