"""A pytest plugin with the fixtures for running whole jobs."""

import pytest

import bpos_graph as bpos
from tests.shop import CRITERIA, TEST, Script, make_shop
from tests.wire import ScriptedModel


@pytest.fixture
def shop(tmp_path, name):
    return make_shop(tmp_path / "shop", name)


@pytest.fixture
def model(monkeypatch):
    with ScriptedModel(Script()) as model:
        for variable, value in model.env.items():
            monkeypatch.setenv(variable, value)
        yield model


@pytest.fixture
def run(memory, shop, name, model):
    """Runs a job on the shop. `replies` replaces what the model says on some pages."""

    def run(replies=(), **terms):
        model.script.replies.update(replies)
        usual = {"criteria": CRITERIA, "test": TEST, "skillset": name, "route": ["implement@fast"]}
        return bpos.run(memory, "Make double() double", repo=shop, **usual | terms)

    return run
