import os
import subprocess
import sys
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry import trace
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from bpos_graph.memory import spans, tracing
from tests.memory.fork import TODAY


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.is_open.wait(30)
        self.server.bodies.append(body)
        self.send_response(self.server.status if self.path == "/v1/traces" else 404)
        self.send_header("content-length", 0)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def collector(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.bodies, server.status, server.is_open = [], 200, threading.Event()
        server.is_open.set()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "30")
        yield server
        if spans.provider.cache_info().currsize:
            spans.provider().shutdown()
        spans.provider.cache_clear()
        server.shutdown()


def received(collector):
    spans.provider().force_flush()
    batches = [each for body in collector.bodies for each in ExportTraceServiceRequest.FromString(body).resource_spans]
    return [span for batch in batches for scope in batch.scope_spans for span in scope.spans]


def attributes(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


def finish(start):
    job = start("private objective", route=["write"], at=TODAY)
    calls = [{"id": "c1", "function": {"name": "grep", "arguments": "private argument"}}, "odd"]
    usage = {"input_tokens": 5, "cache_read_tokens": 900, "cache_write_tokens": 70, "output_tokens": 20}
    said = {"reply": "private reply \ud83d", "prompt": "private prompt", "reasoning": "private thought"}
    at = TODAY + timedelta(seconds=10)
    job.record(job.agent(1), model="claude-haiku-5-5", tool_calls=calls, seconds=4, at=at, **usage, **said)
    job.observe(0.75, tests="passed", at=TODAY + timedelta(seconds=12))
    return job


def test_a_finished_job_goes_out_once_with_its_times_usage_and_outcome_but_no_text(collector, start):
    before, job = trace.get_tracer_provider(), finish(start)
    job.retract(job.observations[0].id, "ana")
    job.observe(tests="failed")
    job.refuse("ana")
    root, stage, chat, tool = sent = received(collector)
    names = [f"invoke_agent {job.skillset}", "invoke_agent write", "chat claude-haiku-5-5", "execute_tool grep"]
    assert [span.name for span in sent] == names
    assert [span.parent_span_id for span in sent] == [b"", root.span_id, stage.span_id, stage.span_id]
    times = [(span.start_time_unix_nano, span.end_time_unix_nano) for span in (root, chat)]
    assert [[time // 10**9 - TODAY.timestamp() for time in pair] for pair in times] == [[0, 12], [6, 10]]
    assert attributes(root).items() >= {"bpos.outcome": 0.75, "gen_ai.conversation.id": job.id}.items()
    assert attributes(chat).items() >= {"gen_ai.usage.input_tokens": 975, "gen_ai.provider.name": "anthropic"}.items()
    assert attributes(tool)["gen_ai.tool.call.id"] == "c1"
    assert b"private" not in b"".join(collector.bodies) and trace.get_tracer_provider() is before


def test_text_goes_out_when_it_is_asked_for(collector, start, monkeypatch):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "SPAN_ONLY")
    finish(start)
    sent = str([attributes(span) for span in received(collector)])
    assert all(f"private {what}" in sent for what in ("objective", "prompt", "reply", "thought", "argument"))


def test_a_write_returns_while_the_collector_hangs_and_outlives_its_error(collector, start):
    collector.is_open.clear()
    collector.status = 400
    assert start().fail("private reason").value == 0 and not collector.bodies
    collector.is_open.set()
    [root] = received(collector)
    assert root.status.code == root.status.STATUS_CODE_ERROR and b"private" not in collector.bodies[0]


def test_a_protocol_that_isnt_spoken_is_a_warning(collector, start, monkeypatch, caplog):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
    assert finish(start).outcome == 0.75 and "http/protobuf" in caplog.text


@pytest.mark.parametrize("switch", [("OTEL_SDK_DISABLED", "TRUE"), ("OTEL_TRACES_EXPORTER", "none")])
def test_the_standard_switches_turn_spans_off(collector, monkeypatch, switch):
    assert tracing.is_wanted()
    monkeypatch.setenv(*switch)
    assert not tracing.is_wanted()


def test_a_short_process_imports_nothing_until_asked_and_flushes_as_it_exits(collector, connected, start):
    code = """if True:
        import os, sys, bpos_graph
        with bpos_graph.connect() as memory:
            memory.job(sys.argv[1]).observe(1)
            assert "opentelemetry" not in sys.modules
            os.environ.update(OTEL_EXPORTER_OTLP_ENDPOINT=sys.argv[3], OTEL_BSP_SCHEDULE_DELAY="600000")
            memory.job(sys.argv[2]).observe(1)
    """
    env, quiet, traced = dict(os.environ), start(), start()
    command = [sys.executable, "-c", code, quiet.id, traced.id, env.pop("OTEL_EXPORTER_OTLP_ENDPOINT")]
    subprocess.run(command, env=env, check=True)
    assert [attributes(span)["gen_ai.conversation.id"] for span in received(collector)] == [traced.id]
