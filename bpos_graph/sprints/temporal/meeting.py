"""What a driver and its workers share: the server, the task queue and the workflow."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from temporalio import workflow
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.common import RetryPolicy
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError

from bpos_graph.errors import SetupError, UnavailableError
from bpos_graph.runner.git import git
from bpos_graph.runner.relay import Relay, unique_commit

ACTIVITY = "bpos-work"
RETRIES = RetryPolicy(maximum_interval=timedelta(minutes=1), maximum_attempts=10)


@dataclass(frozen=True)
class Ids:
    """All that Temporal is told of a job. Its order is in the sprint's log."""

    sprint: str
    job: str
    version: str
    """Of the driver's pages."""
    since: str | None
    """The commit that a job which reviews a change counts it from."""


@workflow.defn(name="bpos-job", sandboxed=False)
class JobWorkflow:
    @workflow.run
    async def run(self, ids: Ids, heartbeat_seconds: float) -> None:
        await workflow.execute_activity(
            ACTIVITY,
            ids,
            # Temporal asks for a limit, but a job keeps to its own budget of time.
            start_to_close_timeout=timedelta(days=30),
            heartbeat_timeout=timedelta(seconds=heartbeat_seconds),
            retry_policy=RETRIES,
            cancellation_type=workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
        )


async def connect(address: str) -> Client:
    """The namespace, TLS and key come from Temporal's own variables and profile."""
    try:
        config = ClientConfig.load_client_connect_config()
        config["target_host"] = address
        client = await Client.connect(**config)
        await client.workflow_service.describe_namespace(DescribeNamespaceRequest(namespace=client.namespace))
    except RPCError as error:
        raise SetupError(f"Temporal at {address} refused: {error} Check TEMPORAL_NAMESPACE and the key.") from None
    except (RuntimeError, ValueError) as error:
        raise UnavailableError(
            f"Temporal can't be reached at {address}. Check that, or run `temporal server start-dev`.\n{error}"
        ) from None
    return client


def task_queue(repo: Path, remote: str) -> str:
    """Its name is kept on the remote, whose URL differs between clones and whose first commit forks share."""
    if remote not in git(repo, "remote").splitlines():
        raise SetupError(f"Work travels through a git remote, and {repo} has no {remote!r}. Add it, or pass --remote.")
    nothing = unique_commit(repo, git(repo, "mktree"))
    return f"bpos-{Relay(repo, remote, 'refs/bpos/queue').begin(nothing)[:16]}"
