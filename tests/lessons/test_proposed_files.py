import pytest

from bpos_graph.errors import InputError, PageError
from bpos_graph.lessons import proposed_files
from bpos_graph.memory.routes import allowed_links
from bpos_graph.procedure.reading import read_skillsets
from bpos_graph.runner.git import git


def written(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.md").write_bytes(text.encode())
    return read_skillsets(folder)[0]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("next: b  # why", "next: [b, b_2]  # why"),
        ("next: 'b'", "next: ['b', b_2]"),
        ("# é\nnext: [ b , end ] # b", "# é\nnext: [ b, b_2 , end ] # b"),
        ("next:\n  - b # one\n  # two\n  - end", "next:\n  - b # one\n  - b_2\n  # two\n  - end"),
        ("next:\n- end\n- b", "next:\n- end\n- b\n- b_2"),
    ],
)
def test_only_the_new_name_is_added_to_a_list(tmp_path, before, after, newline):
    def page(front):
        return f"\ufeff---\n{front}\n---\nnext: b".replace("\n", newline)

    skillset = written(tmp_path, skillset="---\nstart: a\n---\n", a=page(before), b="Old.")
    texts = proposed_files.alternative(tmp_path, skillset, "b", "b_2", "New.", "Job 1")
    assert texts[tmp_path / "a.md"] == page(after)
    assert proposed_files.checked(tmp_path, "x", texts).pages["b_2"].like == "b"


def test_git_applies_the_diff_and_the_alternative_keeps_all_but_the_old_names_and_source(tmp_path):
    (folder := tmp_path / "my pages").mkdir()
    front = "was:\n- z\nsource: |\n  Two\n  lines\n# Kept\nreads: files # too\n".replace("\n", "\r\n")
    skillset = written(folder, skillset="---\r\nstart: a\r\n---", a=f"---\r\n{front}---\r\nOld.")
    texts = proposed_files.alternative(folder, skillset, "a", "a_2", "New\x0cpage.\n---\nuntil: tests", "Job #1")
    (tmp_path / "patch").write_bytes(proposed_files.diff(tmp_path, texts).encode())
    git(tmp_path, "apply", "patch")
    assert {file: file.read_bytes().decode() for file in texts} == texts
    assert texts[folder / "a_2.md"].startswith('---\r\n# Kept\r\nreads: files # too\r\nlike: a\r\nsource: "Job #1"\r\n')
    assert read_skillsets(folder)[0].pages["a_2"].until is None


@pytest.mark.parametrize(
    "page", ["Prose.", "---\n---\nProse.", "---\nnext:\nreads: files\n---\n", "---\nnext: []\n---\n"]
)
def test_a_new_link_keeps_the_unwritten_one_to_the_end(tmp_path, page):
    skillset = written(tmp_path, skillset="---\nstart: [a, b]\n---\n", a=page, b="")
    after = proposed_files.checked(tmp_path, "x", proposed_files.link(tmp_path, skillset, "a", "b")).pages["a"]
    assert (after.next, after.text, after.reads) == (["end", "b"], skillset.pages["a"].text, skillset.pages["a"].reads)


def test_a_file_that_cannot_be_written_leaves_the_others_as_they_were(tmp_path):
    (tmp_path / "a.md").write_bytes(b"Old.\r\n")
    with pytest.raises(InputError, match="can't be written"):
        proposed_files.write_all({tmp_path / name: "New." for name in ("a.md", "b.md", "a.md/c.md")})
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a.md": b"Old.\r\n"}


@pytest.mark.parametrize(
    ("require", "avoid", "stages"),
    [
        (["b"], [], {"b@x", "b@y", "z@x", "z@y"}),
        (["b@y"], [], {"b@y", "z@y"}),
        (["z"], [], {"z@x", "z@y"}),
        (["b"], ["z"], {"b@x", "b@y"}),
        ([], ["b"], {"c@x"}),
    ],
)
def test_an_alternative_answers_to_the_old_name_in_require_and_avoid(pages, require, avoid, stages):
    head = "start: [b, c, z]\nmodels: {x: claude-x, y: claude-y}"
    [skillset] = read_skillsets(pages(skillset=head, b="model: [x, y]", c="", z="model: [x, y]\nlike: b"))
    allowed = allowed_links(skillset, require, avoid)
    assert {link[0] for link, ok in zip(skillset.links, allowed, strict=True) if ok} - {"start"} == stages


@pytest.mark.parametrize(
    ("a", "b", "problem"),
    [
        ("next: c", "like: aa", "Did you mean 'a'"),
        ("next: [b, c]", "like: a", "neither can come after"),
        ("next: c", "next: c\nlike: a\noutput: plan", "'b' has no field 'findings'"),
    ],
)
def test_a_page_that_cannot_stand_in_for_another_is_refused(pages, a, b, problem):
    with pytest.raises(PageError, match=problem):
        read_skillsets(pages(skillset="start: [a, b]", a=a, b=b, c="when: a.findings"))
