import pytest

from tests.service.calls import PAGES, ok


@pytest.fixture
def runner(service):
    return service.clients["runner"]


@pytest.fixture
def reviewer(service):
    return service.clients["reviewer"]


@pytest.fixture
def start(runner, name):
    """Syncs this test's skillset. Calling it starts a job, and gives the job's path."""
    ok(runner, "/skillsets", pages={f"{name}/{page}": text for page, text in PAGES.items()})
    return lambda **terms: "/jobs/" + ok(runner, "/jobs", **{"skillset": name, "objective": "Write"} | terms)["id"]
