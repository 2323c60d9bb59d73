import bpos_graph as bpos
from tests.runner.repos import run_git, write
from tests.shop import CRITERIA, RIGHT
from tests.wire import Ask, said


def plus(*more):
    return {**RIGHT, "edits": [*RIGHT["edits"], *more]}


def test_blocked_commands_and_edits_go_back_to_the_agent_and_governance_waits_for_a_person(run, model):
    secret, rules = {"path": "id_rsa", "content": "x"}, {"path": "AGENTS.md", "content": "x"}
    result = run({"implement": [Ask("run", {"command": "git reset --hard"}), plus(secret), plus(rules)]})
    assert "Blocked by the policy: A hard reset" in said(model.requests[1], -1)
    assert "id_rsa is named like a secret" in said(model.requests[2], -1)
    assert "id_rsa" not in result.diff
    assert (result.summary.gate, result.summary.commit) == ("person", None)
    assert result.summary.gate_reason == "it changes what only a person may: AGENTS.md"


def test_work_in_a_callers_own_copy_cannot_loosen_its_rules(memory, shop, name, model):
    write(shop, {"bpos-policy.toml": 'governance = ["double.py"]'})
    run_git(shop, "add", ".")
    run_git(shop, "commit", "-m", "Add a policy")
    write(shop, {"bpos-policy.toml": "", "double.py": "def double(n):\n    return 2 * n\n", "id_rsa": "x"})
    memory.sync(shop / "pages")
    job = memory.start(name, "Make double() double", criteria=CRITERIA)
    judgement = bpos.judge(job, shop)
    assert "id_rsa" in judgement.forbidden
    assert bpos.gate(job, judgement) == (False, "it changes what only a person may: bpos-policy.toml, double.py")
