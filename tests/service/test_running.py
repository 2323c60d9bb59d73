import json
from urllib.parse import quote

import pytest

from bpos_graph.service.guard import MAX_BYTES
from tests.service.calls import PAGES, error, get, ok, post


def test_a_runner_does_a_whole_job(start, runner, service, memory, name):
    job = start(criteria=["Is short"], context={"repo": "shop"})
    prompts = []
    while agent := get(runner, f"{job}/agents/next"):
        prompts.append(agent["prompt"])
        ok(runner, f"{job}/turns", position=agent["position"], reply=f"Done {agent['stage']}", cost=0.25)
    assert len(prompts) == 2 and "Done draft" in prompts[1]
    assert get(runner, f"{job}/agents/2")["prompt"] == prompts[1]
    for number, grader in enumerate(ok(runner, f"{job}/graders"), 1):
        turn = ok(runner, f"{job}/turns", position=grader["position"], grader=number, reply="Met", cost=0)
        assert turn["stage"] == "judge"
    assert ok(runner, f"{job}/observe", score=0.9, tests="passed")["by"] == service.names["runner"]
    ok(runner, f"{job}/committed", commit="abc123")
    summary = get(runner, f"{job}/summary")
    assert [summary[key] for key in ("status", "outcome", "cost", "commit")] == ["finished", 0.9, 0.5, "abc123"]
    weights = [link["weight"] for link in get(runner, f"/skillsets/{name}/weights")]
    assert weights == pytest.approx([link.weight for link in memory.weights(name)])


@pytest.mark.parametrize("in_next_stage", [False, True])
def test_a_failure_lowers_the_links_as_far_as_the_stage_that_failed(start, runner, memory, name, in_next_stage):
    job, before = start(), memory.weights(name)
    ok(runner, f"{job}/turns", position=1, reply="A draft")
    get(runner, f"{job}/agents/next")
    ok(runner, f"{job}/fail", reason="Out of budget", in_next_stage=in_next_stage)
    lowered = [now.weight < was.weight - 1e-6 for was, now in zip(before, memory.weights(name), strict=True)]
    assert lowered == [True, in_next_stage, False]
    assert error(post(runner, f"{job}/turns", position=2)) == (409, "ConflictError")


def test_a_write_sent_again_gives_what_is_stored_and_its_id_takes_nothing_else(start, runner, name):
    writes = [
        ("/jobs", {"skillset": name, "objective": "Write"}, {"objective": "Other"}),
        (f"/jobs/{name}/turns", {"position": 1, "reply": "A"}, {"reply": "B"}),
        (f"/jobs/{name}/observe", {"score": 0.5}, {"score": 0.6}),
    ]
    for path, body, other in writes:
        assert ok(runner, path, id=name, **body) == ok(runner, path, id=name, **body)
        assert error(post(runner, path, id=name, **body | other)) == (409, "ConflictError")
    assert len(get(runner, f"/jobs/{name}/turns")["items"]) == 1


@pytest.mark.parametrize(
    "text", ["a\0b", "half \ud83d an emoji", "é🦠\r\n" * 400_000], ids=["nul", "half", "megabytes"]
)
def test_what_went_in_comes_back(start, runner, text):
    job = start(objective=text, criteria=[text[:20]], context={"note": text[:20]})
    calls = [{text[:20]: [{"deep": text}, 2**70, None]}]
    ok(runner, f"{job}/turns", position=1, reply=text, prompt=text, tool_calls=calls)
    [turn] = get(runner, f"{job}/turns")["items"]
    assert (turn["reply"], turn["prompt"], turn["tool_calls"], get(runner, job)["objective"]) == (
        text,
        text,
        calls,
        text,
    )
    assert get(runner, f"{job}/agents/next")["prompt"].count(text) >= 2


@pytest.mark.parametrize("odd", ["/turns", "%2F", "/../x ?#é\n"])
def test_an_id_may_hold_any_text(start, runner, reviewer, name, odd):
    start(id=name + odd)
    job = f"/jobs/{quote(name + odd, safe='')}"
    assert get(runner, job)["id"] == name + odd
    ok(reviewer, f"{job}/refuse", id=name + odd)
    assert ok(reviewer, f"/observations/{quote(name + odd, safe='')}/retract")["summary"]["verdict"] is None


def test_a_number_that_json_lacks_is_sent_as_null(start, runner, memory, name):
    job = memory.start(name, "Write")
    job.record(job.agent(1), tool_calls=[float("nan")])
    assert get(runner, f"/jobs/{job.id}/turns")["items"][0]["tool_calls"] == [None]


def test_a_token_of_ours_is_masked_in_a_turn(start, runner, service):
    turn = ok(runner, f"{start()}/turns", position=1, reply=f"I found {service.tokens['admin']} there")
    assert turn["reply"] == "I found [masked] there"


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"scor": 1}, "scor"),
        ({"score": 1, "by": "ana"}, "by"),
        ({"score": True}, "score"),
        ({"score": float("nan")}, "score"),
        ({"score": 2}, "from 0 to 1"),
        ({"score": 1, "at": "2027-01-01T00:00"}, "time zone"),
    ],
)
def test_a_wrong_field_is_named_and_nothing_is_stored(start, runner, body, named):
    answer = post(runner, f"{(job := start())}/observe", **body)
    assert error(answer) == (422, "InputError") and named in answer.json()["detail"]
    assert get(runner, f"{job}/entries")["items"] == []


