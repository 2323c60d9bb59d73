from bpos_graph.bridges.commits import find_work
from bpos_graph.bridges.reverts import find_reverts
from bpos_graph.runner.git import resolve
from tests.runner.repos import make_repo, run_git


def test_a_squash_and_its_revert_hold_the_commits_that_it_lists(tmp_path):
    repo = tmp_path / "repo"
    make_repo(repo, {"a.py": "x = 1\n"})
    run_git(repo, "switch", "-c", "work")
    (repo / "a.py").write_text("x = 2\n")
    run_git(repo, "commit", "-am", "Change x")
    work = resolve(repo, "HEAD")
    run_git(repo, "switch", "main")
    run_git(repo, "merge", "--squash", "work")
    run_git(repo, "commit", "--no-edit")
    assert work in find_work(repo, "HEAD")[0].commits
    run_git(repo, "revert", "--no-edit", "HEAD")
    [revert] = find_reverts(repo, "HEAD")
    assert revert.undoes
    assert work in revert.work.commits
