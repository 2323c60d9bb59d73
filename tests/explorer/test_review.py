import time

import pytest
from playwright.sync_api import expect

from tests.runner.repos import run_git


def read(page):
    """The explorer takes no verdict on a job that has only just appeared."""
    page.wait_for_timeout(450)
    return page


def verdicts(job):
    return [entry for entry in job.entries if entry.kind == "verdict" and entry.standing]


def test_one_screen_has_all_that_a_reviewer_needs_with_held_jobs_first(visit, work, name):
    work("Went through", score=0.9, gate="commit", gate_reason=None, commit="abc123")
    work("Was held", tests="failed", test_output="noise\n" * 500 + "FAILED test_slug", start={"tags": ["simulated"]})
    page = visit("review", skillset=name)
    expect(page.locator(".queue .objective")).to_have_text(["Was held", "Went through"])
    for text in ("It lowers the text", "é survives", "+return text.lower()", "Simulated", "Tests failed"):
        expect(page.get_by_text(text).last).to_be_in_viewport()
    expect(page.locator(".tail")).to_contain_text("FAILED test_slug")
    expect(page.locator(".route .link.lit")).to_have_count(3)
    expect(page.get_by_role("button", name="Approve")).to_be_in_viewport(ratio=1)


def test_a_refusal_by_keys_shows_the_links_that_moved_and_undo_retracts_it(visit, work, name, service):
    job = work(score=0.9)
    page = read(visit("review", skillset=name))
    page.keyboard.press("r")
    page.keyboard.type("a bad job")
    page.keyboard.press("Enter")
    expect(page.locator(".moves .down")).to_have_count(3)
    assert [(each.by, each.reason, each.value) for each in verdicts(job)] == [
        (service.names["reviewer"], "a bad job", 0)
    ]
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.keyboard.press("u")
    expect(page.locator(".moves .up")).to_have_count(3)
    assert (job.entries[-1].kind, job.outcome) == ("retraction", 0.9)


def test_a_held_or_doubled_key_never_judges_the_next_job(visit, work, name):
    first, second = work("First"), work("Second")
    page = read(visit("review", skillset=name))
    page.keyboard.press("a")
    page.keyboard.down("a")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    page.keyboard.press("j")
    expect(page.locator("h1")).to_have_text("Second")
    read(page).keyboard.down("a")
    read(page)
    assert (first.summary.verdict, second.summary.verdict) == ("approved", None)


def test_words_typed_outside_a_field_are_not_commands(visit, work):
    job = work()
    page = read(visit("review", job=job.id))
    # Each key carries its time, so that a busy machine can't put a pause in a word.
    keyboard, began = page.context.new_cdp_session(page), time.time()
    for number, key in enumerate("bad name"):
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "timestamp": began + number / 10})
    read(page)
    assert verdicts(job) == []
    keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "a", "timestamp": began + 2})
    expect(page.get_by_text("Approval recorded.")).to_be_visible()


def test_a_double_click_and_a_second_tab_leave_one_standing_verdict(visit, work):
    job = work()
    tabs = [visit("review", job=job.id) for _ in range(2)]
    for number, page in enumerate(tabs):
        read(page).get_by_role("button", name="Refuse").dblclick()
        page.get_by_label("Reason").fill(f"From tab {number}")
        page.get_by_role("button", name="Refuse").dblclick()
        expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert [each.reason for each in verdicts(job)] == ["From tab 1"]


def test_a_viewer_has_no_way_to_judge(visit, work):
    job = work()
    page = read(visit("review", role="viewer", job=job.id))
    page.keyboard.press("a")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next job")
    expect(page.get_by_text("Approve")).to_have_count(0)
    assert verdicts(job) == []


@pytest.mark.parametrize("id", [".", ".."])
def test_a_job_whose_id_a_browser_would_take_out_of_a_path_can_be_judged(visit, work, memory, id):
    # An id is the whole database's, so an earlier run may have left this one.
    taken = memory.query("MATCH (job:Job {id: $id}) RETURN job.id", id=id)
    job = memory.job(id) if taken else work(start={"id": id})
    before = verdicts(job)
    page = read(visit("review", job=id))
    page.keyboard.press("a")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert len(verdicts(job)) == len(before) + 1
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.keyboard.press("u")
    expect(page.get_by_text("Verdict retracted.")).to_be_visible()
    assert verdicts(job) == before


def test_approving_a_job_that_the_runner_held_shows_its_commit(visit, run, shop):
    job = run(review=True).job
    page = read(visit("review", job=job.id))
    page.keyboard.press("a")
    expect(page.locator(".result")).to_contain_text(f"on the branch bpos/{job.id}")
    expect(page.locator(".result")).to_contain_text(run_git(shop, "rev-parse", f"bpos/{job.id}")[:12])


def test_an_approval_can_carry_a_reason(visit, work):
    job = work()
    page = read(visit("review", job=job.id))
    page.keyboard.press("w")
    page.keyboard.type("Keep both names")
    page.keyboard.press("Enter")
    expect(page.locator(".said")).to_contain_text("Keep both names")
    assert [(each.value, each.reason) for each in verdicts(job)] == [(1, "Keep both names")]
