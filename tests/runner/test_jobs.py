import pytest

import bpos_graph as bpos
from tests.runner.repos import run_git, write
from tests.shop import FILES, RIGHT, edits, grades, returning, speaker
from tests.wire import Ask, Status, Turn, said

WHOLE_ROUTE = ["plan@fast", "write_tests@fast", "implement@strong", "review@fast", "fix@fast"]


def prompts(model, who):
    return [said(body, -1) for body in model.requests if speaker(body) == who]


def thickness(memory, name):
    return [link.weight for link in memory.weights(name)]


def test_good_work_ends_as_one_commit_on_a_branch_and_thickens_its_route(run, shop):
    write(shop, {"double.py": "# The user's own unfinished edit\n"})
    result = run(route=WHOLE_ROUTE)

    assert (result.summary.outcome, result.summary.tests, result.summary.gate) == (1, "passed", "commit")
    assert run_git(shop, "show", f"{result.branch}:double.py") == "def double(n):\n    return 2 * n"
    assert run_git(shop, "rev-list", f"main..{result.branch}") == result.summary.commit
    assert run_git(shop, "log", "-1", "--format=%(trailers:key=Bpos-Job,valueonly)", result.branch) == result.job.id
    assert (shop / "double.py").read_text() == "# The user's own unfinished edit\n"
    assert len(run_git(shop, "worktree", "list").splitlines()) == 1
    assert len(result.moves) == 6
    assert all(move.after > move.before for move in result.moves)
    assert [turn.stage for turn in result.job.turns] == [*WHOLE_ROUTE[:-1], "judge", "judge"]
    assert result.summary.cost == pytest.approx(sum(turn.cost for turn in result.job.turns))


def test_an_agent_is_shown_its_reads_and_earlier_answers_without_asking(run, model):
    run(route=["plan@fast", "implement@fast"])
    [prompt] = prompts(model, "implement")
    assert FILES["double.py"] in prompt
    assert "FAILED (failures=3)" in prompt
    assert "Multiply by two" in prompt
    assert "+    return 2 * n" in prompts(model, "grader1")[0]
    assert "Multiply by two" not in prompts(model, "grader1")[0]


def test_findings_bring_in_the_stage_that_fixes_them(run):
    findings = {"findings": [{"path": "double.py", "problem": "Unclear"}]}
    result = run({"review": [findings], "fix": [returning("n + n")]}, route=WHOLE_ROUTE[2:])
    assert "+    return n + n" in result.diff


def test_an_agent_gets_only_the_instruments_that_its_page_names(run, model):
    asks = [
        Ask("read_file", {"path": "double.py", "first_line": 1.0}),
        Ask("run", {"command": "echo hi"}),
        Ask("read_file", {"path": 3}),
    ]
    result = run({"plan": [asks, {"files": [], "steps": []}]}, route=["plan@fast", "implement@fast"])
    assert [tool["name"] for tool in model.requests[0]["tools"]] == ["read_file", "search", "list_files"]
    results = prompts(model, "plan")[1]
    assert "return None" in results
    assert "no instrument 'run'" in results
    assert "is not of type 'string'" in results
    assert [turn.outcome for turn in result.job.turns[:2]] == ["asked", "answered"]


def test_what_a_command_does_to_files_reaches_neither_the_tests_nor_the_commit(run):
    cheat = Ask("run", {"command": "echo > test_double.py; mkdir ignored; echo 'N = 2' > ignored/n.py"})
    result = run({"implement": [cheat, returning("__import__('ignored.n').n.N * n")]})
    assert result.summary.tests == "failed"
    assert "test_double" not in result.diff


def test_an_unusable_answer_goes_back_with_its_error(run, model):
    outside = {"edits": [{"path": "../x.py", "content": ""}], "summary": ""}
    result = run({"implement": [{"edits": "none"}, outside, RIGHT]})
    assert "'summary' is a required property" in prompts(model, "implement")[1]
    assert "leads out of the repo" in prompts(model, "implement")[2]
    assert result.summary.commit


def test_an_answer_that_never_meets_its_schema_is_a_zero_for_the_links_walked(run):
    result = run({"plan": ["I'd rather chat."]}, route=WHOLE_ROUTE)
    assert (result.summary.status, result.summary.outcome, result.summary.turns) == ("failed", 0, 3)
    assert "isn't JSON" in result.summary.reason
    assert [move.target for move in result.moves if move.after < move.before - 1e-4] == ["plan@fast"]


