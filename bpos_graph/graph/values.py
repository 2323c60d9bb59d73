"""Between Python's values and Neo4j's properties."""

import json
import re
from collections.abc import Mapping
from typing import Any

from neo4j.time import DateTime

_SURROGATE = re.compile("[\ud800-\udfff]")


def storable(value: Any) -> Any:
    """Text, or a list of it, with each lone surrogate replaced, since Neo4j can't hold one."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    return [storable(item) for item in value] if isinstance(value, list) else value


def to_properties(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Fields as Neo4j can store them. Any that had to change are also kept as bytes, under `exact`."""
    properties = {name: storable(value) for name, value in fields.items() if value is not None}
    if altered := {name: fields[name] for name, value in properties.items() if value != fields[name]}:
        properties["exact"] = json.dumps(altered, ensure_ascii=False).encode(errors="surrogatepass")
    return properties


def from_properties(properties: Mapping[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {
        name: value.to_native() if isinstance(value, DateTime) else value for name, value in properties.items()
    }
    if exact := fields.pop("exact", None):
        fields |= json.loads(exact.decode(errors="surrogatepass"))
    return fields
