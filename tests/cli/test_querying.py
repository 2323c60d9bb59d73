import json

import pytest
from click.testing import CliRunner

from bpos_graph.cli import main, querying
from bpos_graph.graph import queries


@pytest.fixture
def query(connected):
    def query(*arguments, code=0, **options):
        result = CliRunner().invoke(main, ["query", *arguments], catch_exceptions=False, **options)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in arguments and not code else result.output

    return query


def test_with_no_name_it_lists_the_shipped_queries_and_shows_any(query):
    listed = query()
    assert all(each.name in listed and each.description in listed for each in queries.shipped())
    assert query("receipt", "--show") == queries.find("receipt").cypher


def test_a_shipped_query_is_a_table_csv_or_json_of_the_chosen_rows(query, memory, pages, name):
    memory.sync(pages(skillset="start: a", a=""))
    memory.start(name, "Do it").observe(0.5)
    chosen = "best_routes", "-p", f"skillset={name}"
    assert query(*chosen).splitlines()[1].split() == [name, "a", "1", "0.500", "0", "-", "1"]
    assert query(*chosen, "--csv").splitlines()[1:] == [f'"{name}","[""a""]",1,0.5,0,"",1']
    assert [(row["route"], row["mean_cost"]) for row in query(*chosen, "--json")] == [(["a"], None)]
    assert "No rows." in query(*chosen, "-p", "jobs=2")


def test_cypher_comes_from_an_argument_a_file_or_stdin_with_its_parameters(query, tmp_path):
    cypher, given = "// é\r\nRETURN $a AS a, $b AS b;\r\n", ("-p", "a=007=x", "-p", "b:=[1]", "--json")
    (tmp_path / "saved.cypher").write_bytes(cypher.encode("utf-8-sig"))
    expected = [{"a": "007=x", "b": [1]}]
    assert query(cypher, *given) == query("-", *given, input=cypher) == expected
    assert query("-f", str(tmp_path / "saved.cypher"), *given) == expected


def test_control_codes_and_markup_reach_the_terminal_as_text(query):
    shown = query("RETURN $text AS `\x1b[2J`, [$text] AS b", "-p", "text=\x1b[31m[bold]x\u202e")
    assert "\x1b" not in shown
    assert shown.count(r"\x1b[31m[bold]x\u202e") == 2


def test_a_table_too_wide_for_the_terminal_becomes_a_block_for_each_row(query):
    shown = query("RETURN $t AS a, $t AS b", "-p", f"t={'x' * 20}", env={"TTY_COMPATIBLE": "1", "COLUMNS": "30"})
    assert [line.count("x") for line in shown.splitlines()] == [20, 20, 0]


def test_a_long_table_says_what_it_left_out(query, monkeypatch):
    monkeypatch.setattr(querying, "MOST_ROWS_SHOWN", 2)
    assert "The first 2 of 3 rows" in query("UNWIND [1, 2, 3] AS n RETURN n")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["recipt"], 1, "Did you mean 'receipt'"),
        (["CREATE (:Forbidden)"], 1, "can only read"),
        (["RETURN 1", "-p", "n"], 2, "KEY=TEXT"),
        (["RETURN 1", "-p", "n:=one"], 2, "KEY:=JSON"),
        (["RETURN 1", "--csv", "--json"], 2, "Choose one"),
        (["--show"], 2, "Name a query"),
    ],
)
def test_a_mistake_gets_a_clear_error(query, arguments, code, message):
    assert message in query(*arguments, code=code)


def test_an_empty_file_is_called_empty(query, tmp_path):
    (file := tmp_path / "mine.cypher").write_text("\n")
    assert "The query is empty" in query("-f", str(file), code=1)
