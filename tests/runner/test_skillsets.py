"""The shipped skillsets that aren't coding, from their contracts to their ends."""

import shutil

import pytest

import bpos_graph as bpos
from bpos_graph.paths import SHIPPED
from bpos_graph.runner import citations
from bpos_graph.runner.files import Files
from tests.runner.repos import make_repo, run_git
from tests.shop import grades
from tests.wire import said

SOURCES = {"notes/outage.txt": "The queue was down for\n47 minutes on Monday.\n", "half.py": "half = lambda n: n / 2\n"}
CITED = 'It lasted 47 minutes.[^1]\n\n[^1]: notes/outage.txt: "down for 47 minutes"\n'


@pytest.fixture
def work(memory, tmp_path, name, model):
    model.script.replies.update(grader1=[grades(True)], grader2=[grades(True)])

    def work(skillset, replies, **terms):
        shutil.copytree(SHIPPED / "pages" / skillset, tmp_path / "repo" / "pages" / name)
        repo = make_repo(tmp_path / "repo", SOURCES)
        (repo / "half.py").write_text("half = lambda n: n / 0\n")
        run_git(repo, "commit", "-am", "Halve faster")
        model.script.replies.update(replies)
        return bpos.run(memory, "Do it", repo=repo, skillset=name, **terms)

    return work


def document(text):
    return {"edits": [{"path": "report.md", "content": text}], "summary": "Written"}


def test_a_review_is_judged_on_its_answer_though_the_change_fails_its_tests(work, model):
    replies = {"inspect": [{"findings": [{"path": "half.py", "problem": "It divides by 0"}]}], "report": ["Needs work"]}
    result = work("reviewing", replies, route=["inspect@strong", "report"], test="false")
    assert (result.answer, result.is_accepted, result.summary.outcome) == ("Needs work", True, 1)
    assert (result.summary.commit, result.summary.awaits, result.summary.tests) == (None, None, None)
    for part in ("Halve faster", "+half = lambda n: n / 0"):
        assert part in said(model.requests[0])
    assert "# Answer\nNeeds work" in said(model.requests[-1])


@pytest.mark.parametrize("since", ["HEAD", "no-such-branch"])
def test_a_review_of_no_change_is_refused_before_it_starts(work, memory, name, since):
    with pytest.raises(bpos.InputError, match="no change to review"):
        work("reviewing", {}, since=since)
    assert memory.jobs(name) == []


def test_a_misquote_goes_back_to_the_writer_and_the_mended_document_commits(work, model):
    result = work("writing", {"draft": [document(CITED.replace("47", "74")), document(CITED)]}, route=["draft@fast"])
    assert "quotes words that aren't in notes/outage.txt" in said(model.requests[1], -1)
    assert result.summary.commit and result.summary.outcome == 1


def test_a_document_that_keeps_misquoting_scores_nothing_whatever_the_judge_says(work):
    result = work("writing", {"draft": [document(CITED.replace("47", "74"))]}, route=["draft@fast"])
    assert (result.summary.score, result.summary.outcome, result.summary.commit) == (1, 0, None)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (CITED.replace('"d', "“d").replace('s"', "s”") + "```\nx[^9]\n```\n", "Every footnote"),
        ("It was long.", "cites nothing"),
        (CITED.replace("[^1]\n", "[^1][^2]\n"), "[^2] has no footnote"),
        (CITED.replace("notes/outage.txt", "report.md"), "isn't among the files"),
        (CITED.replace("notes/outage.txt", "../secret"), "isn't among the files"),
        (CITED.replace("down for 47 minutes", "down"), "too little"),
        ("Claim.[^1]\n\n[^1]: Everybody knows", "should read"),
    ],
)
def test_a_citation_must_quote_a_source_that_was_there_before(tmp_path, text, problem):
    repo = make_repo(tmp_path / "repo", SOURCES | {"report.md": text})
    assert problem in citations.check(Files(repo), {"report.md": "added"}).output
