import re

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from bpos_graph.paths import SHIPPED

FOLDER = SHIPPED / "notebooks"
PLOTS = {"weight_evolution": 3, "cost_and_quality": 2, "what_if": 2}


def read(notebook):
    return nbformat.read(FOLDER / f"{notebook}.ipynb", as_version=4)


def plots(cells):
    return sum("image/png" in output.get("data", {}) for cell in cells for output in cell.get("outputs", []))


def pointed_at(notebook, skillset):
    """Its cells with the one line changed, after one that forgets what another notebook defined."""
    cells = read(notebook).cells
    [cell] = [cell for cell in cells if "SKILLSET = None" in cell.source]
    cell.source = cell.source.replace("SKILLSET = None", f"SKILLSET = {skillset!r}")
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    return [new_code_cell(source) for source in ("%reset -f", *code, "memory.close()")]


@pytest.mark.parametrize("notebook", PLOTS)
def test_a_notebook_is_saved_with_its_plots_and_says_that_they_are_simulated(notebook):
    saved = read(notebook)
    outputs = [output for cell in saved.cells for output in cell.get("outputs", [])]
    text = str([output.get("text") or output["data"]["text/plain"] for output in outputs])
    assert plots(saved.cells) == PLOTS[notebook]
    assert "SIMULATED" in text
    assert not re.search(r"/\w+/\w+", text)


def test_the_notebooks_run_on_a_history_on_a_bare_job_and_on_no_jobs(memory, connected, name, pages, monkeypatch):
    monkeypatch.syspath_prepend(SHIPPED / "demo")
    from simulate import simulate

    simulate(memory, f"{name}-full", jobs=12)
    folder = pages(skillset="start: a", a="")
    memory.sync(folder)
    memory.sync(folder.rename(folder.with_name(f"{name}-empty")))
    memory.start(name, "No cost, context or verdict").observe(0.8)

    expected = {f"{name}-full": [3, 2, 2], name: [1, 0, 1], f"{name}-empty": [1, 0, 1]}
    runs = {skillset: [pointed_at(notebook, skillset) for notebook in PLOTS] for skillset in expected}
    # One kernel runs them all, since starting one takes longer than a notebook does.
    everything = new_notebook()
    everything.cells = [cell for run in runs.values() for cells in run for cell in cells]
    NotebookClient(everything, resources={"metadata": {"path": FOLDER}}).execute()

    assert {skillset: [plots(cells) for cells in run] for skillset, run in runs.items()} == expected
    assert not [output.text for cell in everything.cells for output in cell.outputs if output.get("name") == "stderr"]
