"""The instruments and answer schemas that any page may name."""

from typing import Any, NamedTuple

TEXT = {"type": "string"}
SHORT = {"type": "string", "description": "One short line."}


def closed(*optional: str, **properties: Any) -> dict[str, Any]:
    """The schema of an object with these properties and no others."""
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def list_of(items: Any, description: str) -> dict[str, Any]:
    return {"type": "array", "items": items, "description": description}


class Signature(NamedTuple):
    description: str
    schema: dict[str, Any]


_LINE = {"type": "integer", "minimum": 1}

INSTRUMENTS = {
    "files": Signature("The names of the files, and the text of those that the job mentions or has changed.", closed()),
    "list_files": Signature("List the files, or those under a folder.", closed("path", path=TEXT)),
    "read_file": Signature(
        "Read a file, or a range of its lines. The path is relative to the repo's root.",
        closed("first_line", "last_line", path=TEXT, first_line=_LINE, last_line=_LINE),
    ),
    "search": Signature(
        "Find the lines that match a regular expression, in all files or under a path.",
        closed("path", pattern=TEXT, path=TEXT),
    ),
    "diff": Signature("See everything that this job has changed so far.", closed()),
    "tests": Signature("Run the contract's tests.", closed()),
    "citations": Signature("Check that each footnote of this job's documents quotes its source exactly.", closed()),
    "change": Signature("See the change that is under review, with its commits' messages.", closed()),
    "answer": Signature("The job's last answer.", closed()),
    "run": Signature(
        "Run a shell command at the repo's root, with no network. Changes that it makes to files are discarded.",
        closed(command=TEXT),
    ),
}

CHECKS = ("tests", "citations")
"""Those that pass or fail."""

_NAME = {"type": "string", "description": "Up to 40 letters, digits and hyphens, such as add-login."}
# Only what a model may choose: no command, image, model or budget.
_JOB = closed(
    "ticket",
    name=_NAME,
    objective=TEXT,
    criteria=list_of(SHORT, "What must be true when it is done."),
    constraints=list_of(SHORT, "What it must keep to; empty if nothing."),
    skillset=SHORT,
    after=list_of(SHORT, "The names of the jobs whose work it needs; empty if none."),
    ticket=SHORT,
)

_MARK = {"type": "integer", "enum": [0, 1, 2, 3]}

SCHEMAS = {
    "lessons": closed(
        lessons=list_of(
            closed(text=SHORT, page=SHORT, context=list_of(SHORT, "The labels that limit it.")), "Up to three."
        )
    ),
    "scores": closed(novelty=_MARK, specificity=_MARK, relevance=_MARK),
    "contradictions": closed(contradicts=list_of({"type": "integer"}, "Their numbers; empty if none.")),
    "blueprint": closed(sprints=list_of(closed(name=_NAME, jobs=list_of(_JOB, "One or more.")), "In order.")),
    "edits": closed(
        edits=list_of(
            {
                "anyOf": [
                    closed(path=TEXT, content=TEXT),
                    closed(path=TEXT, old=TEXT, new=TEXT),
                    closed(path=TEXT, delete={"type": "boolean", "const": True}),
                ]
            },
            "Each writes a whole file, replaces text that occurs once in a file, or deletes a file.",
        ),
        summary=TEXT,
    ),
    "proposal": closed(reason=TEXT, change={"anyOf": [closed(prose=TEXT), closed(link=SHORT)]}),
    "plan": closed(files=list_of(SHORT, "The paths to change."), steps=list_of(SHORT, "What to do, in order.")),
    "findings": closed(findings=list_of(closed(path=SHORT, problem=SHORT), "What must be fixed; empty if nothing.")),
}
