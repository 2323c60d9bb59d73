import json
import re
from concurrent.futures import ThreadPoolExecutor

from click.testing import CliRunner

from bpos_graph.cli import main
from bpos_graph.service import tokens
from bpos_graph.service.server import serving
from tests.service.calls import PAGES, error, get, ok, post
from tests.serving import client

WRITES = {
    "viewer": {"run_query"},
    "reviewer": {"run_query", "refuse_job", "approve_job", "retract_observation"}
    | {"approve_lesson", "reject_lesson", "accept_proposal", "reject_proposal"},
    "runner": {"run_query", "retract_observation", "sync_pages", "start_job", "begin_judging", "record_turn"}
    | {"observe_job", "hold_job", "fail_job", "abandon_job", "note_commit", "report_outcomes"},
}


def calls(service):
    for path, methods in get(service.clients["viewer"], "/openapi.json")["paths"].items():
        for method, call in methods.items():
            yield call["operationId"], method, re.sub(r"{\w+}", "1", path.removeprefix("/api"))


def test_only_health_and_readiness_answer_without_a_good_token(service):
    for token in (None, "bpos_" + "0" * 64):
        with client(service.url, token) as stranger:
            answers = {name: stranger.request(method, path) for name, method, path in calls(service)}
        public = {name: answer.json() for name, answer in answers.items() if answer.status_code != 401}
        assert public == {"check_health": {"status": "ok"}, "check_readiness": {"status": "ok"}}


def test_each_role_can_read_and_make_only_its_own_writes(service):
    reads = {name for name, method, _ in calls(service) if method == "get"}
    for role, caller in service.clients.items():
        answers = {name: caller.request(method, path, json={"x": 1}) for name, method, path in calls(service)}
        allowed = {name for name, answer in answers.items() if answer.status_code != 403}
        assert allowed == (answers.keys() if role == "admin" else reads | WRITES[role])


def test_a_browser_gets_nothing_for_another_site(service):
    token, origin = service.tokens["admin"], {"Origin": "http://other.example"}
    with client(service.url) as browser:
        answers = [
            browser.options("/jobs", headers=origin | {"Access-Control-Request-Method": "POST"}),
            browser.get("/me", params={"token": token}, headers=origin | {"Cookie": f"token={token}"}),
            browser.get(service.url, headers=origin),
        ]
    assert [answer.status_code for answer in answers[:2]] == [401, 401]
    for answer in answers:
        assert not [name for name in answer.headers if name.startswith(("access-control", "set-cookie"))]
        policy = answer.headers["content-security-policy"]
        assert "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert answer.headers["x-content-type-options"] == "nosniff"


def test_metrics_name_operations_and_nothing_that_a_caller_wrote(runner, name):
    for method, path in [("GET", f"/jobs/{name}"), ("GET", f"/{name}"), ("PURGE", "/jobs")]:
        runner.request(method, path)
    metrics = runner.get("/metrics").text
    assert 'bpos_request_seconds_count{operation="get_job",status="404"}' in metrics
    assert name not in metrics and "PURGE" not in metrics


def test_a_token_is_shown_once_stored_as_a_hash_and_replaced_only_on_request(service, memory, connected, name):
    def bpos_token(*words):
        return CliRunner().invoke(main, ["token", *words])

    first = bpos_token("create", name, "--role", "viewer").stdout.strip()
    assert first[5:] not in str(memory.query("MATCH (token:Token) RETURN token")) + bpos_token("list").stdout
    assert "--replace" in bpos_token("create", name, "--role", "admin").stderr
    link = bpos_token("create", name, "--role", "reviewer", "--replace", "--link", service.url).stdout.strip()
    with client(service.url, first) as old, client(*link.split("/#token=")) as new:
        assert (old.get("/me").status_code, get(new, "/me")) == (401, {"name": name, "role": "reviewer"})
        bpos_token("revoke", name)
        assert new.get("/me").status_code == 401
    assert next(each for each in json.loads(bpos_token("list", "--json").stdout) if each["name"] == name)["revoked_at"]
    assert bpos_token("revoke", f"{name}x").exit_code == 1


def test_of_many_first_starts_one_gets_the_owners_token_and_revoking_it_brings_no_other(memory, monkeypatch, name):
    monkeypatch.setattr(tokens, "OWNER", name)
    with ThreadPoolExecutor(6) as pool:
        [token] = filter(None, pool.map(tokens.create_first, [memory.database] * 6))
    assert tokens.holder(memory.database, token) == tokens.Caller(name, "admin")
    tokens.revoke(memory.database, name)
    assert tokens.create_first(memory.database) is None


def test_two_services_behave_as_one(service, address, memory, start, name):
    token = tokens.create(memory.database, name, "runner")
    with serving(address) as url, client(service.url, token) as one, client(url, token) as other:
        old = get(other, f"/skillsets/{name}")["version"]
        pages = PAGES | {"draft.md": "---\nnext: edit\n---\nDraft it anew."}
        ok(other, "/skillsets", pages={f"{name}/{page}": text for page, text in pages.items()})
        assert "anew" not in get(one, f"{start(version=old)}/agents/next")["prompt"]
        job = start()
        assert "anew" in get(one, f"{job}/agents/next")["prompt"]
        ok(one, f"{job}/turns", position=1, reply="First", cost=1)
        ok(other, f"{job}/turns", position=get(other, f"{job}/agents/next")["position"], cost=2)
        assert get(one, f"{job}/agents/next") is None
        ok(one, f"{job}/observe", score=1)
        assert error(post(other, f"{job}/fail")) == (409, "ConflictError")
        assert get(other, f"{job}/summary")["cost"] == 3
        tokens.revoke(memory.database, name)
        assert [each.get("/me").status_code for each in (one, other)] == [401, 401]
