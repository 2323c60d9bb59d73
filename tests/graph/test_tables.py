import csv
import io
import json

import pytest

from bpos_graph.graph.queries import Rows
from bpos_graph.graph.tables import json_safe, to_csv


def reopened(rows):
    """As a spreadsheet would take it: bare cells are numbers."""
    text = to_csv(rows).encode().decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), quoting=csv.QUOTE_NONNUMERIC))


@pytest.mark.parametrize("lead", ["", "  ", "\t", "\r\n", "\xa0", "\u200b", "\0"])
@pytest.mark.parametrize("formula", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\uff1d1+1"])
def test_a_formula_stays_text_in_a_cell_and_in_a_header(lead, formula):
    text = lead + formula
    assert reopened(Rows([text], [{text: text}])) == [[f"'{text}"], [f"'{text}"]]


def test_numbers_stay_numbers_and_other_text_is_untouched():
    row = {"a": -3, "b": -0.25, "c": 'Zoë, "日本"\n=1;=2', "d": None, "e": True, "f": ["=é", 1], "g": "Half \ud83d"}
    assert reopened(Rows(row, [row]))[1] == [-3, -0.25, row["c"], "", "true", '["=é", 1]', "Half \ufffd"]


def test_a_csv_without_rows_has_its_header_and_the_mark_that_excel_needs():
    assert to_csv(Rows(["a", "é"])).encode() == b'\xef\xbb\xbf"a","\xc3\xa9"\r\n'


def test_whatever_cypher_gives_is_strict_json(memory):
    rows = memory.query(
        "RETURN 0.0 / 0.0 AS nan, [-1.0 / 0.0] AS low, $bytes AS bytes, {on: date('2026-01-02')} AS map,"
        " datetime('2026-01-02T03:04Z') AS at, localtime('03:04') AS time, duration('P1DT2H') AS span,"
        " point({x: 1, y: 2}) AS point",
        bytes=b"\xff\0",
    )
    assert json.loads(json.dumps(json_safe(rows), allow_nan=False)) == [
        {
            "nan": "NaN",
            "low": ["-Infinity"],
            "bytes": "/wA=",
            "map": {"on": "2026-01-02"},
            "at": "2026-01-02T03:04:00+00:00",
            "time": "03:04:00",
            "span": "P1DT2H",
            "point": {"srid": 7203, "x": 1, "y": 2},
        }
    ]
