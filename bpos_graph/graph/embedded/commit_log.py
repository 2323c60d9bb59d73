"""Tell a log that ends in half a commit from one that is damaged, before Neo4j replays it.

Neo4j takes the first commit that it can't read for the log's end, and drops the rest. No setting stops that for zeroed
bytes or a damaged length. The layout here is that of the pinned release.
"""

import re
import struct
from pathlib import Path

import google_crc32c

from bpos_graph.errors import SetupError
from bpos_graph.graph.embedded.folder import Folder

HEADER_BYTES = 128
CHECKPOINT_BYTES = 486

# A commit closes with its entry's type, its number, the time, and a checksum of all since it opened.
_TIME = rb".{5}[\x01-\x03]\0\0"
_CLOSE = re.compile(rb"\x05(?=.{5}\0{3}" + _TIME + rb"(.{4}))", re.DOTALL)
# Where checksums are no guide, what follows tells a close from data that looks like one: an opening, or the file's end.
_SURE_CLOSE = re.compile(rb"\x05.{5}\0{3}" + _TIME + rb".{4}(?:.\x01" + _TIME + rb"|.{0,9}\0*+\Z)", re.DOTALL)


def check(folder: Folder) -> None:
    """Refuse a start that would drop a finished commit. It only reads, and nothing from before the last checkpoint."""
    for database in folder.data.glob("transactions/*/"):
        first, offset = _checkpoint(database)
        broken = None
        for number, file in _numbered(database, "neostore.transaction.db"):
            if number < first:
                continue
            with file.open("rb") as opened:
                start, log = opened.seek(offset if number == first else HEADER_BYTES), opened.read()
            whole = 0 if broken else _whole_bytes(log)
            if whole < len(log):
                broken = broken or f"{file} is damaged after byte {start + whole}"
            if _SURE_CLOSE.search(log, whole):
                raise SetupError(
                    f"The embedded Neo4j wasn't started: its log {broken}, and a start would drop the commits from "
                    "there on. Nothing was changed. Check the disk, then run `bpos restore FILE` with a backup. "
                    "To go on without those commits, see 'A damaged log' in docs/neo4j.md."
                )


def _checkpoint(database: Path) -> tuple[int, int]:
    """The number of the log's file, and the place in it, from which a start replays."""
    place = 0, HEADER_BYTES
    for _, file in _numbered(database, "checkpoint"):
        records = file.read_bytes()
        for end in range(HEADER_BYTES + CHECKPOINT_BYTES, len(records) + 1, CHECKPOINT_BYTES):
            record = records[end - CHECKPOINT_BYTES : end]
            if google_crc32c.value(record[:-4]) == int.from_bytes(record[-4:], "little"):
                place = struct.unpack_from("<qq", record, 2)
    return place


def _whole_bytes(log: bytes) -> int:
    """How far it is one sound commit after another."""
    whole = summed = checksum = 0
    for close in _CLOSE.finditer(log):
        if close.start() >= whole:
            checksum, summed = google_crc32c.extend(checksum, log[summed : close.start(1)]), close.start(1)
            if checksum == int.from_bytes(close[1], "little"):
                whole, summed, checksum = close.end(1), close.end(1), 0
    return whole


def _numbered(database: Path, name: str) -> list[tuple[int, Path]]:
    return sorted((int(file.suffix[1:]), file) for file in database.glob(f"{name}.*") if file.suffix[1:].isdecimal())
