import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from bpos_graph import doctor
from bpos_graph.bridges.skills.importing import import_skills
from bpos_graph.cli import main
from tests.pages import write_pages
from tests.runner.repos import make_repo
from tests.skills import STEPPED, snapshot, write_skill

PAGES = Path("pages")


@pytest.fixture(autouse=True)
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("BPOS_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(make_repo(tmp_path / "repo", {"a.txt": "a"}))


def examine(code):
    before = snapshot(".")
    result = CliRunner().invoke(main, ["doctor", "--json"], catch_exceptions=False)
    assert result.exit_code == code, result.output
    assert snapshot(".") == before
    return {each["check"]: each["message"] for each in json.loads(result.stdout) if each["state"] != "ok"}


def test_pages_that_differ_from_the_database_are_named(connected, memory, name):
    write_pages(PAGES / name, skillset="start: a", a="next: b", b="")
    assert "isn't in the database" in examine(3)["database"]
    memory.sync(PAGES)
    assert examine(0) == {}
    write_pages(PAGES / name, skillset="start: a", a="next: b", b=("", "New."))
    assert f"in b.md. Run `bpos sync pages/{name}`" in examine(3)["database"]
    memory.sync(PAGES)
    write_pages(PAGES / name, skillset="start: a", a="next: b", b="")
    assert "earlier version" in examine(3)["database"]


def test_every_fault_is_reported_in_one_run_and_nothing_is_started(tmp_path):
    write_pages(PAGES / "broken", skillset="start: missing")
    write_pages(PAGES / "paid", skillset="start: a\nmodels: {a: 'openai:m', b: 'local:some/model'}", a="")
    Path("bpos-policy.toml").write_text("allow_anything = true")
    found = examine(1)
    assert "unknown key" in found["policy"]
    assert "bpos up" in found["database"]
    assert "OPENAI_API_KEY" in found["models"]
    assert "has no page" in found["pages"]
    assert not (tmp_path / "home").exists()


def test_broken_settings_are_a_finding():
    Path("bpos.toml").write_text("pages = [")
    assert "bpos.toml" in examine(1)["database"]


def test_a_source_that_is_unchecked_has_moved_on_or_is_gone_is_reported(tmp_path):
    def said():
        [(_, message)] = doctor.skills(PAGES)
        return message

    list(import_skills(write_skill("in"), PAGES))
    assert "level with their sources: 1" in said()

    shutil.rmtree(tmp_path / "home")
    record = doctor.read_record(PAGES / "release")
    record.at -= timedelta(days=8)
    (PAGES / "release/imported.json").write_text(record.model_dump_json())
    assert "hasn't been checked for 8 days" in said()
    assert [each.status for each in import_skills(Path("in"), PAGES)] == ["unchanged"]
    assert "level" in said()

    write_skill("in", STEPPED, **{"new.md": "New"})
    assert "has moved on. Run `bpos import skills in/SKILL.md --into pages`" in said()
    shutil.rmtree("in")
    assert "is gone" in said()
