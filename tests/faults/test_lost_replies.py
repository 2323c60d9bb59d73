"""Every write commits, loses its connection before the reply, and is sent again."""

import re
from dataclasses import astuple

import pytest

from bpos_graph import Memory
from bpos_graph.graph import database
from bpos_graph.lessons import proposals
from bpos_graph.memory import lessons
from bpos_graph.service import tokens
from bpos_graph.sprints import program
from bpos_graph.sprints.sprint import Sprint
from tests.faults import story
from tests.graph import test_database
from tests.graph.test_database import opening, proxy  # noqa: F401
from tests.lessoning import store_lessons
from tests.sprinting import blueprint, job

pytestmark = pytest.mark.slow


@pytest.fixture
def cut_off(proxy, monkeypatch):  # noqa: F811
    # A statement that changes nothing gets no bookmark, but every summary says when its last row was sent.
    monkeypatch.setattr(test_database, "HAS_COMMITTED", b"t_last")
    with Memory(proxy.address) as memory:
        run = memory.database.run

        def cutting(statement, /, **parameters):
            if not re.search(r"\b(CREATE|MERGE|SET|DELETE)\b", database.statement(statement)):
                return run(statement, **parameters)
            before, proxy.cut = proxy.cuts, opening(statement)
            rows = run(statement, **parameters)
            assert proxy.cuts > before, statement
            return rows

        monkeypatch.setattr(memory.database, "run", cutting)
        yield memory


def stored(memory, name):
    jobs = [memory.job(each.id) for each in memory.jobs(name)]
    found = [(each.summary, each.turns, each.entries, each.lessons(1)) for each in jobs]
    found += [lessons.listed(memory, name), proposals.listed(memory, name), Sprint.read(memory, f"{name}-sprint")]
    return repr(found).replace(name, "")


def test_jobs_entries_imports_and_forgetting_end_as_they_do_on_a_sound_connection(memory, cut_off, name, tmp_path):
    sound, cut = f"{name}-a", f"{name}-b"
    story.tell(memory, tmp_path / sound)
    story.tell(cut_off, tmp_path / cut)
    assert story.weights(memory, cut) == story.weights(memory, sound)
    logged = [memory.job(f"{each}-logged").turns[0].id for each in (sound, cut)]
    assert stored(memory, cut).replace(logged[1], logged[0]) == stored(memory, sound)
    assert memory.verify(cut) == []


def test_lessons_and_proposals_are_stored_and_decided_once(memory, cut_off, name, pages):
    cut_off.sync(pages(skillset="start: a", a=""))
    store_lessons(cut_off, name)
    lessons.add_source(cut_off, f"{name}-new", lessons.Source("note", story.day(0), "ben"))
    lessons.hold(cut_off, f"{name}-new", "it may contradict", [f"{name}-old"])
    approved = lessons.approve(cut_off, f"{name}-new", "ana", seen=lessons.listed(memory, name))
    lessons.reject(cut_off, f"{name}-held", "ana")
    proposals.reject(cut_off, f"{name}-proposal", "ana")
    assert (len(approved.sources), approved.supersedes) == (2, [f"{name}-old"])
    assert [each.status for each in lessons.listed(memory, name)] == ["superseded"] * 2 + ["promoted", "rejected"]
    assert [each.status for each in proposals.listed(memory, name)] == ["rejected"]
    assert memory.verify(name) == []


def test_a_sprint_logs_each_event_once(memory, cut_off, name, site, writer):
    [sprint] = program.start(cut_off, blueprint(name, [job("a")]), repo=site)
    kept = Sprint.read(memory, sprint.id)
    assert (kept.status, kept.events, writer.writes) == ("finished", sprint.events, {"a": 1})
    assert [each.outcome for each in kept.jobs().values()] == [1]
    assert memory.verify(name) == []


def test_a_token_works_once_made_and_not_once_revoked(memory, cut_off, name):
    token = tokens.create(cut_off.database, name, "viewer")
    assert astuple(tokens.holder(memory.database, token)) == (name, "viewer")
    tokens.revoke(cut_off.database, name)
    assert tokens.holder(memory.database, token) is None
