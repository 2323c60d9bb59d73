"""Import message logs and Claude Code transcripts as jobs."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from bpos_graph.bridges import logs, messages, transcripts
from bpos_graph.bridges.messages import LISTS, Reply, Talk
from bpos_graph.errors import InputError, NotFoundError
from bpos_graph.memory import arguments as check
from bpos_graph.memory import forgotten
from bpos_graph.memory.bulk import Report, Written
from bpos_graph.memory.drafts import LOGGED, Draft
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.routes import given_route
from bpos_graph.memory.skillsets import IMPORTED
from bpos_graph.progress import say
from bpos_graph.wording import brief

SUFFIXES = ".jsonl", ".ndjson", ".json"
SCORES = "score", "reward", "outcome", "success", "resolved", "passed"
NAMES = "id", "run_id", "session_id", "task_id", "instance_id", "trial"
_WORDS = dict.fromkeys(["success", "passed", "true"], 1) | dict.fromkeys(["failure", "failed", "false"], 0)


def import_runs(
    memory: Memory,
    path: str | os.PathLike[str],
    *,
    skillset: str | None = None,
    route: Sequence[str] | None = None,
    context: Mapping[str, check.Scalar] | None = None,
    report: Report = say,
) -> Written:
    """Import a file, or those under a folder. Each bad line goes to `report`, and the rest is still imported."""
    files = _files(Path(path))
    if skillset:
        procedure = memory.skillset(skillset)
        if route:
            given_route(procedure, route)
    reading = _Reading(memory, {"skillset": skillset, "route": route, "context": context}, report)
    return memory.write((draft for file in files for draft in reading.file(file)), report)


def _files(path: Path) -> list[Path]:
    """A sidechain is read with its session."""
    if not path.exists():
        raise NotFoundError(f"{path}: no such file or folder. Name a log, or a folder of them.")
    found = [path]
    if path.is_dir():
        found = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in SUFFIXES and file.is_file()]
        found = [file for file in found if not file.name.startswith("._") and not file.name.endswith(".meta.json")]
    if not found:
        raise NotFoundError(f"{path} holds no .jsonl or .json file. Name a log, or a folder of them.")
    return list(dict.fromkeys(map(_session_file, found)))


def _session_file(file: Path) -> Path:
    sessions = (Path(f"{folder.parent}.jsonl") for folder in file.parents if folder.name == "subagents")
    return next((session for session in sessions if session.is_file()), file)


class _Reading:
    def __init__(self, memory: Memory, options: Mapping[str, Any], report: Report) -> None:
        self._memory, self._report = memory, report
        self._options = {name: value for name, value in options.items() if value}
        self._has_imported = False

    def _problem(self, path: Path, number: int, problem: object) -> None:
        self._report(f"{path}:{number}: {problem}")

    @contextmanager
    def _line(self, path: Path, number: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._problem(path, number, error)
        except RecursionError:
            self._problem(path, number, "it is nested too deeply.")

    def file(self, path: Path) -> Iterator[Draft]:
        read = logs.values if path.suffix.lower() == ".json" else logs.lines
        sessions: dict[str, transcripts.Session] = {}
        loose = Talk()
        # How often each run has come so far. It is on disk, since a file may hold millions.
        with closing(sqlite3.connect("")) as seen, self._line(path, 1):
            seen.execute("CREATE TABLE seen (run TEXT PRIMARY KEY, times INT) WITHOUT ROWID")
            if path.is_file() and not path.stat().st_size:
                raise InputError("the file is empty. Write the log again, or remove it.")
            sidechains = sorted(path.with_suffix("").glob("subagents/**/*.jsonl"))
            for file in [path, *sidechains]:
                for number, value in read(file, partial(self._problem, file)):
                    with self._line(file, number):
                        if transcripts.is_line(value):
                            if isinstance(id := value.get("sessionId") or value.get("session_id"), str):
                                id = next(iter(sessions), id) if file != path else id
                                sessions.setdefault(id, transcripts.Session(self._memory)).add(value)
                            elif "message" in value:
                                raise InputError("a transcript's message should have a sessionId.")
                        elif isinstance(value, dict) and value.keys() & {"role", "call_id"}:
                            loose.add(value)
                        else:
                            run = {"messages": value} if isinstance(value, list) else value
                            talk = _talk(run)
                            is_alone = read is logs.values and _starts_with_object(path, number)
                            if id := self._growing(run, talk) if is_alone else _whole(run, seen):
                                yield self._run(run, talk, id)
        if loose.replies or loose.unanswered:
            with self._line(path, 1):
                if id := self._growing({}, loose):
                    yield self._run({}, loose, id)
        for id, session in sessions.items():
            with self._line(path, 1):
                yield from self._session(path, id, session)

    def _growing(self, run: Mapping[str, Any], talk: Talk) -> str | None:
        """A run with a file to itself is the stored one that began as it does, unless they have since parted.

        None if it may be one whose replies were forgotten, and so can't be compared.
        """
        began, may_be_forgotten = messages.date(run), False
        opening = [run.get(name) for name in NAMES], messages.objective(_opening(talk))
        for attempt in count():
            id = check.digest(opening, attempt)
            try:
                job = self._memory.job(id)
            except NotFoundError:
                return None if may_be_forgotten else id
            stored = job.turns
            if forgotten.TEXT in (job.objective, *(turn.reply for turn in stored)):
                may_be_forgotten |= began in (None, job.at)
                continue
            ours = self._memory.draft(**self._terms(run), objective="Compare", id=id)
            for reply in talk.replies[: len(stored)]:
                ours.add(1, **reply.turn())
            if all(_agree(old, new) for old, (_, new) in zip(stored, ours.whole().turns, strict=False)):
                break
        return id

    def _terms(self, run: Mapping[str, Any]) -> dict[str, Any]:
        """The options outrank a run's own fields."""
        skillset, route = (self._options.get(name) or run.get(name) for name in ("skillset", "route"))
        if self._options.keys() & {"skillset", "route"} and not (skillset and route):
            raise InputError("to move weights a run needs both a skillset and a route. Give both, or neither.")
        if not (skillset and route):
            skillset, route = IMPORTED.name, "run"
            if not self._has_imported:
                self._memory.sync(IMPORTED, pin=False)
                self._has_imported = True
        own = run["context"] if isinstance(run.get("context"), dict) else {}
        return {"skillset": skillset, "route": route, "context": own | self._options.get("context", {})}

    def _draft(self, run: Mapping[str, Any], talk: Talk, id: str, heard: list[tuple[str, str]]) -> Draft:
        own = run.get("tags") or []
        tags = [*check.labels(check.pairs("tags", own) if isinstance(own, dict) else check.texts("tags", own))]
        tags += [f"{name}={run[name]}" for name in NAMES if isinstance(run.get(name), str | int)]
        return self._memory.draft(
            **self._terms(run),
            objective=run.get("objective") or messages.objective(heard) or "(no request in the log)",
            constraints=[messages.spoken(heard)] if not talk.replies and len(heard) > 1 else None,
            tags=[*tags, "via=import"],
            id=id,
            at=messages.date(run) or (talk.replies[0].facts.get("at") if talk.replies else None),
        )

    def _run(self, run: Mapping[str, Any], talk: Talk, id: str) -> Draft:
        draft, at = self._draft(run, talk, id, _opening(talk)), messages.date(run)
        talk.close()
        if talk.replies and not run.get("objective"):
            messages.share_system_prompt(talk.replies[0])
        for name, total in (messages.usage(run) | {"cost": run.get("cost")}).items():
            if total is not None and not any(name in reply.facts for reply in talk.replies):
                for reply in talk.replies:
                    reply.facts[name] = total if reply is talk.replies[-1] else 0
        step = 1 if any(reply.stage for reply in talk.replies) else len(draft.route)
        for number, reply in enumerate(talk.replies, 1):
            step, at = _step(draft, reply) or step, reply.facts.get("at") or at
            said: dict[str, Any] = {"model": run.get("model"), "at": at}
            try:
                draft.add(step, **said | reply.turn())
            except InputError as error:
                raise InputError(f"the run that starts here was left out, for its turn {number}: {error}") from None
        score, tests = _score(run), run.get("tests") if run.get("tests") in ("passed", "failed") else None
        if score is not None or tests:
            ended = messages.date(run, ("ended_at", "finished_at"))
            draft.observe(score, tests=tests, cost=run.get("cost"), at=ended or at)
        return draft

    def _session(self, path: Path, id: str, session: transcripts.Session) -> Iterator[Draft]:
        placed, key, talk = list(session.placed()), check.digest("session", id), Talk()
        talk.replies = [each.reply for each in placed if each.job is None]
        heard = [said for reply in talk.replies for said in reply.heard] if placed else session.talks[""].unanswered
        drafts: dict[str | None, Draft] = {draft.id: draft for draft in session.joined.values()}
        if talk.replies or messages.objective(heard):
            drafts[None] = self._draft({"session_id": id, "at": session.began and str(session.began)}, talk, key, heard)
        for each in placed:
            turn = each.reply.turn() | {"id": f"{LOGGED}{key}.{each.key}"} | ({"outcome": "asked"} if each.job else {})
            try:
                drafts[each.job].add(each.step if each.job else len(drafts[None].route), **turn)
            except InputError as error:
                self._report(f"{path}: message {brief(each.key)}: {error}")
        yield from drafts.values()


