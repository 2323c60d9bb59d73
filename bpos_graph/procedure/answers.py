"""Read an agent's answer, and hold it to its schema."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from bpos_graph.errors import AgentError
from bpos_graph.sizes import MAX_JSON_DEPTH, is_too_deep

_FENCED = re.compile(r"^```(?:json)?[ \t]*\r?\n(.*)^```", re.DOTALL | re.MULTILINE | re.IGNORECASE)
_AFTER_PROSE = re.compile(r'[^{\["]*+(\{.*\})', re.DOTALL)


def parse(text: str) -> Any:
    """The JSON in an answer, which models often put in a code fence or after a sentence."""
    fenced = None if text.lstrip().startswith(("{", "[")) else _FENCED.search(text)
    try:
        found = fenced or _AFTER_PROSE.match(text)
        if not is_too_deep(value := json.loads(found[1] if found else text, strict=False)):
            return value
    except ValueError as error:
        raise AgentError(f"The answer isn't JSON: {error}.") from None
    except RecursionError:
        pass
    raise AgentError(f"The answer isn't JSON that nests within the limit of {MAX_JSON_DEPTH} levels.")


def validate(value: Any, schema: Mapping[str, Any]) -> None:
    from jsonschema import Draft202012Validator, exceptions, validators
    from referencing import Registry

    draft = validators.validator_for(schema, Draft202012Validator)
    if any(_values(schema, "pattern", str)) or any(_values(schema, "patternProperties", dict)):
        from bpos_graph.procedure.patterns import timed

        # A `$ref` to a schema that names its draft would bring back the draft's own keywords.
        draft, schema = timed(draft), {key: part for key, part in schema.items() if key != "$schema"}
    # With an empty registry, no `$ref` is ever fetched.
    validator = draft(schema, registry=Registry())
    try:
        error = exceptions.best_match(validator.iter_errors(value))
    except RecursionError:
        raise AgentError("It can't be checked: it nests too deep, or a $ref of its schema leads to itself.") from None
    if error:
        message = error.message if len(error.message) < 400 else f"{error.message[:150]} … {error.message[-200:]}"
        raise AgentError(f"It breaks its schema at {error.json_path}: {message}")


def schema_problem(schema: Any) -> str | None:
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry, exceptions, jsonschema

    if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        return "it should be `key: value` pairs, such as `type: object`."
    try:
        validators.validator_for(schema, Draft202012Validator).check_schema(schema)
        resolver = Registry().resolver_with_root(jsonschema.DRAFT202012.create_resource(schema))
        for reference in _values(schema, "$ref", str):
            if not isinstance(resolver.lookup(reference).contents, dict | bool):
                return f"$ref {reference!r} points to something that isn't a schema."
        # jsonschema would run the patterns of these two itself, with no limit on their time.
        if any(_values(list(schema.values()), "$schema", str)):
            return "$schema belongs at its top only. Remove the others."
        if any(_values(schema, "patternProperties", dict)) and [*_values(schema, "unevaluatedProperties", object)]:
            return "patternProperties can't go with unevaluatedProperties. Use additionalProperties."
    except SchemaError as error:
        return f"at {error.json_path}, {error.message}."
    except exceptions.Unresolvable as error:
        return f"$ref {error.ref!r} points to nothing in this schema."
    except (RecursionError, OverflowError):
        return "it nests too deep, or a pattern in it repeats too often. Write it more simply."
    except (ValueError, TypeError):
        return "a $ref or $id is malformed. Write one as in '#/$defs/name'."
    return None


def _values(part: Any, keyword: str, kind: type) -> Iterator[Any]:
    if isinstance(part, Mapping):
        if keyword in part and isinstance(part[keyword], kind):
            yield part[keyword]
        part = list(part.values())
    if isinstance(part, list):
        for item in part:
            yield from _values(item, keyword, kind)
