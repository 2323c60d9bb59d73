from pathlib import Path

import pytest

from bpos_graph.paths import SHIPPED
from tests.skills import STEPPED, lost, valid_front_matter, write_skill

pytestmark = pytest.mark.usefixtures("connected")

ODD = f"""\
description: Use when: it is #0066FF --- {"long " * 250}tail
# A comment
compatibility: {"needs " * 90}
allowed-tools:
  - Read
  - Bash(git:*)
version: 1.10
hooks: {{Stop: [done]}}
metadata:
  team: shop"""


def test_import_then_export_keeps_every_word_in_its_order_and_every_file(bpos, name):
    text = STEPPED.replace("release", name.upper()).replace("description: Ship it.", ODD) + "db://me:hunter2@host {{x}}"
    bpos("import", "skills", write_skill("in/a", text, **{"reference.md": "R"}))
    bpos("sync")
    path = Path(bpos("export", "skill", name, "--json")["path"])
    assert not lost(text, path.read_text())
    assert text.partition("\n---\n")[2] in path.read_text()
    front = valid_front_matter(path)
    assert front["allowed-tools"] == "Read Bash(git:*)"
    assert (front["metadata"]["team"], front["metadata"]["version"]) == ("shop", "1.10")
    assert (path.parent / "reference.md").read_text() == "R"
    assert "there is no evidence" in path.read_text()
    assert "Pass --pages" in bpos("export", "skill", name, "--pages", "elsewhere", code=1)


def test_the_best_route_is_exported_for_each_context_with_its_evidence(bpos, memory, pages, name):
    memory.sync(pages(skillset="start: [a, b]", a="", b=""))
    for route, size, score in [("a", "big", 0), ("b", "big", 1), ("a", "small", 1), ("b", "small", 0.4)] * 12:
        memory.start(name, "Go", route=route, context={"size": size}).observe(score)
    assert bpos("export", "skill", name, "--context", "size=small", "--json")["route"] == ["a"]
    text = Path(bpos("export", "skill", name, "--context", "size=big", "--json")["path"]).read_text()
    assert "The prose of b." in text
    assert "The prose of a." not in text
    assert "48, of which 24 took this route, with a mean outcome of 0.70" in text
    assert "with size=big: 12" in text
    assert "The runner-up is a" in text


def test_a_pages_terms_are_put_in_words(bpos, name):
    for page in (SHIPPED / "pages" / "coding").glob("*.md"):
        write_skill(f"pages/{name}", **{page.name: page.read_text()}).joinpath("SKILL.md").unlink()
    bpos("sync")
    path = Path(bpos("export", "skill", name, "--json")["path"])
    valid_front_matter(path)
    for words in ("## Step 1: ", "until the check `tests` passes", "runs on claude-"):
        assert words in path.read_text()


def test_an_export_overwrites_only_an_untouched_export_and_only_from_synced_pages(bpos, name):
    source = write_skill(f"skills/{name}", STEPPED.replace("release", name))
    bpos("import", "skills", source)
    bpos("sync")
    assert "isn't an export" in bpos("export", "skill", name, code=1)
    bpos("export", "skill", name, "--into", "out")
    path = Path(bpos("export", "skill", name, "--into", "out", "--json")["path"])
    path.write_text(path.read_text().replace("Friday", "Monday"))
    assert "edited since" in bpos("export", "skill", name, "--into", "out", code=1)
    Path(f"pages/{name}/publish.md").write_text("Other words.")
    assert "bpos sync" in bpos("export", "skill", name, "--into", "new", code=1)
