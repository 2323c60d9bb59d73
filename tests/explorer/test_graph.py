import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect


def weight(page, link):
    return float(page.locator(f'[data-link="{link}"]').evaluate("link => link.style.getPropertyValue('--weight')"))


def test_the_date_and_the_context_change_the_tubes_and_survive_a_reload(visit, work, name, memory):
    for days, score, repo in ((9, 1, "shop"), (8, 1, "shop"), (2, 0, "blog")):
        at = datetime.now(UTC) - timedelta(days=days)
        work(score=score, at=at, start={"at": at, "context": {"repo": repo}, "tags": ["simulated"]})
    page = visit("graph", skillset=name)
    expect(page.get_by_text("Rests on simulated jobs")).to_be_visible()
    now = weight(page, "start → plan")
    assert abs(now - memory.weights(name)[0].weight) < 0.001

    page.get_by_label("Date").fill("60")
    then = weight(page, "start → plan")
    page.reload()
    expect(page.get_by_label("Date")).to_have_value("60")
    assert now < then and abs(weight(page, "start → plan") - then) < 0.01
    page.keyboard.press("p")
    expect(page.locator("time")).to_have_text("Now")

    with page.expect_response(re.compile("labels")):
        page.get_by_label("Context").select_option("repo=blog")
    assert "context=repo%3Dblog" in page.url and weight(page, "start → plan") < now


def test_keys_alone_open_a_stage_and_a_link_and_back_returns(visit, work, name):
    work("Add slugify()")
    page = visit("graph", skillset=name)
    for key in ("s", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    panel = page.get_by_label("Details")
    expect(panel).to_contain_text("The prose of build.")
    expect(panel.locator("dt:text('Cost a job') + dd")).to_have_text("unknown")
    panel.get_by_label("plan → build").press("Enter")
    expect(panel.get_by_role("link", name="Add slugify()")).to_have_count(2)
    expect(panel.get_by_role("img")).to_be_visible()
    page.go_back()
    expect(panel.locator("h2")).to_have_text("build")
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()


def test_long_names_stay_inside_their_stages(visit, memory, pages, name):
    names = ["w" * 50, "check_the_migration_against_a_copy_of_production", "a"]
    memory.sync(pages(skillset=f"start: [{', '.join(names)}]", **dict.fromkeys(names, "")))
    page = visit("graph", skillset=name)
    room = "all => all.map(text => text.parentNode.querySelector('.flake').getBBox().width - text.getBBox().width)"
    spare = page.locator(".stage[role] text").evaluate_all(room)
    assert len(spare) == 3 and min(spare) > 0
    expect(page.get_by_text("No job has ended yet")).to_be_visible()
