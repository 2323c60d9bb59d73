import json
import os
from pathlib import Path

import pytest

from bpos_graph.procedure.reading import read_skillsets
from tests.skills import STEPPED, lost, snapshot, write_skill

PUBLISHED = Path(__file__).parents[4] / "shared" / "data" / "skills"


def pages_of(name):
    return [path.read_text() for path in Path("pages", name).glob("*.md")]


@pytest.mark.skipif(not PUBLISHED.is_dir(), reason="The published skills aren't here.")
def test_published_skills_import_with_every_word(bpos):
    results = bpos("import", "skills", PUBLISHED, "--json")
    assert len(results) == len(read_skillsets(Path("pages"))) == 39
    for result in results:
        assert not lost(Path(result["source"]).read_text(), *pages_of(result["skillset"]))


def test_steps_become_stages_and_the_rest_rules_that_lead_to_the_kept_files(bpos):
    write_skill(
        ".claude/skills/a", "\ufeff" + STEPPED.replace("\n", "\r\n"), **{"reference.md": "R", "a/b.png": b"\xff\0"}
    )
    Path(".claude/skills/a/a/b.png").chmod(0o755)
    bpos("import", "skills", ".")
    [skillset] = read_skillsets(Path("pages"))
    assert skillset.links == [("start", "build"), ("build", "publish"), ("publish", "end")]
    assert "Never on Friday" in skillset.rules
    kept = Path(skillset.rules.split("`")[1])
    assert (kept / "reference.md").read_text() == "R"
    assert (kept / "a/b.png").read_bytes() == b"\xff\0"
    assert os.access(kept / "a/b.png", os.X_OK)
    assert skillset.pages["build"].source == "imported from ../../.claude/skills/a/SKILL.md"


def test_a_source_in_the_home_folder_is_recorded_without_its_name(bpos, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path_factory.mktemp("someone")))
    bpos("import", "skills", write_skill(home / "skills/a"))
    assert json.loads(Path("pages/release/imported.json").read_text())["source"] == "~/skills/a/SKILL.md"
    assert not any(b"someone" in content for content, _ in snapshot("pages").values())
    assert bpos("import", "skills", home) == "1 unchanged.\n"


def test_secrets_huge_files_and_links_that_leave_are_not_copied(bpos, monkeypatch):
    monkeypatch.setattr("bpos_graph.bridges.skills.files.MAX_FILE", 100)
    beside = {".env": "A=1", ".env.example": "A=", "id_rsa": "k", "big": "x" * 101, "run.sh": "ghp_" + "a1" * 18}
    skill = write_skill("in/a", **beside)
    (skill / "out").symlink_to(write_skill("private").resolve())
    (skill / "out.md").symlink_to("../../private/SKILL.md")
    (skill / "plain.txt").symlink_to(".env")
    (skill / "loop").symlink_to("loop")
    os.mkfifo(skill / "pipe")
    [result] = bpos("import", "skills", skill / "SKILL.md", "--json")
    kept = {name: content for name, (content, _) in snapshot("pages/release/files").items()}
    assert kept == {".env.example": b"A=", "run.sh": b"[masked]"}
    assert len(result["notes"]) == 9


def test_a_bad_skill_stops_no_other_and_no_name_is_taken_twice(bpos):
    write_skill("pages/release", "Mine", **{"skillset.md": "Mine"})
    mine = snapshot("pages/release")
    for folder, text in {"a": b"\xff", "b": "", "c": STEPPED, "c/inner": STEPPED, "My Skill!": "No front"}.items():
        write_skill(f"in/{folder}", text)
    write_skill("in/d", "---\nname: ../../Up\n---\nText")
    write_skill("in/e", "---\nname: unclosed\nText")
    results = bpos("import", "skills", "in", "--json", code=1)
    assert [each["skillset"] for each in results] == ["my-skill", None, None, "release-2", "release-3", "up", "e"]
    assert snapshot("pages/release") == mine
    assert Path("pages/release-2/files/inner/SKILL.md").exists()


def test_importing_again_changes_nothing_even_from_the_root_of_the_repo(bpos):
    write_skill(".", **{"reference.md": "R"})
    bpos("import", "skills", ".")
    before = snapshot(".")
    assert bpos("import", "skills", ".") == "1 unchanged.\n"
    assert snapshot(".") == before


def test_a_changed_source_updates_around_the_users_edits_and_never_over_them(bpos):
    bpos("import", "skills", write_skill("in/a"))
    build = Path("pages/release/build.md")
    build.write_text(build.read_text() + "Mine.")
    changed = STEPPED + "More."
    assert "1 updated" in bpos("import", "skills", write_skill("in/a", changed))
    assert not lost(changed + " Mine", *pages_of("release"))

    before = snapshot("pages")
    write_skill("in/a", changed.replace("Publish", "Upload"))
    assert "both you and its source changed build.md" in bpos("import", "skills", "in", code=1)
    assert snapshot("pages") == before
    build.rename("build.md")
    bpos("import", "skills", "in")
    assert list(read_skillsets(Path("pages"))[0].pages) == ["build", "upload"]


def test_an_update_that_would_break_the_users_own_page_is_not_made(bpos):
    bpos("import", "skills", write_skill("in/a"))
    head = Path("pages/release/skillset.md")
    head.write_text(head.read_text().replace("start: build", "start: [build, quick]"))
    Path("pages/release/quick.md").write_text("---\nnext: publish\n---\n")
    before = snapshot("pages")
    write_skill("in/a", STEPPED.replace("Publish", "Upload"))
    assert "pages/release/quick.md:2" in bpos("import", "skills", "in", code=1)
    assert snapshot("pages") == before


def test_a_skill_that_was_moved_or_is_linked_twice_keeps_one_skillset(bpos):
    bpos("import", "skills", write_skill("in/a"))
    Path("in/a").rename("in/b")
    Path("in/c").symlink_to("b")
    assert [(r["status"], r["skillset"]) for r in bpos("import", "skills", "in", "--json")] == [("updated", "release")]


def test_a_skill_leaves_imported_runs_their_name(bpos):
    [result] = bpos("import", "skills", write_skill("in/a", "---\nname: imported\n---\nText"), "--json")
    assert result["skillset"] == "imported-2"
