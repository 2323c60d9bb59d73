import io
import json
from datetime import datetime
from types import SimpleNamespace

import pytest

from bpos_graph import InputError, resume, sizes
from bpos_graph.bridges import ledger, logs
from bpos_graph.bridges.ledger import export_ledger, import_ledger
from bpos_graph.memory import moving, packing
from bpos_graph.memory.bulk import Written, refuse
from bpos_graph.procedure.reading import read_skillsets
from tests.memory.fork import ago, weights


@pytest.fixture
def file(memory, name, pages, tmp_path, monkeypatch):
    """One skillset's export under another name and other ids, which is as new to the database as another's memory."""
    memory.sync(pages(skillset="start: old", old=""), at=ago(9))
    memory.start(name, "Old", id=f"{name}-1", at=ago(8)).observe(0.2, id=f"{name}-a", at=ago(8))
    memory.sync(pages(skillset="start: [a, b]", a="", b=""), at=ago(7))
    runner = {"repo": "/", "base": "main", "contract": {"test": "true"}}
    job = memory.start(name, "Half \ud83d", id=f"{name}-2", runner=runner, at=ago(6))
    job.record(job.agent(1), "\0\ud83d", prompt="long\ud83d" * 999, tool_calls=[{"a": None}], id=f"{name}-t")
    job.record(job.graders()[0], cost=1, id=f"{name}-u")
    job.observe(1, diff="x", gate="commit", findings=["é"], id=f"{name}-b", at=ago(5))
    memory.retract(job.refuse("ana", id=f"{name}-c", at=ago(4)).id, "ana", id=f"{name}-d")
    run = memory.database.run

    def only_ours(statement, **given):
        if statement == "dump_goals":
            return []
        if statement == "dump_jobs":
            rows = run(statement, after=given["after"] or name, limit=2)
            return [row for row in rows if row["job"]["skillset"].startswith(name)]
        return [row for row in run(statement, **given) if statement != "skillsets" or name in row["name"]]

    monkeypatch.setattr(memory.database, "run", only_ours)
    export_ledger(memory, out := io.StringIO())
    (tmp_path / "ledger.jsonl").write_text(out.getvalue().replace(name, f"{name}x"))
    return tmp_path / "ledger.jsonl"


def test_a_ledger_comes_back_equal_and_only_once(memory, name, file):
    assert import_ledger(memory, file, resumable=True, report=refuse) == Written(2, 2, 4)
    assert import_ledger(memory, file, resumable=True, report=refuse) == Written()
    records = [json.dumps(record, default=str, sort_keys=True) for record in memory.dump()]
    copies = [record.replace(f"{name}x", name) for record in records if f"{name}x" in record]
    assert copies == [record for record in records if f"{name}x" not in record]
    for day in (7, 4.5, 0):
        assert weights(memory, f"{name}x", ago(day)) == weights(memory, name, ago(day))
    assert repr(memory.job(f"{name}x-2").summary).replace(f"{name}x", name) == repr(memory.job(f"{name}-2").summary)
    assert memory.verify(f"{name}x") == []


def test_an_imported_job_runs_nothing_here(memory, name, file):
    import_ledger(memory, file, report=refuse)
    assert memory.awaiting("runner", skillset=f"{name}x") == []
    with pytest.raises(InputError, match="wasn't started by"):
        resume(memory, f"{name}x-2")


def test_a_cut_off_file_is_refused_and_a_conflict_is_named(memory, name, file):
    whole, problems = file.read_text(), []
    file.write_text("".join(whole.splitlines(keepends=True)[:-1]))
    with pytest.raises(InputError, match="cut off"):
        import_ledger(memory, file)
    file.write_text(whole.replace(f"{name}x", name).replace('"digest": "', '"digest": "0', 1))
    assert import_ledger(memory, file, report=problems.append) == Written()
    assert problems == [f"Job {name}-1 differs from the stored one, in its start. What is stored was kept."]


@pytest.mark.parametrize("is_latest", [True, False])
def test_a_sync_replaces_what_a_file_planted_under_its_hash(memory, name, pages, is_latest):
    folder = pages(skillset="start: a", a=("", "Honest."))
    [ours] = read_skillsets(folder)
    planted, at = ours.to_json().replace("Honest.", "Planted."), ago(1).isoformat()
    latest = ours.version if is_latest else "other"
    versions = [{"definition": each, "at": at} for each in (planted, planted.replace(ours.version, latest))]
    record = {"name": name, "version": latest, "at": at, "versions": versions, "pages": [], "retired": []}
    memory.load([{"kind": "skillset", **record}], refuse)
    memory.sync(folder)
    assert "Honest." in memory.start(name, "Work").agent(1).prompt
    [stored] = memory.query(
        "MATCH (v:Procedure {skillset: $name, version: $version})-[:HAS_PAGE]->(page {name: 'a'}) "
        "RETURN v.definition AS definition, page.text AS text",
        name=name,
        version=ours.version,
    )
    assert stored == {"definition": ours.to_json(), "text": "Honest."}


def test_a_forecast_that_is_no_number_and_a_renamed_skillset_are_named(memory, name, file):
    skillset, job, *_ = map(json.loads, file.read_text().splitlines()[1:])
    records, problems = [skillset | {"name": "other"}, skillset, job | {"predicted_outcome": float("nan")}], []
    assert memory.load(records, problems.append) == Written()
    assert "is of another skillset" in problems[0]
    assert "should be a number, not nan" in problems[1]


@pytest.fixture
def parted(memory, name, file, monkeypatch):
    """The same with more turns, under limits so low that a job outgrows a line and a transaction."""
    job = memory.job(f"{name}-2")
    for number in range(7):
        job.record(job.agent(1), "😀" * 150, cost=0.1, id=f"{name}-more-{number}")
    monkeypatch.setattr(logs, "MAX_VALUE", 1100)
    monkeypatch.setattr(ledger, "PART_CHARACTERS", 500)
    monkeypatch.setattr(sizes, "PORTION", 400)
    monkeypatch.setattr(moving, "LARGE_TEXT", 200)
    records = json.loads(json.dumps(list(memory.dump()), default=datetime.isoformat).replace(name, f"{name}x"))
    with file.open("w") as out:
        export_ledger(SimpleNamespace(dump=lambda: records), out)
    return file


@pytest.mark.parametrize("batch", [1, packing.BATCH_CHARACTERS])
def test_a_job_too_large_for_a_line_or_a_transaction_comes_back_equal(memory, name, parted, monkeypatch, batch):
    monkeypatch.setattr(packing, "BATCH_CHARACTERS", batch)
    assert import_ledger(memory, parted, resumable=True, report=refuse) == Written(2, 9, 4)
    assert import_ledger(memory, parted, resumable=True, report=refuse) == Written()
    copy, job = memory.job(f"{name}x-2"), memory.job(f"{name}-2")
    assert repr((copy.summary, copy.turns)).replace(f"{name}x", name) == repr((job.summary, job.turns))
    assert memory.verify(f"{name}x") == []


def test_a_record_with_a_damaged_part_is_left_out_whole_and_named(memory, name, parted):
    lines, problems = parted.read_text().splitlines(keepends=True), []
    lines[next(number for number, line in enumerate(lines) if "ude00" in line)] = "Rubbish\n"
    parted.write_text("".join(lines))
    assert import_ledger(memory, parted, report=problems.append) == Written(1, 0, 1)
    assert any("lacks a part" in problem for problem in problems)