@pytest.mark.parametrize("body", [b"", b"{", b"\xff\xfe\xff", b"[" * 100_000, b'{"\\ud83d": 1}', b"9" * 5000], ids=len)
def test_a_body_that_is_no_form_is_the_callers_error(runner, body):
    answer = runner.post("/jobs", content=body, headers={"Content-Type": "application/json"})
    assert error(answer) == (422, "InputError")


def test_an_unknown_parameter_or_path_is_an_error(runner):
    assert "Did you mean 'status'?" in runner.get("/jobs?statu=failed").json()["detail"]
    assert error(runner.get("/nothing")) == (404, "NotFoundError")


def test_too_large_a_body_is_refused_whether_or_not_it_says_so(runner):
    megabyte = b" " * 2**20
    for content in (megabyte * (MAX_BYTES // 2**20 + 1), iter([megabyte] * (MAX_BYTES // 2**20 + 1))):
        assert error(runner.post("/jobs", content=content)) == (413, "TooLargeError")


def test_pages_of_a_list_hold_each_item_once(start, runner, name):
    ids = [start(objective="Mend the zither", at="2026-01-01T00:00Z").removeprefix("/jobs/") for _ in range(5)]
    for id in ids:
        ok(runner, f"/jobs/{id}/turns", position=1, reply=id, id=id)
        ok(runner, f"/jobs/{id}/hold", reason="Unsure")

    def everything(path, **parameters):
        page = get(runner, path, limit=2, skillset=name, **parameters)
        return page["items"] + (everything(path, **parameters | {"after": page["next"]}) if page["next"] else [])

    for path in ("/jobs", "/awaiting"):
        assert sorted(job["id"] for job in everything(path)) == sorted(ids)
    assert get(runner, "/awaiting/count", skillset=name) == {"jobs": 5}
    hits = everything("/search", text="zither")
    assert sorted(hit["job"]["id"] for hit in hits) == sorted(ids)
    ok(runner, f"/jobs/{ids[0]}/turns", position=2, reply="Last")
    rest = get(runner, f"/jobs/{ids[0]}/turns", after=get(runner, f"/jobs/{ids[0]}/turns", limit=1)["next"])
    assert ([turn["reply"] for turn in rest["items"]], rest["next"]) == (["Last"], None)


def test_what_was_learned_can_be_read(start, runner, service, name):
    job, skillset = start(context={"repo": "shop"}), f"/skillsets/{name}"
    seen = ok(runner, f"{job}/observe", score=1)
    assert len(get(runner, f"{skillset}/history", points=3, context="repo=shop")["weights"]) == 3
    assert get(runner, f"{skillset}/contexts")["items"] == [{"label": "repo=shop", "jobs": 1}]
    assert get(runner, f"{skillset}/stages/draft")["page"]["text"] == "Draft it."
    assert get(runner, f"{skillset}/influences", source="draft", target="edit")[0]["observation"] == seen
    assert get(runner, f"{job}/why")["chosen"]["route"] == ["draft", "edit"]
    assert get(runner, "/find", prefix=seen["job"][:12])["id"] == seen["job"]
    assert [each["id"] for each in get(runner, "/unseen", skillset=name)] == [seen["job"]]
    assert ok(service.clients["admin"], "/verify", skillset=name) == []


def test_a_query_only_reads_and_comes_as_json_or_csv(runner):
    question = {"query": "RETURN $text AS text", "parameters": {"text": "=1+1"}}
    assert ok(runner, "/query", **question) == {"columns": ["text"], "rows": [{"text": "=1+1"}]}
    assert "'=1+1" in post(runner, "/query?format=csv", **question).text
    assert error(post(runner, "/query", query="CREATE (:Token)")) == (422, "InputError")
    assert "best_routes" in [query["name"] for query in get(runner, "/queries")]


def test_a_page_error_names_the_uploaded_file(runner, name):
    pages = {f"{name}/{page}": text.replace("next: edit", "next: edt") for page, text in PAGES.items()}
    answer = post(runner, "/skillsets", pages=pages)
    assert error(answer) == (422, "PageError") and answer.json()["detail"].startswith(f"{name}/draft.md:2:")
    assert all(line.startswith(name) for line in answer.json()["detail"].splitlines())


@pytest.mark.parametrize("path", ["../a.md", "{tmp}/a.md", "a/../b.md", "a\\b/c.md", "a/b\0.md", f"a/{'b' * 300}.md"])
def test_an_uploaded_path_stays_in_its_folder(runner, tmp_path, path):
    assert error(post(runner, "/skillsets", pages={path.format(tmp=tmp_path): "Text"})) == (422, "InputError")
    assert list(tmp_path.iterdir()) == []


def test_an_uploaded_page_reads_no_file_of_the_servers(runner, tmp_path, name):
    (schema := tmp_path / "schema.json").write_text(json.dumps({"type": "object"}))
    pages = PAGES | {"edit.md": f"---\noutput: {{$ref: '{schema.as_uri()}'}}\n---\nEdit it."}
    answer = post(runner, "/skillsets", pages={f"{name}/{page}": text for page, text in pages.items()})
    assert "points to nothing" in answer.json()["detail"]
