import json

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bpos_graph import InputError
from bpos_graph.bridges import logs
from bpos_graph.bridges.runs import import_runs
from bpos_graph.cli import main
from bpos_graph.memory.bulk import Written, refuse
from bpos_graph.paths import SHIPPED
from tests.memory.fork import FORK

TAU = SHIPPED.parent / "shared" / "data" / "tau-bench"


def write(path, values, end="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, values)) + end)
    return path


def chat(*texts):
    return [{"role": ["user", "assistant"][n % 2], "content": text} for n, text in enumerate(texts)]


def user(session, content, **more):
    return {"type": "user", "sessionId": session, "message": {"role": "user", "content": content}, **more}


def reply(session, id, block, written=10, **more):
    message = {"id": id, "model": "claude-haiku-4-5", "content": [block]}
    message["usage"] = {"input_tokens": 5, "cache_read_input_tokens": 100, "output_tokens": written}
    return {"type": "assistant", "sessionId": session, "message": message, **more}


def text(words):
    return {"type": "text", "text": words}


def call(session, id, tool, **result):
    use = {"type": "tool_use", "id": id, "name": f"mcp__mine__{tool}", "input": {}}
    back = {"type": "tool_result", "tool_use_id": id, "content": [text(json.dumps(result))]}
    return [reply(session, id, use), user(session, [back])]


@pytest.mark.skipif(not TAU.exists(), reason="needs tau-bench")
def test_tau_bench_gives_its_jobs_turns_and_successes(memory, name, pages):
    memory.sync(pages(skillset="start: a", a=""))
    runs = [json.loads(line) | {"id": name} for line in (TAU / "airline.jsonl").read_text().splitlines()]
    file = write(pages(skillset="start: a", a="") / "tau.jsonl", runs)
    assert import_runs(memory, file, skillset=name, route=["a"], report=refuse) == Written(100, 1163, 100)
    assert sum(job.outcome for job in memory.jobs(name, limit=200)) == 49
    assert import_runs(memory, file, skillset=name, route=["a"], report=refuse) == Written()
    assert memory.verify(name) == []


def test_twins_are_two_a_bad_line_is_named_and_a_grown_copy_adds_only_what_is_new(connected, memory, name, tmp_path):
    run = {"id": name, "system": "Be kind", "messages": chat("Hi", "Hello", "Bye")}
    file = write(tmp_path / "a.jsonl", [run, 7, run], end='\n{"messages": [')
    result = CliRunner().invoke(main, ["import", "runs", str(file)])
    assert (result.exit_code, "a.jsonl:2:" in result.stderr, "a.jsonl:4:" in result.stderr) == (1, True, True)
    jobs = memory.jobs("imported", tag=f"id={name}")
    assert [(job.status, job.awaits, job.turns) for job in jobs] == [("finished", None, 1)] * 2
    assert memory.job(jobs[0].id).turns[0].prompt == "[system]\nBe kind\n\n[user]\nHi\n\n[after the reply]\nBye"
    grown = write(tmp_path / "b.jsonl", [run, run | {"reward": 1}, run])
    assert import_runs(memory, grown, report=refuse) == Written(1, 1, 1)


def test_a_bad_turn_in_a_log_of_messages_is_named(memory, name, tmp_path):
    said, problems = chat(name, "Hello", "More", "Bye"), []
    said[-1]["cost"] = -1
    assert import_runs(memory, write(tmp_path / "a.jsonl", said), report=problems.append) == Written()
    assert "was left out, for its turn 2: cost should be" in problems[0]


def test_a_run_with_a_file_to_itself_may_grow_and_one_that_parts_from_it_is_another(memory, name, tmp_path):
    def imported(*texts):
        return import_runs(memory, write(tmp_path / "run.json", [{"messages": chat(name, *texts)}]), report=refuse)

    assert imported("One", "More") == Written(1, 1)
    assert imported("One", "More", "Two") == Written(0, 1, 0, 1)
    assert imported("One", "More") == Written()
    assert imported("One", "More", "Other") == Written(1, 2)


def test_a_transcript_counts_each_messages_last_usage_however_often_it_is_read(memory, name, tmp_path):
    lines = [
        {"type": "unheard-of"},
        user(name, "Caveat", isMeta=True),
        user(name, "Fix it"),
        reply(name, "m1", {"type": "thinking", "thinking": "Hm"}, 1),
        reply(name, "m1", text("Looking"), 40),
        {"type": "attachment", "sessionId": name, "attachment": {"type": "queued_command", "prompt": "And docs"}},
        user(name, "So far" * 500, isCompactSummary=True),
        reply(name, "m2", text("Done")),
        reply(name, "m3", text("Really")),
    ]
    for upto in (4, 5, 7, 9, 4):
        import_runs(memory, write(tmp_path / "s.jsonl", lines[:upto]), report=refuse)
    write(tmp_path / "s/subagents/agent-1.jsonl", [reply(name, "m4", text("Aside"), isSidechain=True)])
    assert import_runs(memory, tmp_path, report=refuse) == Written(0, 1)
    [job] = memory.jobs("imported", tag=f"session_id={name}")
    turns = memory.job(job.id).turns
    assert (job.objective, job.turns, job.cost) == ("Fix it", 4, pytest.approx(sum(turn.cost for turn in turns)))
    assert [(turn.position, turn.total_tokens) for turn in turns] == [(1, 145), (2, 115), (3, 115), (4, 115)]
    assert ["And docs" in (turn.prompt or "") for turn in turns] == [False, True, False, False]


def test_a_transcript_joins_its_jobs_over_mcp_and_their_usage_counts_once(memory, name, pages, tmp_path):
    memory.sync(pages(**FORK))
    jobs = [memory.start(name, "Go", route=["plan", "write"], tags={"via": "mcp"}, may_skip=True) for _ in "ab"]
    jobs[0].record(jobs[0].agent(1), "Planned", input_tokens=999, output_tokens=9, cost=5)
    lines = []
    for n, job in enumerate(jobs):
        lines += [user(name, "Do it"), *call(name, f"s{n}", "start_job", job=job.id, position=1)]
        lines += call(name, f"n{n}", "next_stage", job=job.id, position=2)
        lines += [*call(name, f"r{n}", "report_result", job=job.id), reply(name, f"d{n}", text("Done"))]
        lines += [user(name, "Chat"), reply(name, f"c{n}", text("Sure"))]
    file = write(tmp_path / "s.jsonl", lines)
    assert import_runs(memory, file, report=refuse) == Written(1, 10)
    assert import_runs(memory, file, report=refuse) == Written()
    assert [turn.step for turn in jobs[1].turns if turn.outcome == "asked"] == [1, 1, 2, 2]
    assert [sum(turn.total_tokens for turn in job.turns) for job in jobs] == [460, 460]
    assert jobs[0].summary.cost == jobs[1].summary.cost > 0


KEYS = "messages role content type message sessionId usage id text tool_calls reward at stage tags model context"
JSON = st.recursive(
    st.sampled_from([None, 1, -1.5, True, "", "user", "assistant", "tool_result", "tool_use", "\ud83d"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
    max_leaves=8,
)
FIELDS = st.dictionaries(st.sampled_from(KEYS.split()), JSON, max_size=2)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(run=FIELDS, message=FIELDS, value=JSON)
def test_any_json_is_imported_or_reported_by_its_place(memory, tmp_path, run, message, value):
    said, problems = {"role": "assistant", "content": "Hi"} | message, []
    line = {"type": "assistant", "sessionId": "fuzz", "message": said} | run
    import_runs(memory, write(tmp_path / "f.jsonl", [{"messages": [said]} | run, line, value]), report=problems.append)
    assert all(problem.startswith(str(tmp_path)) for problem in problems)


def test_an_array_is_read_an_item_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "CHUNK", 7)
    (tmp_path / "a.json").write_text('[\n{"a": "one long string"},\n[{"b": 2}]\n]')
    assert list(logs.values(tmp_path / "a.json", None)) == [(2, {"a": "one long string"}), (3, [{"b": 2}])]


def test_the_skillset_of_imported_runs_keeps_its_name(memory, pages, tmp_path):
    folder = pages(skillset="start: a", a="").rename(tmp_path / "imported")
    with pytest.raises(InputError, match="kept for imported runs"):
        memory.sync(folder)


def test_a_run_with_a_type_is_no_line_of_a_transcript(memory, name, tmp_path):
    said = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    (log := tmp_path / "typed.jsonl").write_text(json.dumps({"id": name, "type": "episode", "traj": said}))
    assert import_runs(memory, log).turns == 1


def test_a_command_that_claude_code_ran_itself_is_not_the_objective(memory, name, tmp_path):
    said = ["<command-name>/clear</command-name>", "<local-command-stdout></local-command-stdout>", "Fix it"]
    lines = [{"type": "user", "sessionId": name, "message": {"content": text}} for text in said]
    lines.append({"type": "assistant", "sessionId": name, "message": {"id": "m", "content": "Done"}})
    (log := tmp_path / "cleared.jsonl").write_text("\n".join(map(json.dumps, lines)))
    import_runs(memory, log, report=refuse)
    [job] = memory.jobs("imported", tag=f"session_id={name}")
    assert job.objective == "Fix it"
    assert "/clear" in memory.job(job.id).turns[0].prompt
