"""The commands that run jobs."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

import bpos_graph as bpos
from bpos_graph.cli import exits, options, planning, sprints


@click.command()
@click.argument("objective")
@click.option("--criterion", "-c", "criteria", multiple=True, help="What the judge checks; repeatable.")
@click.option("--constraint", "constraints", multiple=True, help="What the work must keep to; repeatable.")
@click.option("--test", "-t", metavar="COMMAND", help="Runs the tests, at the repo's root.")
@click.option("--build", metavar="COMMAND", help="Shows that the code compiles.")
@click.option("--review", is_flag=True, default=None, help="Send the job to a person, whatever its score.")
@click.option("--ticket", help="A reference, for the commit to name.")
@click.option("--since", metavar="COMMIT", help="For reviewing: what HEAD adds to this.  [default: HEAD~1]")
@click.option("--model", metavar="ID", help="Run every stage on this: claude-…, openai:NAME, local:REPO or local.")
@click.option("--skillset", metavar="NAME", help="[default: coding]")
@options.pages
@click.option("--image", help="Run commands in this Docker image, not in bubblewrap.")
@click.option("--budget", type=float, metavar="DOLLARS", help="[default: 5]")
@click.option("--minutes", type=float, help="The job's budget of time.  [default: 60]")
@click.option("--test-seconds", type=float, help="How long one command may run.  [default: 300]")
@options.context
@click.option("--tag", "tags", multiple=True, help="Kept with the job, and never learned from; repeatable.")
@click.option("--require", multiple=True, metavar="NAME", help="A page or model that the route must use.")
@click.option("--avoid", multiple=True, metavar="NAME", help="A page or model that it must not.")
@click.option("--seed", type=int, help="Makes the choice of route repeatable.")
@options.as_json
def run(objective: str, pages: Path | None, as_json: bool, **terms: Any) -> None:
    """Run a job in this git repo.

    OBJECTIVE says what to do, or names a contract's YAML file. The job works in a worktree of its own, and
    ends as a commit on a branch or waits for a person. The exit code is 0 if it was accepted, and 3 if not.
    """
    from bpos_graph.runner.git import repo_root

    is_yaml = objective.lower().endswith((".yaml", ".yml")) and Path(objective[-250:]).is_file()
    is_file = is_yaml or re.fullmatch(r"(?i)\S+\.(ya?ml|json|toml|md|txt)", objective)
    contract = bpos.Contract.read(objective) if is_file else objective
    terms = {name: value for name, value in terms.items() if value != ()}
    repo_root(Path.cwd())
    with bpos.connect() as memory:
        result = watched(partial(bpos.run, memory, contract, pages=pages, **terms), as_json)
    raise SystemExit(0 if result.is_accepted else exits.NEEDS_ATTENTION)


@click.command()
@click.argument("job", required=False)
@sprints.waiting
@options.as_json
def resume(job: str | None, wait: bool | None, as_json: bool) -> None:
    """Go on with what was stopped.

    Without JOB, go on with every unfinished job and sprint of this repo. No recorded turn is paid for again.
    """
    from bpos_graph.cli.terminal import harmless
    from bpos_graph.runner.git import repo_root
    from bpos_graph.sprints import program

    results, errors, resumed = [], 0, []
    with bpos.connect() as memory:
        if job:
            unfinished = [memory.find(job).summary]
        else:
            awaiting = memory.awaiting("runner", repo=str(repo_root(Path.cwd())))
            unfinished = [each for each in awaiting if not program.is_in_a_sprint(memory, each.id)]
        for each in unfinished:
            try:
                work = partial(bpos.resume, memory, each.id)
                results.append(watched(work, as_json, program.is_in_a_sprint(memory, each.id)))
            except bpos.BposError as error:
                errors += 1
                click.echo(harmless(str(error)), err=True)
        if not job:
            resumed = sprints.watched(partial(program.resume, memory), wait, as_json)
        if not (unfinished or resumed):
            click.echo("No job of this repo is unfinished.", err=as_json)
            if pending := ", ".join(program.pending(memory)):
                onward = "Edit those jobs and run `bpos sprint start`, or add `--sprint NAME` to go on without them."
                click.echo(f"Not begun, since an earlier sprint left jobs out: {pending}. {onward}", err=as_json)
    is_done = all(result.is_accepted for result in results) and all(each.status == "finished" for each in resumed)
    raise SystemExit(exits.FAILED if errors else 0 if is_done else exits.NEEDS_ATTENTION)


@click.command()
@click.argument("job")
@click.option("--reason", help="Why.")
def abandon(job: str, reason: str | None) -> None:
    """Give up an unfinished job. It teaches nothing."""
    with bpos.connect() as memory:
        click.echo(f"Abandoned {memory.find(job).abandon(reason).job}.")


def watched(work: "Callable[..., bpos.Result]", as_json: bool = False, is_in_a_sprint: bool = False) -> "bpos.Result":
    """Show a job as it runs, and how it ended. With JSON on standard output, progress goes to standard error."""
    from bpos_graph.cli import views
    from bpos_graph.cli.live import Live
    from bpos_graph.cli.terminal import console, print_json, text

    screen = console(stderr=as_json)
    live = Live(screen)
    try:
        result = work(watch=live)
    except KeyboardInterrupt:
        screen.print(text(f"Stopped. Go on with `bpos resume {live.job}`." if live.job else "Stopped."))
        raise SystemExit(exits.INTERRUPTED) from None
    except bpos.BposError as error:
        if as_json and live.job:
            print_json({"id": live.job, "status": "running", "error": str(error)})
        raise
    finally:
        live.stop()
    if claimed := planning.claim_of(result):
        planning.deliver(result.job, claimed, as_json)
        return result
    if as_json:
        print_json(views.as_data(result))
        return result
    views.show_result(screen, result)
    if result.branch and is_in_a_sprint:
        screen.print(text("\nIts sprint lands its work. If that is unfinished, go on with `bpos resume`."))
    elif result.branch:
        screen.print(text(f"\nTake it with `git merge {result.branch}`."))
    elif result.summary.status == "failed" and result.diff:
        screen.print(text(f"\nIts unfinished edits were never judged. `bpos show {result.job.id}` keeps them."))
    elif result.summary.awaits == "person":
        screen.print(text(f"\nDecide with `bpos approve {result.job.id}` or `bpos refuse {result.job.id} --reason …`."))
    return result
