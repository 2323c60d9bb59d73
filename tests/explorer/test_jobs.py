import csv
import json

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def test_jobs_are_paged_filtered_and_searched_down_to_a_turn(visit, work, memory, name):
    job = work("Add slugify()")
    job.record(
        job.agent(1),
        "Use the zymurgy table",
        prompt="Plan it",
        reasoning="Accents first",
        tool_calls=[{"name": "grep"}],
    )
    work("Fix the postage").refuse("ana", "Wrong rate")
    page = visit("jobs", skillset=name, limit=1)
    rows = page.locator("td a")
    expect(rows).to_have_text(["Fix the postage"])
    page.keyboard.press("n")
    expect(rows).to_have_text(["Add slugify()"])
    page.get_by_label("Verdict").select_option("refused")
    expect(rows).to_have_text(["Fix the postage"])
    page.go_back()
    expect(page.get_by_label("Verdict")).to_have_value("")
    page.keyboard.press("/")
    page.keyboard.type("zymurgy")
    expect(page.locator("q")).to_contain_text("zymurgy")
    rows.click()
    expect(page.locator(".turn[open] pre")).to_contain_text(["Plan it", "Accents first", "grep", "zymurgy"])
    expect(page.locator(".turn .figure")).to_have_text(["unknown"] * 3)
    expect(page.locator(".ledger")).to_contain_text("Scored 0.50")
    expect(page.get_by_text("Its caller gave the route")).to_be_visible()


def test_hostile_text_stays_text_and_cannot_hide_code(visit, work, name):
    diff = f"diff --git a/x b/x\n@@ -1 +1,3 @@\n--- a/dropped\n+++ b/added\n+ok\u202e\u2066evil\r\x1b[2K\n+{MARKUP}\n"
    job = work(MARKUP, diff=diff, findings={"own": MARKUP}, start={"id": f"../{name}?<b>#", "context": {"k": MARKUP}})
    job.record(job.agent(1), MARKUP + "\u200b")
    page = visit("jobs", skillset=name)
    page.get_by_role("link", name=MARKUP).click()
    page.locator(".turn summary").click()
    expect(page.locator(".turn pre")).to_have_text(f"{MARKUP}⟦U+200B⟧")
    expect(page.locator(".line.removed")).to_have_text(["--- a/dropped"])
    added = ["+++ b/added", "+ok⟦U+202E⟧⟦U+2066⟧evil⟦U+000D⟧⟦U+001B⟧[2K", f"+{MARKUP}"]
    expect(page.locator(".line.added")).to_have_text(added)
    expect(page.locator("main img, main script")).to_have_count(0)
    page.get_by_role("link", name="Open in review").click()
    expect(page.locator(".case h1")).to_have_text(MARKUP)
    page.wait_for_timeout(450)
    page.keyboard.press("a")
    expect(page.get_by_text("Approval recorded.")).to_be_visible()


def test_a_huge_reply_is_drawn_in_parts_and_a_long_diff_whole(visit, work):
    job = work(diff="@@ -0,0 +1,5000 @@\n" + "".join(f"+line {number}\n" for number in range(5000)))
    turn = job.record(job.agent(1), "word " * 200_000)
    page = visit("job", id=job.id, turn=turn.id)
    page.get_by_text("980,000 characters left").click()
    expect(page.get_by_text("780,000 characters left")).to_be_attached()
    expect(page.locator(".line.added")).to_have_count(5000)


def test_a_thousand_turns_are_listed_in_parts(visit, work):
    page = visit("jobs", tag="none")
    turn = {
        "step": 1,
        "stage": "plan",
        "role": "assistant",
        "reply": "Done",
        "total_tokens": 3,
        "seconds": 1,
        "cost": 0,
    }
    turns = [turn | {"id": str(number), "position": number} for number in range(1, 1001)]
    page.route("**/api/explorer/turns*", lambda route: route.fulfill(json=turns))
    page.goto(page.url.replace("jobs?tag=none", f"job?id={work().id}"))
    expect(page.locator(".turn")).to_have_count(100)
    page.get_by_text("900 turns left").click()
    expect(page.locator(".turn")).to_have_count(1000)


def test_a_query_gives_a_table_a_csv_that_stays_text_and_clear_errors(visit, expected):
    expected.append("422")
    page = visit("query", cypher="RETURN '=1+1' AS formula, null AS nothing, 2 AS two")
    expect(page.get_by_text("Ask the graph")).to_be_visible()
    page.get_by_label("Cypher").press("Control+Enter")
    expect(page.locator("td")).to_have_text(["=1+1", "null", "2"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert list(csv.reader(lines)) == [["formula", "nothing", "two"], ["'=1+1", "", "2"]]

    page.get_by_label("Cypher").fill("CREATE (:Thing)")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text("read")
    page.get_by_role("link", name="Best routes").click()
    expect(page.locator("th").first).to_be_visible()


def test_parameters_choose_a_shipped_querys_rows_in_the_table_and_the_csv(visit, work, name):
    work(start={"context": {"repo": "shop"}})
    work(start={"context": {"repo": "blog"}})
    page = visit("query", name="receipt", parameters=json.dumps({"skillset": name, "repo": "shop"}))
    expect(page.locator("td:nth-child(2)")).to_have_text(["shop"])
    with page.expect_download() as download:
        page.keyboard.press("d")
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert [row["repo"] for row in csv.DictReader(lines)] == ["shop"]
