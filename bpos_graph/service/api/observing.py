"""What CI reports of jobs that have ended."""

from bpos_graph.bridges.outcomes import Change, apply
from bpos_graph.bridges.reports import Report
from bpos_graph.errors import ConflictError
from bpos_graph.memory.job import Job
from bpos_graph.runner.jobs import is_ours
from bpos_graph.service import wire
from bpos_graph.service.access import Runner, TheMemory

api = wire.router("observing")


@api.post("/outcomes")
def report_outcomes(caller: Runner, memory: TheMemory, report: Report) -> list[Change]:
    """Record a late result or a branch's reverts, as `bpos observe` does."""

    def allow(job: Job) -> None:
        # Once its commit is made, nothing that is said of such a job reaches the machine that ran it.
        if caller.role == "runner" and is_ours(job.runner) and not job.summary.commit:
            raise ConflictError(f"Job {job.id} belongs to `bpos run` and has no commit. Report on it once it has.")

    return apply(memory, report, caller.name, allow)
