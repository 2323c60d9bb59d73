"""A whole memory as plain records, out and in. A new kind of record needs a line in `dump` and one in `Loading`."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from bpos_graph.errors import ConflictError, InputError
from bpos_graph.graph.database import Database
from bpos_graph.graph.values import from_properties
from bpos_graph.memory import arguments as check
from bpos_graph.memory import goals, moving_lessons, recall
from bpos_graph.memory.bulk import Report
from bpos_graph.memory.contracts import checked_contract, shown
from bpos_graph.memory.packing import Fields, Whole, steps_of
from bpos_graph.memory.routes import given_route
from bpos_graph.memory.skillsets import Skillsets, graph_of
from bpos_graph.memory.turns import checked_turn, turn_fields
from bpos_graph.policy.credentials import Masker
from bpos_graph.procedure.skillset import JUDGE, Skillset
from bpos_graph.sizes import portions
from bpos_graph.wording import brief

JOBS_A_READ = 50
ENTRIES_A_READ = 500
LARGE_TEXT = 100_000

_KINDS = {"score": ["score", "value"], "tests": ["value"], "verdict": ["by", "value"], "failure": ["value"]}
_KINDS |= {"hold": [], "abandonment": [], "commit": ["commit"], "retraction": ["retracts"]}
"""Each kind of entry, and what it can't do without."""
_ENTRY: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(["id", "skillset", "digest", "by", "commit", "retracts"], check.name),
    **dict.fromkeys(["reason", "gate_reason", "branch", "diff", "test_output", "findings"], check.text),
    **dict.fromkeys(["value", "score", "first_grader", "second_grader"], partial(check.number, most=1)),
    **dict.fromkeys(["cost", "spent"], check.number),
    "kind": lambda name, value: check.choice(name, value, *_KINDS),
    "tests": lambda name, value: check.choice(name, value, "passed", "failed"),
    "compiled": lambda name, value: check.choice(name, value, True, False),
    "gate": lambda name, value: check.choice(name, value, "commit", "person"),
    "variants": lambda name, values: [check.text(name, value) + "" for value in values],
    "links": check.count,
    "recalled": recall.checked,
    "at": check.past,
}


def dump(database: Database, skillsets: Skillsets) -> Iterator[Fields]:
    """Each ledger is cut at its revision of now, so what is written meanwhile can't leave an entry without its job."""
    heads = {name: skillsets.head(name) for name in skillsets.names()}
    versions = set()
    for name in heads:
        [(skillset,)] = database.run("dump_skillset", skillset=name)
        for each in skillset["versions"]:
            versions.add((name, each["version"]))
            each["definition"] = database.run("procedure", skillset=name, version=each["version"])[0][0]
        yield {"kind": "skillset", **skillset}
    after = ""
    while rows := database.run("dump_jobs", after=after, limit=JOBS_A_READ):
        after = rows[-1]["job"]["id"]
        yield from _jobs(database, [row for row in rows if (row["job"]["skillset"], row["job"]["version"]) in versions])
    for name, head in heads.items():
        for since in range(0, head.revision, ENTRIES_A_READ):
            until = min(since + ENTRIES_A_READ, head.revision)
            for job, entry in database.run("dump_entries", skillset=name, since=since, until=until):
                said = {name: value for name, value in from_properties(entry).items() if name in _ENTRY}
                yield {"kind": "entry", "job": job, "entry": said}
    yield from goals.dump(database)
    for name in heads:
        yield from moving_lessons.dump(database, name)


def _jobs(database: Database, rows: list[Any]) -> Iterator[Fields]:
    wanted, turns = [[job["id"], job["turns"]] for job, *_ in rows], defaultdict(list)
    for job, step, id, said in database.run("dump_turns", jobs=wanted, most=LARGE_TEXT):
        turn, text = said or database.run("turn", id=id)[0].values("turn", "text")
        turns[job].append(turn_fields(turn, text) | {"step": step})
    return (_job(job, steps, turns[job["id"]], lessons) for job, steps, lessons in rows)


def _job(node: Fields, steps: int, turns: list[Fields], lessons: Fields) -> Fields:
    """Without what follows from its turns and entries."""
    job = from_properties(node)
    names = "id skillset version objective criteria constraints at route revision digest repo"
    kept = {name: job.get(name) for name in [*names.split(), "predicted_outcome", "predicted_cost"]}
    kept |= {name: value for name, value in {"recall": job.get("recall"), **lessons}.items() if value}
    return {"kind": "job", **kept} | {
        "given": json.loads(job["given"]),
        "status": "running" if job["entries"] else job["status"],
        "judged": steps > len(job["route"]),
        "turns": sorted(turns, key=lambda turn: turn["position"]),
    }


