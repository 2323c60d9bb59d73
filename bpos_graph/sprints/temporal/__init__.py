"""Run a sprint's jobs on other machines, as Temporal's activities."""

from importlib.util import find_spec

from bpos_graph.errors import SetupError

if not find_spec("temporalio"):
    raise SetupError("Workers need the `temporal` extra. Install it beside bpos: pip install 'temporalio>=1.38'")

from bpos_graph.sprints.temporal.sending import elsewhere
from bpos_graph.sprints.temporal.working import serve

__all__ = ["elsewhere", "serve"]
