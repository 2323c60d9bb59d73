import os
from contextlib import ExitStack

import pytest

from bpos_graph.runner.models import open_model
from tests.wire import ScriptedModel


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def scripted(monkeypatch, model_id):
    """Open `model_id` on a wire that gives these answers in turn, the last for ever. Gives it and its requests."""
    with ExitStack() as stack:

        def start(*answers, model_id=model_id):
            def script(body):
                answer = answers[min(len(wire.requests), len(answers)) - 1]
                return answer(body) if callable(answer) else answer

            wire = stack.enter_context(ScriptedModel(script))
            for name, value in wire.env.items():
                monkeypatch.setenv(name, value)
            return open_model(model_id), wire.requests

        yield start
