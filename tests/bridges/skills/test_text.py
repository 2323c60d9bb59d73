from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from bpos_graph.bridges.skills.steps import split
from bpos_graph.bridges.skills.text import LOOSE, markdown, parse
from bpos_graph.procedure.document import Document
from tests.skills import lost

PIECES = [
    *["---\n", "\n", "\n", "  ", "\t", "name: ", "description: ", "allowed-tools: ", "- ", "# ", " #", "|", ">", "'"],
    *[
        '"',
        "[",
        "]",
        "{",
        "}",
        ": ",
        "&",
        "*",
        "!",
        "?",
        "...\n",
        " word ",
        " 1 ",
        " é ",
        "```\n",
        "## Step 1 ",
        "\x85",
    ],
    *["## Step 2 ", "### Phase 3: end\n", "===\n", "\u2028", "\x1b"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("Use when: it rains", "Use when: it rains"),
        ("Paint it #0066FF today", "Paint it #0066FF today"),
        ('"Quoted: yes"', "Quoted: yes"),
        ('"Go" or "stop"', '"Go" or "stop"'),
        (">\n  Folded\n  lines", "Folded lines"),
        ("[name] or --list", "[name] or --list"),
        ("!important {{thing}}", "!important {{thing}}"),
        ("no", "no"),
    ],
)
def test_a_value_is_read_as_its_author_meant_it(written, value):
    assert parse(f"---\ndescription: {written}\nname: a\n---\nBody") == ({"description": value, "name": "a"}, "Body")


@pytest.mark.parametrize("written", [" Read Grep", " [Read, Grep]", "\n  - Read\n  - Grep", "\n- Read\n- Grep"])
def test_allowed_tools_may_be_text_or_a_list(written):
    assert parse(f"---\nallowed-tools:{written}\n---\n").fields == {"allowed-tools": "Read Grep"}


@pytest.mark.parametrize(
    ("body", "pages"),
    [
        ("## Step 1: Build\n## **Step 2** - Ship it", ["build", "ship-it"]),
        ("## Phase 1\n### Step 1\n### Step 2\n## Phase 2\n### Step 1", ["step-1", "step-2"]),
        ("## Step 1: Start\n## Step 1.5: Judge\n## Step 2: End", ["start-step", "judge-step", "end-step"]),
        ("## Step 1: Test\n## Step 2: README\n## Step 3: Test", ["test", "readme-step", "test-2"]),
        ("# Create\n## Step 1\n## Step 2\n# Delete\n## Step 1\n## Step 2", ["follow"]),
        ("```\n# Step 1\n# Step 2\n```", ["follow"]),
        ("> # Step 1\n> # Step 2", ["follow"]),
        ("## An example\n### Step 1\n### Step 2", ["follow"]),
        ("## 1. Concepts\n## 2. Patterns", ["follow"]),
        ("## Step 1: Alone", ["follow"]),
    ],
)
def test_only_the_headings_of_one_procedure_make_stages(body, pages):
    assert list(split(body)[1]) == pages


@settings(max_examples=200)
@given(texts, texts)
def test_any_text_is_read_and_written_without_losing_a_word(front, body):
    text = f"---\nname: {front}\n---\n{body}"
    fields, body = parse(text)
    rules, pages = split(body)
    kept = [*fields, *fields.values(), rules, *pages.values()]
    assert set(lost(text, *kept)) <= {key for key in fields if text.count(key) > 1} - {LOOSE}
    written = markdown({"skill": fields}, "").split("---")[1]
    assert yaml.safe_load(written) == Document(Path("skillset.md"), written).values == {"skill": fields}
