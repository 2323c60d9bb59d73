"""A finished job as OpenTelemetry GenAI spans: the job, its stages, their turns and the turns' tool calls."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache
from itertools import groupby
from typing import Any

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanKind, StatusCode, set_span_in_context

from bpos_graph.errors import SetupError
from bpos_graph.graph.values import storable
from bpos_graph.memory.arguments import micros
from bpos_graph.memory.job import Job
from bpos_graph.memory.records import Turn
from bpos_graph.memory.tracing import exporter_setting, setting

PATIENCE = 2.0
"""Seconds for one export. A command waits for its last one before it exits."""
DELAY_MS = 200
"""Between exports. A process that ends by a signal loses what is still waiting."""


@cache
def provider() -> TracerProvider:
    """Our own, so that the application's global one stays as it is. It flushes when the process exits."""
    if exporter_setting("PROTOCOL") not in ("", "http/protobuf"):
        raise SetupError("They go by http/protobuf. Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL and _ENDPOINT for that.")
    exporter = OTLPSpanExporter(timeout=None if exporter_setting("TIMEOUT") else PATIENCE)
    delay = None if setting("BSP_SCHEDULE_DELAY") else DELAY_MS
    resource = Resource.create({"service.name": "bpos-graph"}).merge(OTELResourceDetector().detect())
    made = TracerProvider(resource=resource)
    made.add_span_processor(BatchSpanProcessor(exporter, schedule_delay_millis=delay))
    return made


def send(job: Job, ended: datetime) -> None:
    summary, turns = job.summary, job.turns
    facts = ("skillset", "route", "context", "status", "outcome", "score", "tests", "compiled", "gate", "cost")
    attributes = {f"bpos.{name}": getattr(summary, name) for name in facts} | {
        "gen_ai.agent.name": job.skillset,
        "bpos.predicted_outcome": job.prediction.outcome,
        "error.type": "failed" if summary.status == "failed" else None,
        **_content({"gen_ai.input.messages": _message("user", text=job.objective), "bpos.reason": summary.reason}),
    }
    times = [job.at, ended, *_times(turns)]
    root = _span(job, Context(), "invoke_agent", job.skillset, times, attributes)
    for (step, stage), group in groupby(turns, lambda turn: (turn.step, turn.stage)):
        said = list(group)
        parent = _span(job, root, "invoke_agent", stage, _times(said), {"gen_ai.agent.name": stage, "bpos.step": step})
        for turn in said:
            if turn.role not in ("system", "user", "tool"):
                _turn(job, parent, turn)


def _turn(job: Job, parent: Context, turn: Turn) -> None:
    maker, model = _provider_and_model(turn.model)
    read = [turn.input_tokens, turn.cache_read_tokens, turn.cache_write_tokens]
    messages = {
        "gen_ai.input.messages": _message("user", text=turn.prompt),
        "gen_ai.output.messages": _message("assistant", reasoning=turn.reasoning, text=turn.reply),
    }
    attributes = _content(messages) | {
        "gen_ai.provider.name": maker,
        "gen_ai.request.model": model,
        "gen_ai.usage.input_tokens": None if turn.input_tokens is None else sum(count or 0 for count in read),
        "gen_ai.usage.output_tokens": turn.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": turn.cache_read_tokens,
        "gen_ai.usage.cache_creation.input_tokens": turn.cache_write_tokens,
        "bpos.turn.outcome": turn.outcome,
        "bpos.turn.cost": turn.cost,
    }
    _span(job, parent, "chat", model, _times([turn]), attributes)
    for call in turn.tool_calls if isinstance(turn.tool_calls, list) else [turn.tool_calls]:
        if isinstance(call, dict):
            asked = call["function"] if isinstance(call.get("function"), dict) else call
            if isinstance(name := asked.get("name"), str):
                given = asked.get("input", asked.get("arguments"))
                tool = {"gen_ai.tool.name": name, "gen_ai.tool.call.id": call.get("id") and str(call["id"])}
                tool |= _content({"gen_ai.tool.call.arguments": given if isinstance(given, str) else json.dumps(given)})
                _span(job, parent, "execute_tool", name, [turn.at], tool)


def _span(
    job: Job, parent: Context, operation: str, name: str | None, times: list[datetime], attributes: Mapping[str, Any]
) -> Context:
    """Send a span that covers these times, and give the context for its children."""
    attributes = {"gen_ai.operation.name": operation, "gen_ai.conversation.id": job.id, **attributes}
    tracer = provider().get_tracer("bpos_graph")
    span = tracer.start_span(
        storable(f"{operation} {name}" if name else operation),
        parent,
        SpanKind.CLIENT if operation == "chat" else SpanKind.INTERNAL,
        {key: storable(value) for key, value in attributes.items() if value is not None},
        start_time=_nanoseconds(min(times)),
    )
    if attributes.get("error.type"):
        span.set_status(StatusCode.ERROR)
    span.end(_nanoseconds(max(times)))
    return set_span_in_context(span, parent)


def _times(turns: list[Turn]) -> list[datetime]:
    """A turn is dated by its end."""
    return [time for turn in turns for time in (turn.at - timedelta(seconds=turn.seconds or 0), turn.at)]


def _nanoseconds(at: datetime) -> int:
    # One time before 1970 would make the exporter drop its whole batch.
    return max(micros(at), 0) * 1000


def _provider_and_model(model: str | None) -> tuple[str | None, str | None]:
    maker, _, name = (model or "").partition(":")
    if name and maker in ("anthropic", "openai", "local"):
        return maker, name
    return "anthropic" if maker.startswith("claude-") else "openai" if maker.startswith("gpt-") else None, model


def _content(attributes: dict[str, Any]) -> dict[str, Any]:
    is_wanted = setting("INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT") in ("true", "span_only", "span_and_event")
    return attributes if is_wanted else {}


def _message(role: str, **texts: str | None) -> str | None:
    parts = [{"type": kind, "content": text} for kind, text in texts.items() if text]
    return json.dumps([{"role": role, "parts": parts}], ensure_ascii=False) if parts else None
