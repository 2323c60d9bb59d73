import json

import jsonschema

from bpos_graph.procedure.shipped import SCHEMAS, TEXT, closed, list_of
from bpos_graph.runner.models.form import form_for


def test_a_schema_is_told_in_few_words():
    schema = closed(findings=list_of(closed(path=TEXT, kind={"enum": ["bug", "style"]}), "What to fix."))
    assert form_for(schema).note.splitlines()[1:] == [
        '{"findings": [{"path": string, "kind": "bug" or "style"}, ...]}',
        "findings: What to fix.",
    ]


def test_files_in_code_blocks_become_edits_and_a_repeated_one_counts_once():
    code = 'print("""a\\n`b`""")\n'
    text = f"File: a.py\n```python\n{code}```\n\nFile: b/c\n\n```\n```\n\nFile: a.py\n```\nx\n```\n\nSummary: Done."
    answer = json.loads(form_for(SCHEMAS["edits"]).to_json(text))
    jsonschema.validate(answer, SCHEMAS["edits"])
    assert answer == {"edits": [{"path": "a.py", "content": code}, {"path": "b/c", "content": ""}], "summary": "Done."}


def test_a_schema_that_takes_any_object_is_not_mistaken_for_edits():
    assert "JSON" in form_for({"type": "object"}).note
