import pytest
from click.testing import CliRunner

from bpos_graph.bridges.mcp.abilities import out_of_reach, runs_on
from bpos_graph.cli import main
from bpos_graph.procedure.reading import read_skillsets


def texts(folder):
    return {file: file.read_text() for file in folder.rglob("*.md")}


@pytest.mark.parametrize("model", ["claude-opus-5-6[1m]", "claude-sonnet-5-6", "gpt-5.2"])
def test_init_opens_every_page_to_a_model_and_leaves_the_judge(tmp_path, model):
    CliRunner().invoke(main, ["init", str(tmp_path)])
    judge = (tmp_path / "writing/judge.md").read_text()
    result = CliRunner().invoke(main, ["init", str(tmp_path), "--model", model])
    assert result.exit_code == 0, result.output
    for skillset in read_skillsets(tmp_path):
        avoided = out_of_reach(skillset, model, list(skillset.instruments))
        stages = skillset.stages
        assert all(runs_on(stage, model) for name, stage in stages.items() if name not in avoided)
        assert {stages[name].page.name for name in avoided} <= {
            stage.page.name for name, stage in stages.items() if name not in avoided
        }
    assert (tmp_path / "writing/judge.md").read_text() == judge
    before = texts(tmp_path)
    CliRunner().invoke(main, ["init", str(tmp_path), "--model", model])
    assert texts(tmp_path) == before


def test_a_page_that_cannot_be_amended_stops_all_of_it(tmp_path):
    CliRunner().invoke(main, ["init", str(tmp_path)])
    page = tmp_path / "writing/gather.md"
    page.write_text(page.read_text().replace("model: fast", "model:\n  - fast"))
    before = texts(tmp_path)
    result = CliRunner().invoke(main, ["init", str(tmp_path), "--model", "claude-opus-5-6"])
    assert "gather.md" in result.output
    assert texts(tmp_path) == before
