import json
import os
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from bpos_graph.bridges import hooks
from bpos_graph.bridges.hooks_setup import GATE
from bpos_graph.cli.pages import init
from tests.runner.repos import make_repo, run_git, write

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("BPOS_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.chdir(make_repo(tmp_path / "repo", {"a.py": ""}))
    return tmp_path / "repo"


def event(repo, tool, **given):
    return json.dumps({"cwd": str(repo), "tool_name": tool, "tool_input": given}).encode()


def test_a_block_is_explained_and_recorded_without_its_secret(repo, capsys):
    assert hooks.gate(event(repo, "Bash", command=f"T={TOKEN} git push -f")) == 2
    assert "remote's history" in capsys.readouterr().err
    assert json.loads((repo.parent / "home/blocks.jsonl").read_text())["action"] == "T=[masked] git push -f"
    assert run_git(repo, "status", "--porcelain", "--ignored") == ""


def test_tools_that_write_are_kept_from_governance_paths(repo):
    assert hooks.gate(event(repo, "Edit", file_path=str(repo / "a.py"))) == 0
    assert hooks.gate(event(repo, "Write", file_path=str(repo / ".claude/settings.local.json"))) == 2
    assert hooks.gate(event(repo, "NotebookEdit", notebook_path="pages/a.ipynb")) == 2


def test_bad_input_and_a_bad_policy_block(repo):
    assert [hooks.gate(stdin) for stdin in (b"", b"[]", b"\xff", event(repo, "Bash", command=1))] == [2] * 4
    write(repo, {"bpos-policy.toml": "what = 1"})
    assert hooks.gate(event(repo, "Bash", command="ls")) == 2


def test_the_gate_imports_next_to_nothing(repo):
    code = "import sys; from bpos_graph.bridges.hooks import main; print(main(), *sys.modules)"
    run = subprocess.check_output([sys.executable, "-c", code, "gate"], input=event(repo, "Bash", command="ls"))
    exit_code, *modules = run.decode().split()
    packages = {name.partition(".")[0] for name in modules if name[0] != "_"}
    assert exit_code == "0"
    assert packages - sys.stdlib_module_names - {"sitecustomize"} == {"bpos_graph", "tree_sitter", "tree_sitter_bash"}
    assert not packages & {"subprocess", "dataclasses", "logging", "asyncio"}


def test_the_committed_gate_blocks_when_bpos_is_missing(tmp_path):
    ran = subprocess.run(["/bin/sh", "-c", GATE], env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert ran.returncode == 2
    assert "Install bpos-graph" in ran.stderr


def test_capture_imports_after_the_hook_has_ended_and_logs_a_failure(repo, monkeypatch):
    write(repo, {"bin/bpos": '#!/bin/sh\necho "$1 $2 $3"; exit 1'})
    (repo / "bin/bpos").chmod(0o755)
    monkeypatch.setenv("PATH", f"{repo / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setattr(hooks, "LAG_SECONDS", 0)
    assert hooks.capture(b'{"transcript_path": "/a b/$c.jsonl"}') == 0
    log = repo.parent / "home/capture.log"
    assert any(time.sleep(0.05) or "Failed with exit code 1" in log.read_text() for _ in range(400))
    assert "import runs /a b/$c.jsonl" in log.read_text()


def test_init_keeps_existing_settings_and_adds_nothing_twice(repo):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
    settings = {"z": "é", "hooks": {"PreToolUse": [theirs]}, "a": 1}
    write(repo, {".claude/settings.json": json.dumps(settings, indent=4), ".mcp.json": '{"mcpServers": {"x": {}}}'})
    assert "Added" in CliRunner().invoke(init, ["--claude-code"]).output
    text = (repo / ".claude/settings.json").read_text()
    assert text.startswith('{\n    "z": "é",\n    "hooks"')
    assert json.loads(text)["hooks"]["PreToolUse"][0] == theirs
    assert json.loads(text)["hooks"]["PreToolUse"][1]["hooks"][0]["command"] == GATE
    assert list(json.loads((repo / ".mcp.json").read_text())["mcpServers"]) == ["x", "bpos"]
    assert "Added" not in CliRunner().invoke(init, ["--claude-code"]).output
    assert (repo / ".claude/settings.json").read_text() == text


@pytest.mark.parametrize("text", ["{", "[]", '{"mcpServers": []}', '{"a": 1, "a": 2}'])
def test_init_writes_nothing_if_a_file_does_not_parse(repo, text):
    write(repo, {".mcp.json": text})
    assert "Nothing was written" in str(CliRunner().invoke(init, ["--claude-code"]).exception)
    assert run_git(repo, "status", "--porcelain") == "?? .mcp.json"
