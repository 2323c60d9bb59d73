import threading
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from bpos_graph.sprints.sprint import event
from tests.sprinting import job


def test_a_reviewers_verdict_lets_a_waiting_sprint_finish_before_their_eyes(visit, work_sprints):
    jobs, over = [job("a", ticket="SHOP-7", review=True), job("b", after="a")], threading.Event()
    [sprint] = work_sprints(jobs)

    def watch(*_):
        assert not over.is_set(), "Nothing else would end the wait of a test that has failed."

    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(work_sprints, jobs, wait_for=["waiting"], watch=watch)
        try:
            page = visit("sprint", id=sprint.id)
            expect(page.locator(".standing")).to_contain_text("only while bpos sprint start --wait or bpos resume runs")
            expect(page.locator(".waves > li .badge")).to_have_text(["Held", "Blocked"])
            page.keyboard.press("j")
            review = visit("sprint", id=sprint.id)
            review.keyboard.press("v")
            expect(review.get_by_role("link", name=f"Sprint {sprint.id}")).to_be_visible()
            review.wait_for_timeout(450)
            review.keyboard.press("a")
            expect(page.locator(".waves .badge")).to_have_text(["Landed", "Landed"])
            [sprint] = working.result(60)
        finally:
            over.set()
    sprint.note(event("push", url="javascript:void(0)"), event("pull_request", url="https://example.com/pull/1"))
    expect(page.locator(".url")).to_have_count(2)
    expect(page.locator(".url a")).to_have_text(["https://example.com/pull/1"])
    expect(page.locator(".standing")).to_have_text(f"Take the work with git merge {sprint.branch}.")
    expect(page.locator("#job-a")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name=f"Sprint {sprint.id}")).to_be_visible()
    page.keyboard.press("4")
    expect(page.locator(f"li:has(#sprint-{sprint.id})")).to_contain_text("2 landed")
