"""Which JSON Schemas a hosted API can enforce without refusing them or barring a valid answer."""

from collections.abc import Iterator, Mapping
from typing import Any

# These only narrow the answers, so an API that lacks them can enforce the rest and leave them to the runner's check.
_BOUNDS = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "format"),
    *("minItems", "maxItems", "uniqueItems"),
}
_NOTES = {"$schema", "$comment", "default", "examples"}
_SHAPE = {"type", "properties", "required", "additionalProperties", "items", "anyOf", "enum", "const"}
_KNOWN = _BOUNDS | _NOTES | _SHAPE | {"title", "description"}

# Anthropic's limits for one request.
_MAX_OPTIONAL = 24
_MAX_UNIONS = 16


def enforceable(schema: Mapping[str, Any]) -> dict[str, Any] | None:
    """The schema without its bounds, or None if it has references, open objects or anything else unusual."""
    every = list(parts(schema))
    if schema.get("type") != "object" or not all(map(_is_plain, every)):
        return None
    unions = sum("anyOf" in part or isinstance(part.get("type"), list) for part in every)
    return _unbounded(schema) if unions <= _MAX_UNIONS and optional_fields(schema) <= _MAX_OPTIONAL else None


def optional_fields(schema: Mapping[str, Any]) -> int:
    return sum(len(part.get("properties", {}).keys() - part.get("required", ())) for part in parts(schema))


def parts(schema: Any) -> Iterator[Any]:
    yield schema
    if isinstance(schema, Mapping):
        items = [schema["items"]] if "items" in schema else []
        for part in [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *items]:
            yield from parts(part)


def _is_plain(part: Any) -> bool:
    if not isinstance(part, Mapping) or part.keys() - _KNOWN:
        return False
    if "anyOf" in part:
        return part.keys() & _SHAPE == {"anyOf"}
    if "enum" in part or "const" in part:
        return not any(isinstance(value, Mapping | list) for value in part.get("enum", [part.get("const")]))
    kind = part.get("type", ())
    kinds = [kind] if isinstance(kind, str) else kind
    if "object" in kinds and part.get("additionalProperties") is not False:
        return False
    return bool(kinds) and ("array" not in kinds or "items" in part)


def _unbounded(schema: Mapping[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in schema.items() if key not in _BOUNDS | _NOTES}
    if "properties" in kept:
        kept["properties"] = {name: _unbounded(part) for name, part in kept["properties"].items()}
    if "anyOf" in kept:
        kept["anyOf"] = [_unbounded(part) for part in kept["anyOf"]]
    if "items" in kept:
        kept["items"] = _unbounded(kept["items"])
    return kept
