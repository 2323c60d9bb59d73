from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from click.testing import CliRunner

from bpos_graph.cli.lessons import lesson as command
from bpos_graph.lessons import drawing, gate, sources
from bpos_graph.lessons.asking import Asker
from bpos_graph.memory import lessons
from bpos_graph.runner.walk import FAILED
from tests.pages import write_pages
from tests.wire import said

REASON = "slugify() drops digits from the title"
LESSON = "Keep the digits of a title in slugify()."
OTHER = "Store timestamps in UTC columns."
OURS = {"repo": "/shop", "base": "0", "contract": {}}


@pytest.fixture
def replies(model):
    replies = {
        "draft": {"lessons": [{"text": LESSON, "page": "write"}]},
        "score": {"novelty": 3, "specificity": 3, "relevance": 3},
        "compare": {"contradicts": []},
    }

    def script(body):
        reply = next(reply for page, reply in replies.items() if f"Your stage: {page}" in said(body))
        return reply() if callable(reply) else reply

    model.script = script
    return replies


@pytest.fixture
def asker(memory, pages, replies, tmp_path):
    memory.sync(pages(skillset=("start: write", "Never delete fixtures."), write="next: check", check=""))
    return Asker(memory, pages=tmp_path / "none")


@pytest.fixture
def refused(asker, memory, name):
    def refused(reason=REASON, by="ana", **terms):
        job = memory.start(name, "Add slugs", **terms)
        job.observe(0.9, diff="+the diff")
        return job.refuse(by, reason)

    return refused


@pytest.fixture
def draw(asker, name):
    return lambda: [each for _, decisions in drawing.draw(asker, name) for each in decisions or []]


@pytest.fixture
def note(asker, name):
    return lambda text, **terms: drawing.note(asker, name, text, "ana", **terms)[0]


def test_a_refusal_is_drawn_from_once_with_only_what_people_wrote(refused, draw, model):
    refusal = refused(context={"repo": "shop", "mood": "an agent's label"})
    [lesson] = [each.lesson for each in draw()]
    assert (lesson.status, lesson.page, lesson.context) == ("promoted", "write", ["repo=shop"])
    assert lesson.sources == [lessons.Source("refusal", refusal.at, "ana", refusal.job, refusal.id)]
    assert lesson.true_from == refusal.at < lesson.learned_at
    assert draw() == []
    [request] = model.requests
    assert not any(words in str(request) for words in ("Add slugs", "the diff", "agent's label"))


def test_a_persons_contract_is_shown_and_no_page_or_label_can_be_invented(refused, draw, replies, model):
    refused(runner=OURS, context={"repo": "shop"})
    tries = [("deploy", []), ("write", ["repo=bank"]), ("*", ["repo=shop"])]
    answers = ({"lessons": [{"text": LESSON, "page": page, "context": context}]} for page, context in tries)
    replies["draft"] = lambda: next(answers)
    [lesson] = [each.lesson for each in draw()]
    assert (lesson.status, lesson.page, lesson.context) == ("promoted", None, ["repo=shop"])
    assert "Add slugs" in said(model.requests[0])


@pytest.mark.parametrize("terms", [{"reason": "Wrong"}, {"by": "git revert"}, {"tags": ["via=import"]}])
def test_what_saw_a_diff_waits_for_a_person(refused, draw, replies, asker, terms):
    replies["draft"]["lessons"][0]["text"] = "Sort the diff by path when printing it."
    refused(**terms)
    [lesson] = [each.lesson for each in draw()]
    assert (lesson.status, lesson.reason) == ("held", drawing.NOT_PEOPLES)
    assert gate.approve(asker, lesson.id, "ana").status == "promoted"


def test_a_repaired_failure_is_held_and_an_unrepaired_one_is_passed_over(asker, memory, name, draw, model):
    for tests in ("passed", "failed"):
        job = memory.start(name, "Add slugs")
        job.record(job.agent(1), "Mended", prompt=f"{FAILED}{REASON}")
        job.observe(tests=tests)
    [lesson] = [each.lesson for each in draw()]
    assert (lesson.status, lesson.sources[0].kind) == ("held", "repair")
    assert REASON in said(model.requests[0])


def test_a_source_whose_drafts_were_discarded_is_not_paid_for_again(refused, draw, replies, model, memory, name):
    replies["draft"]["lessons"][0]["text"] = "Be careful."
    refused()
    assert [each.outcome for each in draw() + draw()] == ["discarded"]
    assert (len(model.requests), lessons.listed(memory, name)) == (1, [])


@pytest.mark.parametrize("point", ["admit", "finish"])
def test_an_interrupted_draw_goes_on_with_the_answers_it_has(refused, draw, model, memory, name, monkeypatch, point):
    lessons.add(memory, name, OTHER)
    refused()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(drawing, point, lambda *_: 1 / 0)
        draw()
    assert [each.outcome for each in draw()] == ["promoted"]
    assert (len(model.requests), len(lessons.listed(memory, name))) == (2, 2)


