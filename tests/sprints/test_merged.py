import pytest

from bpos_graph.sprints.merged import is_in, trunks
from tests.runner.repos import make_repo, run_git, write


def lines(**changed):
    return "".join(f"{changed.get(letter, letter)}\n" for letter in "abcdefg")


def commit(repo, files):
    write(repo, files)
    run_git(repo, "add", "-A")
    run_git(repo, "commit", "-qm", "Change\n\nBpos-Job: work")


@pytest.fixture
def repo(tmp_path):
    repo = make_repo(tmp_path / "repo", {"text": lines()})
    run_git(repo, "switch", "-qc", "work")
    commit(repo, {"text": lines(a="A"), "new": b"\0new"})
    run_git(repo, "switch", "-q", "main")
    return repo


@pytest.mark.parametrize(
    ("history", "is_merged"),
    [
        ([], False),
        ([{"text": lines(a="A", c="C"), "new": b"\0new", "other": "x"}], True),
        ([{"text": lines(a="A"), "new": b"\0new"}, {"text": lines(a="later"), "new": "later"}], True),
        ([{"text": lines(a="A")}], False),
        ([{"text": lines(a="A "), "new": b"\0new"}], False),
        ([{"text": lines(g="G"), "new": b"\0new", ".gitattributes": "text merge=ours"}], False),
        ([{"text": lines(a="A"), "new": b"\0other"}], False),
    ],
)
def test_work_is_merged_when_all_its_content_arrived_whatever_the_trailers_say(repo, history, is_merged):
    run_git(repo, "config", "merge.ours.driver", "true")
    for files in history:
        commit(repo, files)
    assert is_in(repo, "work", "main") == is_merged


def test_the_trunks_are_the_default_branch_and_the_current_one_but_no_detached_head(repo):
    run_git(repo, "switch", "-q", "--detach", "work")
    assert trunks(repo) == ["refs/heads/main"]
    run_git(repo, "update-ref", "refs/remotes/origin/trunk", "main")
    run_git(repo, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    run_git(repo, "switch", "-q", "work")
    assert trunks(repo) == ["refs/remotes/origin/trunk", "refs/heads/work"]
