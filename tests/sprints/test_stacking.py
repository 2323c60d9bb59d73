from types import SimpleNamespace

import pytest

from bpos_graph.sprints.stacking import Conflict, stack
from tests.runner.repos import make_repo, run_git, write

BASE = {"text": "1\n2\n3\n4\n5\n", "dos": b"1\r\n2\r\n3\r\n4\r\n5\r\n", "picture": b"\0base", "größe *": "0\n"}
RUNNABLE = object()


@pytest.fixture
def stacked(tmp_path):
    """Stacks two changes of one base, and checks the result out. None deletes a file."""
    repo = make_repo(tmp_path, BASE)
    base = run_git(repo, "rev-parse", "HEAD")

    def card(name, change):
        run_git(repo, "checkout", "-q", base)
        for path, content in change.items():
            if content is RUNNABLE:
                (repo / path).chmod(0o755)
            else:
                (repo / path).unlink() if content is None else write(repo, {path: content})
        run_git(repo, "add", "-A")
        run_git(repo, "commit", "-qm", name)
        return SimpleNamespace(name=name, job=SimpleNamespace(commit=run_git(repo, "rev-parse", "HEAD")))

    def stacked(first, second):
        run_git(repo, "checkout", "-q", stack(repo, base, [card("a", first), card("b", second)])["b"])
        return repo

    return stacked


@pytest.mark.parametrize(
    ("first", "second", "path"),
    [
        ({"new": "a\n"}, {"new": "b\n"}, "new"),
        ({"text": None}, {"text": "b\n"}, "text"),
        ({"text": "a\n"}, {"text": None}, "text"),
        ({"new": "a\n"}, {"new/file": "b\n"}, "new"),
        ({"new/file": "a\n"}, {"new": "b\n"}, "new"),
        ({"picture": b"\0a"}, {"picture": b"\0b"}, "picture"),
        ({"größe *": "a\n"}, {"größe *": "b\n", "other": ""}, "größe *"),
    ],
)
def test_a_conflict_names_the_later_job_and_its_paths_in_any_language(stacked, monkeypatch, first, second, path):
    monkeypatch.setenv("LANGUAGE", "de")
    with pytest.raises(Conflict) as caught:
        stacked(first, second)
    assert (caught.value.card.name, caught.value.after) == ("b", ["a"])
    assert str(caught.value) == f"it conflicts with other work in {path}"


def test_changes_that_fit_keep_their_bytes_and_modes(stacked):
    same = {"größe *": None, "new": b"\0same"}
    repo = stacked(
        same | {"dos": b"a\r\n2\r\n3\r\n4\r\n5\r\n", "text": RUNNABLE, "picture": b"\0a"},
        same | {"dos": b"1\r\n2\r\n3\r\n4\r\nb\r\n", "text": "b \n", "empty": ""},
    )
    assert {file.name: file.read_bytes() for file in repo.iterdir() if file.is_file()} == {
        "dos": b"a\r\n2\r\n3\r\n4\r\nb\r\n",
        "text": b"b \n",
        "picture": b"\0a",
        "new": b"\0same",
        "empty": b"",
    }
    assert (repo / "text").stat().st_mode & 0o100


def test_a_new_mode_fits_with_an_earlier_edit(stacked):
    file = stacked({"text": "a\n"}, {"text": RUNNABLE}) / "text"
    assert (file.read_text(), file.stat().st_mode & 0o100) == ("a\n", 0o100)
