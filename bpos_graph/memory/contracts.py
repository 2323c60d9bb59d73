"""Check what a job is started with."""

import json
from collections.abc import Mapping
from typing import Any

from bpos_graph.errors import InputError
from bpos_graph.memory import arguments as check
from bpos_graph.policy.credentials import Masker
from bpos_graph.wording import brief


def checked_contract(mask: Masker, said: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any], str | None]:
    """From the arguments of `start`: those that are a Job's properties, those that it is `given`, and the version."""
    get, tags, runner = said.get, said.get("tags"), said.get("runner")
    contract = {
        "skillset": check.name("skillset", get("skillset"), required=True),
        "objective": mask(check.text("objective", get("objective"), required=True)),
        "criteria": mask(check.texts("criteria", get("criteria"))),
        "constraints": mask(check.texts("constraints", get("constraints"))),
        "at": check.past("at", get("at")),
    }
    given = {
        "context": mask(check.pairs("context", get("context"))),
        "tags": mask(check.pairs("tags", tags) if isinstance(tags, Mapping) else check.texts("tags", tags)),
        "require": check.texts("require", get("require")),
        "avoid": check.texts("avoid", get("avoid")),
        "seed": check.count("seed", get("seed"), most=10**40),
        "route": check.texts("route", get("route")),
        "runner": mask(check.as_json("runner", runner)),
    }
    if check.choice("may_skip", get("may_skip"), True, False):
        given["may_skip"] = True
    if runner is not None and not (isinstance(runner, Mapping) and isinstance(runner.get("repo", ""), str)):
        raise InputError(f"runner should be a dict, with any 'repo' as text, not {brief(runner)}.")
    if get("route") is not None and (not given["route"] or given["require"] or given["avoid"]):
        raise InputError("route is a walk already made. Name its stages, and leave out require and avoid.")
    check.together("The job", contract["objective"], contract["criteria"], contract["constraints"], given)
    version = check.name("version", get("version"))
    contract |= {"digest": check.digest(contract, given, version), "id": check.name("id", get("id")) or check.new_id()}
    return contract, given, version


def shown(given: Mapping[str, Any]) -> dict[str, Any]:
    """The properties of a Job that follow from what it was given."""
    labels = {name: list(check.labels(given[name])) for name in ("context", "tags")}
    return labels | {"given": json.dumps(given, ensure_ascii=False)}
