"""A pytest plugin for sprints: a repo, and a scripted model that does what each objective says."""

import re
from collections import Counter

import pytest

from bpos_graph.sprints import program
from bpos_graph.sprints.blueprint import Blueprint
from tests.runner.repos import make_repo, run_git
from tests.shop import grades
from tests.wire import said

PAGES = {
    "skillset.md": "---\nmodels: {fast: claude-haiku-5-5}\nstart: write\n---\n",
    "write.md": "---\noutput: edits\n---\nWrite it.\n",
    "judge.md": "---\nreads: diff\n---\nGrade it.\n",
}


def make_site(folder, skillset):
    return make_repo(folder, {f"pages/{skillset}/{page}": text for page, text in PAGES.items()} | {"shared": "0\n"})


def job(name, **terms):
    """By default it writes a file of its own name."""
    return {"name": name, "objective": f"Write {name} as {name}", **terms}


def blueprint(skillset, *sprints, **terms):
    """Each sprint is a list of jobs, and `terms` go to every sprint."""
    planned = [
        {"name": f"s{number}", "jobs": [{"skillset": skillset, **each} for each in jobs], **terms}
        for number, jobs in enumerate(sprints, 1)
    ]
    return Blueprint.of({"goal": "Build the site", "sprints": planned})


def files(repo, commit):
    names = run_git(repo, "ls-tree", "--name-only", commit).split()
    return {name: run_git(repo, "show", f"{commit}:{name}") for name in names if name != "pages"}


class Writer:
    """Does `Write PATH as TEXT`, or after `, then TEXT` that when sent back. `before` sees each request first."""

    def __init__(self):
        self.writes, self.before = Counter(), lambda path, prompt: None

    def __call__(self, body):
        prompt = said(body)
        path, first, second = re.search(r"# Objective\nWrite (\S+) as (\w+)(?:, then (\w+))?", prompt).groups()
        if "You are grader" in prompt:
            return grades(True)
        self.writes[path] += 1
        text = second if second and "was sent back" in prompt else first
        return self.before(path, prompt) or {"edits": [{"path": path, "content": f"{text}\n"}], "summary": "Done"}


@pytest.fixture
def site(tmp_path, name):
    return make_site(tmp_path / "site", name)


@pytest.fixture
def writer(model):
    model.script = Writer()
    return model.script


@pytest.fixture
def work_sprints(memory, site, name, writer):
    """Works a program of these sprints as far as it goes without a person."""

    def start(*sprints, terms=(), **options):
        return program.start(memory, blueprint(name, *sprints, **dict(terms)), repo=site, **options)

    return start