def test_two_at_once_make_one_lesson_with_two_sources(asker, memory, name, replies, note):
    lessons.add(memory, name, OTHER)
    both = Barrier(2, timeout=30)
    replies["compare"] = lambda: (both.wait(), {"contradicts": []})[1]
    with ThreadPoolExecutor() as pool:
        decisions = list(pool.map(note, [LESSON, LESSON.lower()]))
    assert sorted(each.outcome for each in decisions) == ["merged", "promoted"]
    assert [len(each.sources) for each in lessons.listed(memory, name)] == [0, 2]


def test_a_lesson_goes_with_the_last_of_its_refusals(refused, draw, memory):
    first, second = refused(), refused()
    decisions = draw()
    assert [each.outcome for each in decisions] == ["promoted", "merged"]
    for refusal, status in ((first, "promoted"), (second, "rejected")):
        memory.retract(refusal.id, "ana")
        assert lessons.get(memory, decisions[0].lesson.id).status == status


def test_what_a_person_rejected_is_not_drawn_again(refused, draw, note, memory):
    lessons.reject(memory, note(LESSON).lesson.id, "ana")
    refused()
    assert [(each.outcome, each.lesson.status) for each in draw()] == [("merged", "rejected")]


def test_a_contradiction_waits_and_its_approval_supersedes_the_other(note, asker, memory, name):
    old = note("Always squash feature commits before merging.").lesson
    new = note("Never squash feature commits before merging.").lesson
    assert (new.status, new.contradicts) == ("held", [old.id])
    assert gate.approve(asker, new.id, "ana").supersedes == [old.id]
    assert [each.status for each in lessons.listed(memory, name)] == ["superseded", "promoted"]
    assert [each.id for each in lessons.listed(memory, name, at=old.learned_at)] == [old.id]


def test_lessons_that_never_share_a_prompt_do_not_contradict(note):
    note("Always squash feature commits before merging.", context={"repo": "shop"})
    assert note("Never squash feature commits before merging.", context={"repo": "bank"}).outcome == "promoted"


def test_a_lesson_against_the_rules_is_held(note):
    assert "Never delete fixtures." in note("Always delete fixtures in teardown().").lesson.reason


def test_approving_a_kept_lesson_checks_it_first(note, asker, memory, replies):
    old, kept = note(OTHER).lesson, note("Prefer localtime.").lesson
    assert kept.status == "kept"
    replies["compare"] = {"contradicts": [1]}
    held = gate.approve(asker, kept.id, "ana")
    assert (held.status, held.contradicts) == ("held", [old.id])
    assert gate.approve(asker, kept.id, "ana", keep_both=True).status == "promoted"
    assert lessons.get(memory, old.id).status == "promoted"


def test_an_unreadable_check_goes_to_a_person(note, asker, replies):
    note(OTHER)
    replies["compare"] = "Perhaps"
    held = note(LESSON).lesson
    assert (held.status, held.reason) == ("held", gate.UNCHECKED)
    assert gate.approve(asker, held.id, "ana").status == "promoted"


def test_a_second_look_can_only_lower_a_score(note, replies):
    replies["score"] = {"novelty": 0, "specificity": 3, "relevance": 3}
    decision = note("Quote shell variables.")
    assert (decision.outcome, decision.scores) == ("kept", (0, 1, 3))


def test_a_team_can_replace_the_pages(asker, refused, memory, name, tmp_path, model):
    write_pages(tmp_path / "own/lessons", skillset="start: draft", draft=("output: lessons", "Our own way."))
    refused()
    list(drawing.draw(Asker(memory, model="claude-haiku-5-5", pages=tmp_path / "own"), name))
    assert "Our own way." in said(model.requests[0])


def test_the_command_replaces_a_lesson_and_keeps_the_old_one(note, connected, name):
    old = note("Retry uploads to S3 3 times.", page="write").lesson

    def run(*arguments):
        return CliRunner().invoke(command, arguments, catch_exceptions=False).output

    assert f"{name}/write" in run("add", "Retry uploads to S3 5 times.", "--replaces", old.id[:8], "--by", "ana")
    assert "5 times" in run("list", name) and "3 times" not in run("list", name)
    assert "3 times" in run("list", name, "--at", old.learned_at.isoformat())
    assert "Superseded" in run("show", old.id)


def test_a_sprints_repair_and_tests_that_came_to_pass_are_sources(asker, memory, name):
    plain, retested, repair = (memory.start(name, "Add slugs") for _ in range(3))
    retested.observe(tests="failed")
    for job in (plain, retested, repair):
        job.observe(tests="passed")
    log = """CREATE (:Event {kind: 'repair', name: 'repair-1'})<-[:LOGGED]-({test: $job})
        -[:LOGGED]->(:Event {kind: 'job', name: 'repair-1', job: $job})"""
    memory.database.run_text(log, {"job": repair.id})
    found = sources.undrawn(memory, name)
    memory.database.run_text("MATCH (:Event {job: $job})--(log)--(other) DETACH DELETE log, other", {"job": repair.id})
    memory.database.run_text("MATCH (event:Event {job: $job}) DELETE event", {"job": repair.id})
    assert [each.job for each in found] == [retested.id, repair.id]
