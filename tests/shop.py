"""A repo whose tests fail, and a scripted model that works on it through the shipped coding skillset."""

import re
import shutil
from collections import Counter

from bpos_graph.paths import SHIPPED
from tests.runner.repos import make_repo
from tests.wire import said

TEST = "python3 -m unittest"
CRITERIA = ["double(2) is 4", "double(3) is 6"]
FILES = {
    "double.py": "def double(n):\n    return None\n",
    "test_double.py": (
        "import unittest\nfrom double import double\n\nclass Test(unittest.TestCase):\n"
        + "".join(f"    def test_{n}(self):\n        self.assertEqual(double({n}), {2 * n})\n" for n in (1, 2, 3))
    ),
    ".gitignore": "ignored/\n",
}


def make_shop(folder, skillset):
    shutil.copytree(SHIPPED / "pages" / "coding", folder / "pages" / skillset)
    return make_repo(folder, FILES)


def edits(**files):
    return {"edits": [{"path": f"{name}.py", "content": text} for name, text in files.items()], "summary": "Done"}


def returning(expression):
    return edits(double=f"def double(n):\n    return {expression}\n")


def grades(*met):
    return {"criteria": [{"evidence": "In the diff", "met": each} for each in met]}


RIGHT = returning("2 * n")
USUAL = {
    "plan": [{"files": ["double.py"], "steps": ["Multiply by two"]}],
    "write_tests": [edits()],
    "implement": [RIGHT],
    "review": [{"findings": []}],
    "grader1": [grades(True, True)],
    "grader2": [grades(True, True)],
}


def speaker(body):
    [(page, grader)] = re.findall(r"^# (?:Your stage: (\w+)|You are grader (\d))$", said(body), re.MULTILINE)
    return page or f"grader{grader}"


class Script:
    """Each page, and each grader, gives its replies in turn and then repeats the last. One may be a function."""

    def __init__(self):
        self.replies, self.calls = dict(USUAL), Counter()

    def __call__(self, body):
        who = speaker(body)
        reply = self.replies[who][min(self.calls[who], len(self.replies[who]) - 1)]
        self.calls[who] += 1
        return reply(body) if callable(reply) else reply
