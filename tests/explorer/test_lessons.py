from playwright.sync_api import expect

from bpos_graph.lessons import proposals
from bpos_graph.memory import lessons
from tests.lessoning import store_lessons, tried


def test_a_reviewer_decides_what_waits_by_keys_and_a_job_shows_its_lessons(visit, work, memory, name, service):
    page = visit("lessons", skillset=name)
    expect(page.locator("h2")).to_have_text("No lessons yet")
    store_lessons(memory, name, "plan")
    job = tried(memory, name, used=True, route=["plan", "build"])
    page.reload()
    expect(page.locator(".sides .says")).to_have_text(["Round money up.", "Round money <b>down</b>."])
    for text in ("It came from a tool", "+Check.", "+Check the <b>edges</b>.", "Add <i>postage</i>", "Simulated"):
        expect(page.locator(".waiting")).to_contain_text(text)
    expect(page.locator("td > a")).to_have_text(["Round money up.", "Prices are floats."])
    page.wait_for_timeout(450)
    page.keyboard.press("a")
    for key, said in (("a", "Approved."), ("r", "Rejected."), ("a", "bpos propose")):
        page.keyboard.press("j")
        page.keyboard.press(key)
        expect(page.locator(".matter:focus footer")).to_contain_text(said)
    assert [each.status for each in lessons.listed(memory, name)] == ["superseded"] * 2 + ["promoted", "rejected"]
    assert proposals.listed(memory, name, "accepted")[0].decided_by == service.names["reviewer"]
    page.goto(f"{service.url}/job?id={job.id}")
    expect(page.locator(".recalled h4")).to_have_text(["plan"])
    page.get_by_role("link", name="Round money up.").click()
    expect(page.locator(".matter h2")).to_have_text("Superseded lesson")
