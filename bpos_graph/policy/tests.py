"""Tell when a change touches the tests that it is checked by."""

import re
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import PurePosixPath

TEST_FOLDERS = {"test", "tests", "testing", "__tests__", "spec", "specs", "testdata", "__snapshots__"}
TEST_FILES = [
    *("test_*", "test.*", "tests.*", "*_test.*", "*_tests.*"),
    *("*.test.*", "*.spec.*", "*_spec.*", "*Test.*", "*Tests.*"),
]

# These decide which tests run, or run before them, so even a new one can turn a failure into a pass.
HARNESS = [
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "noxfile.py"),
    *("sitecustomize.py", "usercustomize.py", "*.pth", "jest.config.*", "vitest.config.*", ".mocharc*", ".rspec"),
]
CONFIGURED_BY = {
    "pytest": ["pyproject.toml", "setup.cfg"],
    "tox": ["pyproject.toml", "setup.cfg"],
    "make": ["Makefile", "makefile", "GNUmakefile", "*.mk"],
    "just": ["justfile", "Justfile"],
    "npm": ["package.json"],
    "pnpm": ["package.json"],
    "yarn": ["package.json"],
    "mvn": ["pom.xml"],
}


def touched_tests(changed: Mapping[str, str], command: str | None) -> list[str]:
    """The changed paths that the test command depends on. A new test beside the old ones isn't among them."""
    words = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", command or "")}
    programs = {PurePosixPath(word).name for word in words}
    harness = HARNESS + [name for program in programs for name in CONFIGURED_BY.get(program, [])]

    def matters(path: PurePosixPath, is_new: bool) -> bool:
        if str(path) in words or any(fnmatch(path.name, pattern) for pattern in harness):
            return True
        if is_new:
            # `python -m pytest` would import a new pytest.py, or pytest/__main__.py, in the real one's place.
            return path.parts[0].removesuffix(".py") in {"pytest", "_pytest", "unittest", "doctest"}
        in_folder = any(folder.lower() in TEST_FOLDERS for folder in path.parts[:-1])
        return in_folder or any(fnmatch(path.name, pattern) for pattern in TEST_FILES)

    return sorted(path for path, how in changed.items() if matters(PurePosixPath(path), how == "added"))