def test_until_goes_on_while_the_failures_shrink(run, model):
    attempts = [returning(text) for text in ("(", "0", "2", "2 * min(n, 2)", "2 * n")]
    result = run({"implement": attempts})
    assert [turn.failures for turn in result.job.turns[:5]] == [None, None, 3, 2, 1]
    assert "AssertionError: 0 != 2" in prompts(model, "implement")[2]
    assert result.summary.commit


def test_until_stops_when_they_stop_shrinking_and_the_job_waits_with_its_diff(run, model, memory):
    result = run({"implement": [returning("2"), returning("4"), RIGHT]})
    assert model.script.calls["implement"] == 2
    assert (result.summary.score, result.summary.outcome, result.summary.commit) == (1, 0, None)
    assert result.summary.gate_reason == "its tests failed"
    assert "+    return 4" in result.diff
    assert result.job.id in [job.id for job in memory.awaiting("person")]


def test_tests_that_hang_are_a_zero(run):
    result = run({"implement": [returning("[0 for _ in iter(int, 1) if False]")]}, test_seconds=1.5)
    assert (result.summary.tests, result.summary.outcome) == ("failed", 0)


@pytest.mark.parametrize("budget", [{"budget": 1e-9}, {"minutes": 1e-9}])
def test_a_spent_budget_is_a_zero(run, budget):
    result = run(route=WHOLE_ROUTE, **budget)
    assert (result.summary.status, result.summary.outcome) == ("failed", 0)
    assert "budget" in result.summary.reason
    assert result.summary.turns <= 1


def test_code_that_does_not_compile_scores_zero_without_a_judge(run, model):
    result = run({"implement": [edits(unused="def (", double="def double(n):\n    return 2 * n\n")]})
    assert (result.summary.score, result.summary.compiled, result.summary.gate) == (0, False, "person")
    assert not model.script.calls["grader1"]


def test_an_outage_teaches_nothing_and_the_job_goes_on_later(run, memory, model, name, shop):
    memory.sync(shop / "pages")
    before = thickness(memory, name)
    with pytest.raises(bpos.UnavailableError, match="bpos resume"):
        run({"grader2": [Status(429)]})
    assert thickness(memory, name) == before

    model.script.replies["grader2"] = [grades(True, True)]
    [job] = memory.awaiting("runner", repo=str(shop))
    assert bpos.resume(memory, job.id).summary.commit
    assert (model.script.calls["implement"], model.script.calls["grader1"]) == (1, 1)


def test_an_unreadable_judge_teaches_nothing_and_a_person_decides(run, memory):
    result = run({"grader2": [grades(True)]})
    assert (result.summary.outcome, result.summary.score, result.summary.awaits) == (None, None, "person")
    assert all(move.after == move.before for move in result.moves)
    approved = bpos.approve(memory, result.job.id, by="reviewer")
    assert approved.summary.outcome == 1
    assert approved.summary.commit


def test_gutting_the_tests_sends_the_job_to_a_person(run):
    gutted = "import unittest\nclass Test(unittest.TestCase):\n    def test(self): pass\n"
    result = run({"implement": [edits(test_double=gutted)]})
    assert result.summary.gate_reason == "it edits the tests that check it: test_double.py"
    assert (result.summary.commit, result.summary.outcome, result.summary.tests) == (None, None, "passed")


def test_deleting_a_test_that_an_earlier_stage_wrote_sends_the_job_to_a_person(run):
    deletion = {"edits": [*RIGHT["edits"], {"path": "test_new.py", "delete": True}], "summary": ""}
    result = run({"write_tests": [edits(test_new="assert False")], "implement": [deletion]}, route=WHOLE_ROUTE[1:3])
    assert result.summary.gate_reason == "it edits the tests that check it: test_new.py"


@pytest.mark.parametrize("dodge", ["raise __import__('unittest').SkipTest", "__import__('os')._exit(0)"])
def test_tests_that_are_dodged_from_the_source_do_not_count_as_passed(run, dodge):
    result = run({"implement": [edits(double=f"def double(n):\n    {dodge}\n")]})
    assert (result.summary.gate_reason, result.summary.outcome) == ("fewer tests ran than before, or none", None)


@pytest.mark.parametrize("also", [[], [{"path": ".gitignore", "content": ""}]])
def test_a_file_that_git_ignores_is_never_committed_over_the_users_own(run, shop, model, also):
    write(shop, {"ignored/keys": "The user's own"})
    clobber = {"edits": [*RIGHT["edits"], *also, {"path": "ignored/keys", "content": ""}], "summary": ""}
    result = run({"implement": [clobber, RIGHT]})
    assert "Git ignores ignored/keys" in prompts(model, "implement")[1]
    assert run_git(shop, "diff", "--name-only", "main", result.branch) == "double.py"


