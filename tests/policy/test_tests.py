import pytest

from bpos_graph.policy.tests import touched_tests


@pytest.mark.parametrize(
    ("path", "how", "command"),
    [
        ("tests/test_a.py", "modified", "pytest"),
        ("tests/data/expected.json", "deleted", "pytest"),
        ("pkg/a_test.go", "modified", "go test ./..."),
        ("Tests/App/Helper.swift", "modified", "swift test"),
        ("App/SlugTests.cs", "modified", None),
        ("src/conftest.py", "added", "pytest"),
        ("pyproject.toml", "modified", ".venv/bin/pytest -q"),
        ("Makefile", "modified", "make check"),
        ("check.sh", "modified", "./check.sh"),
        ("pytest.py", "added", "python -m pytest"),
    ],
)
def test_a_change_to_what_checks_the_work_is_named(path, how, command):
    assert touched_tests({path: how, "src/slug.py": "modified"}, command) == [path]


def test_new_tests_and_the_source_are_not():
    changed = {"tests/test_new.py": "added", "src/latest.py": "modified", "Makefile": "modified"}
    assert touched_tests(changed, "pytest src") == []
