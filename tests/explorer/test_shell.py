import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

from bpos_graph.service.explorer.files import FOLDER


def test_the_link_signs_in_and_leaves_no_token_in_the_url_and_a_bad_one_is_turned_away(visit, service, expected):
    expected.append("401")
    page = visit("query")
    assert "token" not in page.url
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    page.get_by_label("Token").fill(service.tokens["viewer"])
    page.keyboard.press("Enter")
    expect(page.locator(".me")).to_contain_text(service.names["viewer"])


def test_empty_and_missing_things_say_so_and_the_theme_is_kept(visit, work, name, expected):
    expected.append("404")
    page = visit("review", skillset=name)
    expect(page.locator("h2")).to_have_text("Nothing to review")
    page.keyboard.press("3")
    expect(page.locator("h2")).to_have_text("No jobs yet")
    page.keyboard.press("t")
    page.keyboard.press("t")
    expect(visit("job", id="absent").locator(".empty")).to_contain_text("No job has the id 'absent'")
    page = visit("nowhere")
    expect(page.locator("h2")).to_have_text("Not found")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_view_recovers_by_itself_after_a_503(visit, work, name, expected):
    expected.append("503")
    work("Add slugify()")
    page = visit("jobs", skillset=name)
    page.route("**/api/explorer/jobs*", lambda route: route.fulfill(status=503, json={"detail": "Neo4j is down."}))
    page.reload()
    expect(page.get_by_text("Neo4j is down.")).to_be_visible()
    page.unroute("**/api/explorer/jobs*")
    expect(page.locator("td a")).to_have_text(["Add slugify()"])


def test_a_page_on_another_port_can_neither_read_nor_judge_nor_frame(visit, profile, work, service, tmp_path):
    job = work()
    visit("review", job=job.id)
    (tmp_path / "index.html").write_text("<p>Another site</p>")
    attempts = """async ([url, job]) => {
        const read = await fetch(`${url}/api/me`, {credentials: "include"}).then(() => true, () => false);
        const blind = {method: "POST", mode: "no-cors", credentials: "include", body: '{"reason": "x"}'};
        await fetch(`${url}/api/jobs/${job}/refuse`, blind).catch(() => null);
        const frame = Object.assign(document.createElement("iframe"), {src: `${url}/review?job=${job}`});
        await new Promise((onload) => document.body.append(Object.assign(frame, {onload})));
        return [read, localStorage.length, document.cookie];
    }"""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
        page = profile.new_page()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        assert page.evaluate(attempts, [service.url, job.id]) == [False, 0, ""]
        assert page.frames[1].locator("#bar").count() == 0
        site.shutdown()
    assert job.summary.verdict is None


def test_no_file_turns_text_into_markup():
    parsers = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|DOMParser|document\.write|createContextualFragment")
    assert [path.name for path in FOLDER.rglob("*.js") if parsers.search(path.read_text("utf-8"))] == []


def test_an_unknown_url_of_any_depth_gets_the_explorers_page_unless_it_is_the_apis(visit, service, expected):
    expected.append("404")
    expect(visit("jobs/a/b").locator("h2")).to_have_text("Not found")
    viewer = service.clients["viewer"]
    assert viewer.get("/no/where").json()["error"] == "NotFoundError"
    assert (viewer.post("/no/where").status_code, viewer.get("/verify").status_code) == (404, 405)
