import subprocess
import sys

import pytest

from bpos_graph.errors import InputError, SetupError
from bpos_graph.runner.models import DEFAULT_LOCAL, open_model


def test_importing_the_package_loads_no_sdk():
    code = "import sys, bpos_graph.runner.models; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"anthropic", "openai", "mistralrs", "huggingface_hub"} & set(loaded)


@pytest.mark.parametrize("model_id", ["gpt-5", "", "openai:", "local:", "Claude-haiku-5-5"])
def test_an_unknown_kind_of_id_is_refused_with_the_known_kinds(model_id):
    with pytest.raises(InputError, match="openai:NAME"):
        open_model(model_id)


@pytest.mark.parametrize("blank", [False, True])
@pytest.mark.parametrize(("model_id", "key"), [("claude-x", "ANTHROPIC_API_KEY"), ("openai:x", "OPENAI_API_KEY")])
def test_a_missing_key_is_named_with_the_keyless_way(model_id, key, blank, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    if blank:
        monkeypatch.setenv(key, "")
    with pytest.raises(SetupError, match=f"{key}.*--model local"):
        open_model(model_id)


def test_an_endpoint_without_a_scheme_is_refused(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "localhost:8080/v1")
    with pytest.raises(SetupError, match="http://"):
        open_model("openai:x")


def test_a_missing_extra_gives_an_install_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "mistralrs", None)
    with pytest.raises(SetupError, match="pip install 'mistralrs"):
        open_model(DEFAULT_LOCAL)