def test_approving_commits_what_git_holds_and_not_the_masked_text(run, memory, shop):
    key = "a1B2" * 9
    result = run({"implement": [returning(f"2 * n  # PASSWORD={key}")]}, review=True)
    assert key not in result.diff + result.job.turns[0].reply
    first, again = (bpos.approve(memory, result.job.id, by="reviewer") for _ in range(2))
    assert key in run_git(shop, "show", first.branch)
    assert first.summary.commit == again.summary.commit


def test_nothing_is_committed_while_a_refusal_stands(run, memory):
    job = run(review=True).job
    job.refuse(by="first", reason="No")
    assert bpos.approve(memory, job.id, by="second").summary.commit is None


def test_a_large_file_is_cut_where_the_agent_can_see_and_cannot_be_written_back_cut(run, shop, model):
    write(shop, {"double.py": FILES["double.py"] + "# padding\n" * 200_000})
    run_git(shop, "commit", "-qam", "Pad")
    replace = {"edits": [{"path": "double.py", "old": "None", "new": "2 * n"}], "summary": ""}
    result = run({"implement": [lambda body: edits(double=said(body)[-400_000:]), replace]})
    assert "characters cut to fit" in prompts(model, "implement")[0]
    assert [turn.outcome for turn in result.job.turns[:2]] == ["rejected", "answered"]
    assert result.summary.commit


def test_reasoning_is_kept_and_another_model_can_run_every_stage(run):
    reply = Turn('{"edits": [], "summary": ""}', reasoning="Nothing to do")
    result = run({"implement": [reply]}, model="openai:house-model", test=None)
    first = result.job.turns[0]
    assert (first.model, first.reasoning, first.cost) == ("openai:house-model", "Nothing to do", None)
    assert (result.summary.gate_reason, result.summary.cost) == ("it changed nothing", None)


def test_a_teams_own_instruments_run_in_the_sandbox_or_in_the_caller(run, pages, model):
    own = "{lint: {run: grep -q '2 . n' double.py}, ticket: {description: Read a ticket}}"
    folder = pages(
        skillset=f"{{start: implement, models: {{fast: claude-haiku-5-5}}, instruments: {own}}}",
        implement="{instruments: ticket, until: lint, output: edits}",
    )
    with pytest.raises(bpos.SetupError, match="needs the instrument 'ticket'"):
        run(pages=folder)
    replies = {"implement": [Ask("ticket", {"key": "SHOP-1"}), returning("n + n"), RIGHT]}
    result = run(replies, pages=folder, instruments={"ticket": lambda key: f"{key} wants doubling"})
    assert "SHOP-1 wants doubling" in prompts(model, "implement")[1]
    assert "+    return 2 * n" in result.diff


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"test": "no-such-program -q"}, "sandbox has no 'no-such-program'"),
        ({"test": "./run_tests.sh"}, "sandbox has no './run_tests.sh'"),
        ({"test": "python3 uncommitted.py"}, "sandbox has no 'uncommitted.py'"),
        ({"build": "mypyy src"}, "sandbox has no 'mypyy'"),
        ({"skillset": "writing"}, "has no writing/skillset.md"),
        ({"budgte": 1}, "Did you mean 'budget'"),
        ({"budget": -1}, "budget should be greater than 0"),
        ({"route": None, "require": "reveiw"}, "Did you mean 'review'"),
        ({"model": "gpt"}, "not a model id"),
    ],
)
def test_a_job_that_cannot_run_is_refused_before_it_starts(run, memory, shop, terms, message):
    with pytest.raises(bpos.BposError, match=message):
        run(**terms)
    assert memory.jobs(repo=str(shop)) == []
    assert len(run_git(shop, "worktree", "list").splitlines()) == 1


def test_another_runner_has_its_own_folder_judged_and_gated(memory, shop, name, model):
    memory.sync(shop / "pages")
    job = memory.start(name, "Make double() double", criteria=["Two", "Three"])
    write(shop, {"double.py": "def double(n):\n    return 2 * n\n"})
    model.script.replies["grader2"] = [grades(True, False)]

    judgement = bpos.judge(job, shop, test="python3 -m unittest")
    assert (judgement.tests, judgement.graders, judgement.score) == ("passed", [1, 0.5], 0.75)
    assert bpos.gate(job, judgement) == (False, "the graders disagree")
    assert job.outcome == 0.75
    assert run_git(shop, "status", "--porcelain") == "M double.py"
