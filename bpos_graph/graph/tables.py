"""A query's rows as JSON and as CSV."""

import base64
import csv
import io
import json
import math
import re
from datetime import date, time
from typing import Any

from bpos_graph.graph.queries import Rows
from bpos_graph.graph.values import storable

# Spreadsheets skip blanks and invisible characters before a formula's sign, and some take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\u200b-\u200f\u2060\ufeff]*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def json_safe(value: Any) -> Any:
    """Rows, or any value in them, as strict JSON can hold it in UTF-8."""
    match value:
        case str():
            return storable(value)
        case float() if not math.isfinite(value):
            return json.dumps(value)
        case bytes() | bytearray():
            return base64.b64encode(value).decode()
        case date() | time():
            return value.isoformat()
        case list():
            return [json_safe(item) for item in value]
        case dict():
            return {key: json_safe(item) for key, item in value.items()}
        case None | int() | float():
            return value
    return str(value)


def as_text(value: Any) -> str:
    """One cell. What is unknown is empty, and a list or a map is JSON."""
    safe = json_safe(value)
    return "" if safe is None else safe if isinstance(safe, str) else json.dumps(safe, ensure_ascii=False)


def to_csv(rows: Rows) -> str:
    """To be written as UTF-8. It starts with a byte order mark, without which Excel assumes a local code page."""
    out = io.StringIO()
    # Text is always quoted, so that a spreadsheet that splits on semicolons or tabs has no bare text to split.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, rows.columns))
    writer.writerows([_cell(row[column]) for column in rows.columns] for row in rows)
    return "\ufeff" + out.getvalue()


def _cell(value: Any) -> str | float:
    if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
        return value
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) else text
