import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DIFF = "diff --git a/slug.py b/slug.py\n--- a/slug.py\n+++ b/slug.py\n@@ -1 +1 @@\n-return text\n+return text.lower()\n"


@pytest.fixture(scope="module")
def browser():
    """Not for the session, since no other event loop can run in this thread while Playwright's does."""
    chromium = shutil.which("chromium") or pytest.fail("These tests need `chromium` on PATH.")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=FLAGS) as browser:
        yield browser


@pytest.fixture(scope="module")
def profile(browser):
    """One for all of a file's tests, so that the explorer's files are fetched once."""
    with browser.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce") as profile:
        yield profile


@pytest.fixture
def expected():
    """Parts of the console errors that a test means to cause. Any other fails it."""
    return []


@pytest.fixture
def visit(profile, service, expected):
    """Opens a view in a new tab, signed in with a role's token."""
    errors, urls = [], []

    def visit(view, role="reviewer", **parameters):
        page = profile.new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("request", lambda request: urls.append(request.url))
        page.goto(f"{service.url}/{view}?{urlencode(parameters)}#token={service.tokens[role]}")
        page.wait_for_selector("body[data-ready]")
        return page

    yield visit
    for page in profile.pages:
        page.close()
    assert [error for error in errors if not any(part in error for part in expected)] == []
    assert [url for url in urls if not url.removeprefix("blob:").startswith(f"{service.url}/")] == []


@pytest.fixture
def work(memory, pages, name):
    """Starts jobs in a small skillset. Unless told otherwise, the gate holds each."""
    memory.sync(pages(skillset="start: [plan, build]", plan="next: build", build=""))

    def work(objective="Add slugify()", *, start=None, **observed):
        job = memory.start(name, objective, criteria=["Accents are dropped"], route=["plan", "build"], **start or {})
        findings = [
            {"grader": 1, "criterion": "Accents are dropped", "met": True, "evidence": "It lowers the text"},
            {"grader": 2, "criterion": "Accents are dropped", "met": False, "evidence": "é survives"},
        ]
        held = {"score": 0.5, "gate": "person", "gate_reason": "the graders disagree", "diff": DIFF}
        job.observe(**held | {"findings": findings} | observed)
        return job

    return work
