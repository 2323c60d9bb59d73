"""End a job on what the server can see for itself."""

from contextlib import suppress
from dataclasses import replace

from bpos_graph.bridges.mcp.checkout import Checkout
from bpos_graph.bridges.mcp.stages import Answers, upcoming
from bpos_graph.errors import InputError, SetupError, UnavailableError
from bpos_graph.memory.job import Job
from bpos_graph.policy.rules import Policy
from bpos_graph.policy.tests import touched_tests
from bpos_graph.procedure.skillset import Skillset
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.failures import count_run
from bpos_graph.runner.gate import gate, reason_to_hold
from bpos_graph.runner.git import change_since, fork_point
from bpos_graph.runner.instruments import Instruments
from bpos_graph.runner.jobs import reviews
from bpos_graph.runner.judge import Judgement, breach, build, judge_with
from bpos_graph.runner.models import full_id, open_model
from bpos_graph.runner.readiness import check_commands
from bpos_graph.runner.sandbox import Ran, open_sandbox
from bpos_graph.runner.workspace import Workspace


def describe(checkout: Checkout | None, skillset: Skillset, since: str) -> str:
    """What will decide a job's outcome. Raises now for what would stop that later."""
    if checkout is None:
        return "CI or a person: this server can't see your files. Give report_result the commit, if you make one."
    checkout.policy()
    if reviews(skillset):
        fork_point(checkout.root, since, checkout.head)
    if test := checkout.settings().test:
        return f"`{test}`, run with no network on a clean copy of your files, and the judge if it has a model."
    return "The judge if it has a model, else CI or a person: no committed bpos.toml names a `test`."


def give_up(job: Job, answers: Answers, reason: str) -> None:
    """It is a failure, since an agent that could abandon jobs would keep only its good ones."""
    if position := upcoming(job, answers):
        # A job fails at the last stage that it has handed out.
        next((agent for agent in job.agents if agent.position >= position), None)
    job.fail(f"the agent gave up: {reason}")


def settle(job: Job, checkout: Checkout | None, since: str, commit: str | None) -> str | None:
    """Observe the job or hold it, and give the commit that holds its work, if that is known."""
    if checkout is None:
        job.hold("nothing has checked it: the server had no working copy")
        return commit
    settings, policy = checkout.settings(), checkout.policy()
    model = full_id(settings.model)
    contract = Contract.of({"objective": job.objective, "test": settings.test, "image": settings.image, "model": model})
    try:
        with checkout.opened(job.id, with_work=False) as workspace:
            instruments = _instruments(job, workspace, contract, policy)
            check_commands(instruments)
            before = instruments.check("tests")
            # Tests that were weakened before the start are no better for that.
            weakened = touched_tests(checkout.changed_before(job.id), contract.test)
        with checkout.opened(job.id, with_work=True) as workspace:
            instruments = _instruments(job, workspace, contract, policy)
            if reviews(job.procedure):
                fork = fork_point(checkout.root, since, checkout.head)
                instruments.change = change_since(checkout.root, fork, checkout.head)
            _weigh(job, instruments, before, weakened, checkout.doubt(job.at))
            checkout.mark_judged(workspace)
    except SetupError as error:
        with checkout.opened(job.id, with_work=True) as workspace:
            job.hold(f"it couldn't be checked: {error}", diff=workspace.diff())
    except UnavailableError as error:
        raise UnavailableError(f"{error} The job is still open: call report_result again shortly.") from error
    return commit or checkout.head_if_it_holds(workspace)


def _instruments(job: Job, workspace: Workspace, contract: Contract, policy: Policy) -> Instruments:
    sandbox = open_sandbox(workspace.path, workspace.repo, contract.image)
    changes, own = (workspace.diff(), workspace.changed()), job.procedure.instruments
    return Instruments(workspace.path, sandbox, contract, own, lambda: changes, workspace.restore, policy, job.id)


def _weigh(job: Job, instruments: Instruments, before: Ran | None, weakened: list[str], doubt: str | None) -> None:
    found = _test(job, instruments, before, weakened)
    if found.compiled is False or found.tests == "failed":
        gate(job, found)
        return
    if not doubt and (judgement := _judge(job, instruments, before, weakened)):
        gate(job, replace(judgement, forbidden=found.forbidden))
    elif reason := doubt or _why_tests_fall_short(found, before, instruments.check("tests") if found.tests else None):
        job.hold(reason, tests_passed=found.tests == "passed", diff=found.diff, test_output=found.test_output)
    else:
        job.observe(tests="passed", gate="commit", diff=found.diff, test_output=found.test_output)


def _test(job: Job, instruments: Instruments, before: Ran | None, weakened: list[str]) -> Judgement:
    """All of a judgement that needs no model."""
    diff, changed = instruments.changes()
    touched = touched_tests(changed | dict.fromkeys(weakened, "modified"), instruments.contract.test)
    governed, forbidden = instruments.policy.governed(changed), breach(instruments.policy, diff, changed)
    found = Judgement(diff, touched, None, None, None, grades=[], governed=governed, forbidden=forbidden)
    built = build(instruments, [path for path, how in changed.items() if how != "deleted"])
    if built and built.code != 0:
        return replace(found, compiled=False, test_output=built.output)
    only_answers = "answer" in job.procedure.judge.reads and not diff
    if only_answers or not (ran := instruments.check("tests")):
        return found
    fewer = count_run(ran) == 0 or _count(ran) < _count(before)
    return replace(found, tests="passed" if ran.code == 0 else "failed", test_output=ran.output, ran_fewer_tests=fewer)


def _judge(job: Job, instruments: Instruments, before: Ran | None, weakened: list[str]) -> Judgement | None:
    """None where its model can't be opened, or its key is refused."""
    try:
        for stage in job.procedure.stages_of(job.procedure.judge):
            open_model(instruments.contract.model or stage.model or "")
    except (InputError, SetupError):
        return None
    with suppress(SetupError):
        return judge_with(job, instruments, reworked=weakened, tests_before=_count(before))
    return None


def _why_tests_fall_short(found: Judgement, before: Ran | None, after: Ran | None) -> str | None:
    """With no judge, tests stand alone only if they show something that they didn't before."""
    if before is None or after is None:
        return "nothing has checked it: there was no judge, and no test to run"
    if not found.diff:
        return "it changed nothing"
    if found.governed or found.forbidden or found.touched_tests or found.ran_fewer_tests:
        return reason_to_hold(found)
    if before.code == 0 and _count(after) <= _count(before):
        return "there was no judge, and the same tests passed before it started"
    return None


def _count(ran: Ran | None) -> int:
    return (ran and count_run(ran)) or 0