class Loading:
    """Records may be anyone's, so they pass the same checks and masking as a call's arguments."""

    def __init__(self, database: Database, skillsets: Skillsets, mask: Masker, resumable: bool) -> None:
        self._database, self._skillsets, self._mask, self._resumable = database, skillsets, mask, resumable
        self._kinds = {"skillset": self._skillset, "job": self._job, "entry": self._entry, "goal": self._goal}
        self._kinds |= {"lesson": self._lesson, "proposal": self._proposal}
        self._goals: list[Fields] = []
        self._lessons = moving_lessons.Lessons(database, mask, resumable)
        self._brought: set[str] = set()

    def parts(self, records: Iterable[Mapping[str, Any]], report: Report) -> Iterator[Whole]:
        for record in records:
            try:
                if record["kind"] not in self._kinds:
                    raise InputError("this release knows no such kind of record. Upgrade bpos-graph.")
                yield from self._kinds[record["kind"]](record)
            except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
                problem = error if isinstance(error, InputError) else f"it is damaged ({error!r})."
                label = record.get("id") or record.get("name") or record.get("job")
                report(f"The {record.get('kind')} record of {brief(label)} was left out: {problem}")

    def finish(self, report: Report) -> None:
        """Once the jobs are stored, so that sprints and lessons can be linked to them."""
        for goal in self._goals:
            goals.store(self._database, goal, report)
        self._lessons.store(report)

    def _lesson(self, record: Mapping[str, Any]) -> list[Whole]:
        """A file can't change the prompts of a skillset that it didn't bring, unless it is one's own."""
        self._known(record["skillset"])
        self._lessons.lesson(record, may_promote=self._resumable or record["skillset"] in self._brought)
        return []

    def _proposal(self, record: Mapping[str, Any]) -> list[Whole]:
        self._known(record["proposal"]["skillset"])
        self._lessons.proposal(record["proposal"])
        return []

    def _known(self, skillset: str) -> None:
        self._skillsets.seen.get(check.name("skillset", skillset, required=True)) or self._skillsets.head(skillset)

    def _goal(self, record: Mapping[str, Any]) -> list[Whole]:
        self._goals.append(goals.checked(record, self._mask, self._resumable))
        return []

    def _skillset(self, record: Mapping[str, Any]) -> list[Whole]:
        """One that is already here gains versions, and keeps its own latest."""
        name, versions, graphs = check.name("name", record["name"], required=True), {}, []
        for each in record["versions"]:
            skillset = Skillset.from_json(json.dumps(self._mask(json.loads(each["definition"]))))
            if excess := skillset.excess():
                raise InputError(excess)
            stored = self._database.run("procedure", skillset=name, version=skillset.version)
            if skillset.name != name:
                raise InputError(f"its version {skillset.version} is of another skillset, {brief(skillset.name)}.")
            if stored and Skillset.from_json(stored[0][0]) != skillset:
                raise ConflictError(f"its version {skillset.version} differs from the stored one.")
            versions[skillset.version] = skillset
            graphs.append(graph_of(skillset) | {"at": _date(each["at"])})
        pages = [[page, version, _date(at)] for page, version, at in record["pages"]]
        retired = [
            [source, target, check.number("weight", weight, most=1), _date(weighed), _date(at)]
            for source, target, weight, weighed, at in record["retired"]
        ]
        if name not in self._skillsets.names():
            self._skillsets.store([versions[record["version"]]], None, check.past("at", record["at"]), pin=False)
        for some in portions(graphs[::-1], lambda graph: len(str(graph))):
            self._database.run("load_skillset", skillset=name, versions=some, pages=[], retired=[])
        self._database.run("load_skillset", skillset=name, versions=[], pages=pages, retired=retired)
        # By its date, so that an import which was cut short still counts as having brought it.
        [(here,)] = self._database.run("dump_skillset", skillset=name)
        if _date(here["at"]) == _date(record["at"]):
            self._brought.add(name)
        return []

    def _job(self, record: Mapping[str, Any]) -> list[Whole]:
        contract, given, version = checked_contract(
            self._mask, {**record, **record["given"], "route": record["given"]["route"] or None}
        )
        procedure = self._skillsets.version(contract["skillset"], version or "")
        route = given_route(procedure, record["route"])
        if not math.isfinite(forecast := float(record["predicted_outcome"])):
            raise InputError(f"predicted_outcome should be a number, not {forecast}.")
        if not self._resumable:
            given["runner"] = None
        job: Fields = (contract | shown(given)) | {
            "id": check.name("id", record["id"], required=True),
            "at": check.past("at", record["at"] or ""),
            "version": version,
            "route": route,
            "digest": check.name("digest", record["digest"], required=True),
            "revision": check.count("revision", record["revision"]) or 0,
            "repo": self._mask(check.text("repo", record["repo"])),
            "status": check.choice("status", record["status"] or "", "running", "finished"),
            "awaits": None if given["runner"] is None else "runner",
            "recall": check.choice("recall", record.get("recall"), "due", "done"),
            "predicted_outcome": forecast,
            "predicted_cost": check.number("predicted_cost", record["predicted_cost"]),
        }
        judge = {"stage": JUDGE, "page": JUDGE, "version": procedure.judge.version}
        steps, turns = steps_of(procedure, route) + [judge] * bool(record["judged"]), []
        for said in record["turns"]:
            if not check.count("step", said["step"], most=len(steps)):
                raise InputError("a turn's step should be counted from 1.")
            turn = checked_turn(self._mask, job["id"], said["step"], None, {"cost": 0, **said})
            kept = {"digest": check.name("digest", said["digest"], required=True)}
            turns.append((said["step"], turn | kept | ({} if "cost" in said else {"cost": None})))
        self._lessons.shown(job, record)
        return [Whole(job, steps, turns, [])]

    def _entry(self, record: Mapping[str, Any]) -> list[Whole]:
        entry = {name: _ENTRY[name](name, value) for name, value in record["entry"].items() if value is not None}
        if missing := {"id", "skillset", "digest", "at", "variants", *_KINDS[entry["kind"]]} - entry.keys():
            raise InputError(f"it lacks {', '.join(sorted(missing))}.")
        json.loads(entry.get("findings", "null"))
        self._known(entry["skillset"])
        texts = entry.keys() - {"id", "skillset", "retracts", "findings", "recalled"}
        entry |= {name: self._mask(entry[name]) for name in texts}
        if "findings" in entry:
            entry["findings"] = json.dumps(self._mask(json.loads(entry["findings"])), ensure_ascii=False)
        return [Whole(None, [], [], [(check.name("job", record["job"], required=True), entry)])]


def _date(written: Any) -> str:
    return str(check.past("at", written or "")).replace(" ", "T")
