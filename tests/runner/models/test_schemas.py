import pytest

from bpos_graph.procedure.shipped import SCHEMAS, TEXT, closed
from bpos_graph.runner.models.schemas import enforceable


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_shipped_schemas_can_be_enforced(name):
    assert enforceable(SCHEMAS[name])["properties"].keys() == SCHEMAS[name]["properties"].keys()


def test_bounds_are_dropped_but_fields_that_share_their_names_are_not():
    schema = closed(pattern={"anyOf": [{"type": "integer", "minimum": 1}, {"type": "string", "pattern": "^a"}]})
    assert enforceable(schema) == closed(pattern={"anyOf": [{"type": "integer"}, TEXT]})


@pytest.mark.parametrize(
    "field",
    [
        True,
        {},
        {"$ref": "#"},
        {"type": "object"},
        {"type": ["object", "null"], "properties": {"a": TEXT}},
        {"type": "array"},
        {"type": "array", "items": [TEXT]},
        {"type": "string", "x-ours": 1},
        {"oneOf": [TEXT, {"type": "null"}]},
        {"enum": [{"a": 1}]},
        closed(*(f"f{n}" for n in range(25)), **{f"f{n}": TEXT for n in range(25)}),
        closed(**{f"f{n}": {"type": ["string", "null"]} for n in range(17)}),
    ],
)
def test_what_an_api_would_refuse_or_narrow_is_not_enforced(field):
    assert enforceable(closed(field=field)) is None
