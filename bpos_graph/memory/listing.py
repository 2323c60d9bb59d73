"""Find jobs: by their properties, by their text, and by whom they wait for."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, TypedDict

from neo4j import Record

from bpos_graph.errors import InputError
from bpos_graph.graph.database import Database
from bpos_graph.graph.values import from_properties, storable
from bpos_graph.memory import arguments as check
from bpos_graph.memory.job import Job
from bpos_graph.memory.records import Hit, Summary, build
from bpos_graph.memory.routes import names_of
from bpos_graph.procedure.skillset import Skillset
from bpos_graph.wording import brief, suggest

Whom = Literal["person", "runner"]

MAX_WORDS, MAX_CHARACTERS = 32, 6400
FEW_JOBS, FEW_TURNS = 500, 20_000
SAMPLED_JOBS = 1000
"""The sample of unseen work is drawn from this many of the newest jobs."""


class Filters(TypedDict, total=False):
    """A tag from a dict, like a label of the context, is written `key=value`."""

    status: str | None
    verdict: str | None
    repo: str | None
    tag: str | None
    context: str | None
    stage: str | None
    link: Sequence[str] | None
    before: check.When


def checked(skillset: Skillset | None, filters: Filters) -> dict[str, Any]:
    """The filters, as the statements take them."""
    if unknown := next((name for name in filters if name not in Filters.__annotations__), None):
        raise InputError(f"Jobs can't be filtered by {unknown!r}. {suggest(unknown, Filters.__annotations__)}")
    given = {name: storable(check.text(name, filters.get(name))) for name in ("repo", "tag", "context", "stage")}
    link = storable(check.texts("link", filters.get("link")))
    if link and len(link) != 2:
        raise InputError(f"link should be a source and a target, not {brief(link)}.")

    def names(stage: str) -> list[str]:
        return names_of(skillset, stage) if skillset else [stage]

    equal = {
        "status": check.choice("status", filters.get("status"), "running", "finished", "failed", "abandoned"),
        "verdict": check.choice("verdict", filters.get("verdict"), "approved", "refused"),
        "repo": given["repo"],
        "skillset": skillset and skillset.name,  # Last, since most jobs pass it.
    }
    among = {"tags": given["tag"], "context": given["context"], "route": given["stage"]}
    return {
        "equal": [[key, value] for key, value in equal.items() if value is not None],
        "among": [[key, names(value) if key == "route" else [value]] for key, value in among.items() if value],
        "link": [names(stage) for stage in link] or None,
        "before": (check.time("before", filters.get("before")) or datetime.max.replace(tzinfo=UTC)).isoformat(),
    }


def jobs(database: Database, wanted: dict[str, Any], after: Job | None, limit: int | None) -> list[Summary]:
    at, id = min((wanted["before"], ""), (after.at.isoformat(), after.id)) if after else (wanted["before"], "")
    return _summaries(database.run("jobs", **wanted, at=at, id=id, limit=_limit(limit)))


def awaiting(
    database: Database, whom: Whom, wanted: dict[str, Any], after: Job | None, limit: int | None
) -> list[Summary]:
    cursor = {"at": after and after.at.isoformat(), "id": after and after.id, "limit": _limit(limit)}
    return _summaries(database.run("awaiting", **wanted, **cursor, awaits=_whom(whom)))


def count_awaiting(database: Database, whom: Whom, wanted: dict[str, Any]) -> int:
    return int(database.run("count_awaiting", **wanted, awaits=_whom(whom))[0]["jobs"])


def unseen(database: Database, wanted: dict[str, Any], limit: int | None) -> list[Summary]:
    return _summaries(database.run("unseen", **wanted, newest=SAMPLED_JOBS, limit=_limit(limit)))


def search(database: Database, text: str, wanted: dict[str, Any], offset: int, limit: int | None) -> list[Hit]:
    parts = re.findall(r'"([^"]+)"|(\S+)', storable(check.text("text", text, required=True, most=MAX_CHARACTERS)))
    words = [phrase or word for phrase, word in parts if re.search(r"[^\W_]", phrase or word)]
    if len(words) > MAX_WORDS:
        raise InputError(f"A search takes up to {MAX_WORDS} words. Keep those that matter.")
    offset, limit = check.count("offset", offset) or 0, _limit(limit)
    few = _few(database, wanted) if words else []
    if few is not None and (limit := min(limit, len(few) - offset)) <= 0:
        return []
    longest = max(re.findall(r"\w+", " ".join(words).lower()), key=len)
    query = " AND ".join(map(_lucene, words))
    rows = database.run("search", **wanted, query=query, word=longest, few=few, offset=offset, limit=limit)
    return [Hit(job, row["turn"], row["excerpt"]) for job, row in zip(_summaries(rows), rows, strict=True)]


def _few(database: Database, wanted: dict[str, Any]) -> list[str] | None:
    """The ids of the jobs that pass, if they are few. A common word's matches are then nearly all other jobs'."""
    [(ids, turns)] = database.run("jobs_passing", **wanted, limit=FEW_JOBS + 1)
    return ids if len(ids) <= FEW_JOBS and turns <= FEW_TURNS else None


def _lucene(word: str) -> str:
    """Inside quotes nothing is Lucene's syntax. A plain word also finds those that start with it."""
    # The index lowers a letter at a time, which leaves ΝΟΜΟΣ unlike νομος.
    forms = [word.lower()] if word.isascii() else sorted({word, word.lower(), word.upper()})
    exact = ['"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", form)) for form in forms]
    starts = [f"{form}*" for form in forms if re.fullmatch(r"\w[\w.]{2,59}", form)]
    return f"({' OR '.join(exact + starts)})"


def _whom(whom: Whom) -> Any:
    return check.choice("whom", whom or "", "person", "runner")


def _limit(limit: int | None) -> int:
    return check.MAX_COUNT if limit is None else check.count("limit", limit) or 0


def _summaries(rows: Iterable[Record]) -> list[Summary]:
    return [build(Summary, from_properties(row["job"])) for row in rows]