def _starts_with_object(path: Path, number: int) -> bool:
    """Whether a .json file's value is the file's own, and no item of an array."""
    if number > 1:
        return False
    with logs.opened(path) as file:
        return file.read(1) == "{"


def _talk(run: Any) -> Talk:
    said = next((run[name] for name in LISTS if name in run), None) if isinstance(run, dict) else None
    if not isinstance(said, list) or not said:
        raise InputError(f"a run should be an object with a list of `messages`, not {brief(run)}.")
    talk = Talk()
    if run.get("system"):
        talk.add({"content": run["system"]}, "system")
    for message in said:
        talk.add(message)
    for answer in messages.blocks(run.get("response")):
        choices = [choice.get("message") for choice in messages.blocks(answer.get("choices"))]
        parts = choices[0] if choices and isinstance(choices[0], dict) else {"content": answer.get("text")}
        talk.add(parts | answer, "assistant")
    return talk


def _opening(talk: Talk) -> list[tuple[str, str]]:
    """All that the model heard, up to the first request."""
    heard = (reply.heard for reply in talk.replies)
    return next((said for said in heard if messages.objective(said)), talk.unanswered)


def _whole(run: Mapping[str, Any], seen: sqlite3.Connection) -> str:
    """One of many runs is known by its content and by how many like it came before, wherever the file is."""
    content = check.digest({name: value for name, value in run.items() if name not in (*SCORES, "tests")})
    counting = "INSERT INTO seen VALUES (?, 1) ON CONFLICT DO UPDATE SET times = times + 1 RETURNING times"
    return check.digest(content, *seen.execute(counting, [content]).fetchone())


def _agree(old: Any, new: Mapping[str, Any]) -> bool:
    pairs = (old.reply, new["reply"]), (str(old.tool_calls)[:-1], str(new["tool_calls"] or [])[:-1])
    return all(one.startswith(other) or other.startswith(one) for one, other in pairs)


def _step(draft: Draft, reply: Reply) -> int | None:
    if reply.stage is None or draft.skillset == IMPORTED.name:
        return None
    for step, stage in enumerate(draft.route, 1):
        if reply.stage in (stage, draft.procedure.stages[stage].page.name):
            return step
    raise InputError(f"a message's stage, {brief(reply.stage)}, isn't on the route {' → '.join(draft.route)}.")


def _score(run: Mapping[str, Any]) -> float | None:
    for name in SCORES:
        if (value := run.get(name)) is not None:
            if isinstance(value, str | bool):
                with suppress(ValueError):
                    value = float(_WORDS.get(str(value).lower(), value))
            return check.number(name, value, most=1)
    return None
