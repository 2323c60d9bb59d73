"""Lessons, proposals and what jobs were shown of them as plain records, out and in."""

from collections.abc import Iterator, Mapping
from typing import Any

from bpos_graph.errors import InputError
from bpos_graph.graph.database import Database
from bpos_graph.graph.values import from_properties, storable, to_properties
from bpos_graph.memory import arguments as check
from bpos_graph.memory import forgotten
from bpos_graph.memory.bulk import Report
from bpos_graph.memory.lessons import STATUSES
from bpos_graph.memory.packing import Fields
from bpos_graph.policy.credentials import Masker
from bpos_graph.sizes import portions
from bpos_graph.wording import brief

AT_ONCE = 500
_HELD = "it came in a ledger's file, to a skillset that was already here"
_SCORES = "novelty", "specificity", "relevance"


def dump(database: Database, skillset: str) -> Iterator[Fields]:
    ids = sorted(row["id"] for row in database.run("dump_lesson_ids", skillset=skillset))
    for first in range(0, len(ids), AT_ONCE):
        for (node,) in database.run("dump_lessons", ids=ids[first : first + AT_ONCE]):
            yield {"kind": "lesson", **from_properties(node), "sources": [*map(from_properties, node["sources"])]}
    for (node,) in database.run("proposals", prefix="", skillset=skillset, status=None):
        yield {"kind": "proposal", "id": node["id"], "proposal": from_properties(node)}


class Lessons:
    """Checked as they are read, and stored once the jobs that they name are."""

    def __init__(self, database: Database, mask: Masker, resumable: bool) -> None:
        self._database, self._mask, self._resumable = database, mask, resumable
        self._rows: dict[str, list[Fields]] = {"lessons": [], "proposals": [], "shown": []}

    def lesson(self, said: Mapping[str, Any], may_promote: bool) -> None:
        check.text("text", said["text"], most=check.MAX_LESSON)
        lesson = self._texts(said, ["text"], ["reason"]) | self._decided(said, *STATUSES)
        lesson |= {name: check.count(name, said.get(name), most=3) for name in _SCORES} | {
            "page": check.name("page", said.get("page")),
            "context": list(check.labels(self._mask(check.texts("context", said["context"])))),
            "true_from": check.past("true_from", said["true_from"] or ""),
            "true_until": check.past("true_until", said.get("true_until")),
            "learned_at": check.past("learned_at", said["learned_at"] or ""),
        }
        if lesson["status"] == "promoted" and not may_promote:
            lesson |= {"status": "held", "reason": _HELD, "decided_by": None, "decided_at": None}
        links = {name: _ids(name, said[name]) for name in ("drawn_by", "contradicts", "supersedes")}
        sources = [*map(self._source, said["sources"])]
        row = {"fields": to_properties(lesson), "sources": sources, "status": said["status"], **links}
        self._rows["lessons"].append(row)

    def proposal(self, said: Mapping[str, Any]) -> None:
        """One that could still write files may do so only from a file of one's own."""
        proposal = self._texts(said, ["diff", "reason"], ["text"]) | self._decided(said, "open", "accepted", "rejected")
        names = "page", "target", "version", "becomes"
        proposal |= {name: check.name(name, said[name], required=True) for name in names} | {
            "kind": check.choice("kind", said["kind"] or "", "page", "link"),
            "at": check.past("at", said["at"] or ""),
            "written_at": check.past("written_at", said.get("written_at")),
        }
        if {"/", "\\"} & set(proposal["target"]):
            raise InputError(f"its target should be a page's name, not {brief(proposal['target'])}.")
        if not (self._resumable or proposal["written_at"] or proposal["status"] == "rejected"):
            proposal |= {"status": "rejected", "decided_by": "bpos", "decided_at": proposal["at"]}
        links = {name: _ids(name, said[name]) for name in ("lessons", "jobs", "drawn_by")}
        self._rows["proposals"].append({"fields": to_properties(proposal), **links})

    def shown(self, job: Fields, said: Mapping[str, Any]) -> None:
        """What a job's steps recalled, and whose text it was shown."""
        recalled = [
            {
                "step": check.count("a recall's step", step),
                "lesson": check.name("a recalled lesson", id, required=True),
                "used": check.choice("used", used or False, True, False),
                "chance": check.number("chance", chance or 0, most=1),
            }
            for step, id, used, chance in said.get("recalled", [])
        ]
        quoted = {name: _ids(name, said.get(name)) for name in ("quoted_jobs", "quoted_lessons")}
        if recalled or any(quoted.values()):
            self._rows["shown"].append({"id": job["id"], "digest": job["digest"], "recalled": recalled, **quoted})

    def store(self, report: Report) -> None:
        """What is already here is kept as it is."""
        stored = self._write("load_lessons", "lessons", text=forgotten.TEXT, digest=forgotten.DIGEST)
        self._write("load_lesson_links", "lessons")
        self._write("load_shown", "shown")
        proposals = self._write("load_proposals", "proposals", text=forgotten.TEXT, digest=forgotten.DIGEST)
        for kind, rows in (("Lesson", stored), ("Proposal", proposals)):
            for id in (row["id"] for row in rows if row["differs"]):
                report(f"{kind} {id} differs from the stored one, which was kept.")
        if held := sum(row["held"] for row in stored):
            report(
                f"Lessons that were in use arrived held ({held:,}), since their skillset was already here. "
                "Approve those that you want with `bpos lesson approve`."
            )

    def _write(self, statement: str, kind: str, **more: str) -> list[Any]:
        batches = filter(None, portions(self._rows[kind], lambda row: len(str(row))))
        return [row for batch in batches for row in self._database.run(statement, rows=batch, **more)]

    def _texts(self, said: Mapping[str, Any], required: list[str], optional: list[str]) -> Fields:
        texts = {name: check.text(name, said[name] or "") for name in required}
        texts |= {name: check.text(name, said.get(name)) for name in optional}
        return {name: storable(self._mask(text)) for name, text in texts.items()}

    def _decided(self, said: Mapping[str, Any], *statuses: str) -> Fields:
        return {name: check.name(name, said[name], required=True) for name in ("id", "skillset")} | {
            "status": check.choice("status", said["status"] or "", *statuses),
            "decided_by": self._mask(check.name("decided_by", said.get("decided_by"))),
            "decided_at": check.past("decided_at", said.get("decided_at")),
        }

    def _source(self, said: Mapping[str, Any]) -> Fields:
        return {name: check.name(f"a source's {name}", said.get(name)) for name in ("job", "entry")} | {
            "kind": check.choice("a source's kind", said["kind"] or "", "refusal", "repair", "note"),
            "at": check.past("a source's date", said["at"] or ""),
            "by": self._mask(check.name("a source's by", said.get("by"))),
        }


def _ids(name: str, values: object) -> list[str]:
    return [check.name(f"each of {name}", id) for id in check.texts(name, values, check.MAX_COUNT)]
