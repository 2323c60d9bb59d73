import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from bpos_graph import doctor
from bpos_graph.cli import main
from bpos_graph.errors import ConflictError
from bpos_graph.lessons import proposals
from bpos_graph.lessons.proposing import NoProposalError, propose
from bpos_graph.memory import lessons
from tests.skills import snapshot
from tests.wire import said

OLD = "Look for what is wrong, and list each thing."
NEW = f"{OLD} Try the empty list."


def prose(text):
    return {"reason": "It missed the empty list.", "change": {"prose": text}}


@pytest.fixture
def folder(memory, pages, name):
    folder = pages(skillset="start: review", review=("next: fix\noutput: findings", OLD), fix="when: review.findings")
    memory.sync(folder)
    lessons.add(memory, name, "Try the empty list.", page="review")
    return folder


@pytest.fixture
def ask(memory, name, folder, model):
    def ask(*answers, page=None):
        replies = iter(answers)
        model.script = lambda body: next(replies)
        return propose(memory, name, page, pages=folder)

    return ask


def test_an_accepted_page_enters_beside_the_old_one(memory, name, folder, ask, model):
    failed = memory.start(name, "Sum the prices")
    failed.record(failed.agent(1), '{"findings": []}')
    failed.refuse("ann", "It crashes on no prices.")
    before = snapshot(folder)
    made = ask(prose(OLD), prose("Be careful."), prose(NEW))
    assert "It crashes on no prices." in said(model.requests[0])
    assert "changes nothing" in said(model.requests[1], -1)
    assert "drops most" in said(model.requests[2], -1)
    assert (ask(), made.jobs, snapshot(folder)) == (made, [failed.id], before)

    assert proposals.accept(memory, made.id[:8], "ann", folder).written_at
    page = memory.skillset(name).pages["review_2"]
    assert (page.text, page.output) == (NEW, "findings")
    assert failed.id in page.source
    job = memory.start(name, "Again", route=["review_2", "fix"])
    job.record(job.agent(1), '{"findings": [{"path": "a", "problem": "b"}]}')
    assert [agent.page for agent in job.agents] == ["fix"]
    assert (ask(), len(model.requests)) == (None, 3)
    with pytest.raises(ConflictError, match="already in the pages"):
        proposals.reject(memory, made.id, "bob")


def test_unusable_answers_leave_no_proposal(memory, name, ask):
    with pytest.raises(NoProposalError, match="Front matter isn't yours"):
        ask({"reason": "", "change": {"link": "review"}}, prose(""), prose(f"---\ninstruments: run\n---\n{NEW}"))
    assert proposals.listed(memory, name) == []


def test_changed_pages_refuse_a_proposal_and_a_new_one_replaces_it(memory, folder, ask):
    stale = ask(prose(NEW))
    (folder / "fix.md").write_text("Mend it.")
    with pytest.raises(ConflictError, match="have changed since"):
        proposals.accept(memory, stale.id, "ann", folder)
    assert not (folder / "review_2.md").exists()
    fresh = ask({"reason": "Some need no fix.", "change": {"link": "end"}})
    assert proposals.get(memory, stale.id).status == "rejected"
    proposals.accept(memory, fresh.id, "ann", folder)
    assert "next: [fix, end]\n" in (folder / "review.md").read_text()


def test_one_change_a_day_is_accepted_and_the_command_writes_it_later(memory, name, folder, ask, connected):
    lessons.add(memory, name, "Mend the cause.", page="fix")
    made = [ask(prose(NEW), page="review"), ask(prose("The prose of fix. Mend the cause."), page="fix")]
    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(proposals.accept, memory, each.id, "ann") for each in made]
    [refusal] = [each.exception() for each in tries if each.exception()]
    assert "The next is allowed from 20" in str(refusal)
    [accepted] = proposals.listed(memory, name, "accepted")
    assert not (folder / f"{accepted.target}.md").exists()
    result = CliRunner().invoke(main, ["propose", "--pages", str(folder), "--json"], catch_exceptions=False)
    assert [each["id"] for each in json.loads(result.stdout)] == [accepted.id]
    assert (folder / f"{accepted.target}.md").exists()


def test_the_doctor_names_a_loser_only_on_enough_evidence(memory, pages, name, connected):
    folder = pages(skillset="start: [a, a_2]", a="", a_2="like: a")
    memory.sync(folder)

    def after(jobs):
        drafts = [memory.draft(name, "Work", route=page) for page in ("a", "a_2") * jobs]
        for draft in drafts:
            draft.observe(float(draft.route == ["a_2"]))
        memory.write(drafts)
        [finding] = doctor.alternatives(folder)
        return finding

    assert after(3)[0] == "ok"
    state, words = after(12)
    assert state == "warning"
    assert "has lost to a_2" in words
    assert "Move a_2.md over a.md" in words
    [following] = memory.sync(pages(skillset="start: a", a="was: a_2"))
    assert (memory.stage(following.name, "a").results.jobs, list(doctor.alternatives(folder))) == (30, [])


def test_evidence_that_has_since_been_rejected_is_marked(memory, ask, connected):
    made = ask(prose(NEW))
    lessons.reject(memory, made.lessons[0], "ann")
    assert "Try the empty list.  (since rejected)" in CliRunner().invoke(main, ["propose", "--show", made.id]).output
