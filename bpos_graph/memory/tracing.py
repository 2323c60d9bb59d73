"""Whether the standard variables ask for spans. OpenTelemetry is imported only if they do."""

import logging
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datetime import datetime

    from bpos_graph.memory.job import Job


def setting(name: str) -> str:
    return os.environ.get(f"OTEL_{name}", "").strip().lower()


def exporter_setting(name: str) -> str:
    return setting(f"EXPORTER_OTLP_TRACES_{name}") or setting(f"EXPORTER_OTLP_{name}")


def is_wanted() -> bool:
    exporters = setting("TRACES_EXPORTER") or ("otlp" if exporter_setting("ENDPOINT") else "")
    return "otlp" in map(str.strip, exporters.split(",")) and setting("SDK_DISABLED") != "true"


def trace(job: "Job", ended: "datetime") -> None:
    """The job's ending is already stored, so nothing that goes wrong here may reach its writer."""
    if not is_wanted():
        return
    try:
        from bpos_graph.memory.spans import send

        send(job, ended)
    except Exception as error:
        logging.getLogger("bpos_graph").warning("Job %s is stored, but its spans weren't sent: %s", job.id, error)
