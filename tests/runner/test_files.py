import os
import shutil

import pytest

from bpos_graph.errors import AgentError
from bpos_graph.runner.files import MAX_FILE_BYTES, MAX_MATCHES, Files
from tests.runner.repos import make_repo, run_git, write


@pytest.fixture
def root(tmp_path):
    write(tmp_path, {"outside/secret": "hunter2\n", "outside/é.py": "hunter2\n"})
    return make_repo(tmp_path / "repo", {"a.py": "one\ntwo\fhalf\nthree", "lib/é.py": "x = 12\nx = 12\n", "bin": b"\0"})


@pytest.fixture
def files(root):
    return Files(root)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_tracked_files_are_listed_and_read_by_line(files, root):
    write(root, {"untracked": ""})
    assert files.names() == ["a.py", "bin", "lib/é.py"]
    assert files.read("./lib/../a.py") == "one\ntwo\fhalf\nthree"
    assert files.read("a.py", 2, 2) == "two\fhalf\n"
    assert files.read("a.py", 3, 99) == "three"
    assert files.read("untracked") == ""
    for first, last, message in ((0, None, "has 3 lines"), (4, None, "has 3 lines"), (2, 1, "before")):
        with pytest.raises(AgentError, match=message):
            files.read("a.py", first, last)


def test_no_path_leaves_the_workspace(files, root, tmp_path):
    for name, target in {"out": "../outside", "dangling": "../outside/new", "meta": ".git", "loop": "loop"}.items():
        (root / name).symlink_to(target)
    before = contents(tmp_path)
    paths = [
        *("../outside/secret", "lib/../../outside/secret", "..", str(tmp_path / "outside/secret"), str(root / "a.py")),
        *("out/secret", "out/new/file", "out/../outside/secret", "loop/../out/secret", "loop/x", "meta/config"),
        *(".git", ".git/config", ".GIT/config", "lib/.Git/hooks/x", ".git./x", "GIT~1/x", ".g\u200cit/x", "a\\.git"),
        *("a\0b", "a\ud83d", " ", "x" * 300, "x/" * 3000),
    ]
    for path in paths:
        for attempt in (
            lambda path: files.read(path),
            lambda path: files.search("hunter", path),
            lambda path: files.apply([{"path": path, "content": "x"}]),
            lambda path: files.apply([{"path": path, "old": "hunter2", "new": "x"}]),
            lambda path: files.apply([{"path": path, "delete": True}]),
        ):
            with pytest.raises(AgentError):
                attempt(path)
    with pytest.raises(AgentError, match="leads out"):
        files.apply([{"path": "dangling", "content": "x"}])
    assert contents(tmp_path) == before


def test_a_symlink_is_written_through_and_deleted_itself(files, root, tmp_path):
    (root / "link").symlink_to("a.py")
    (root / "out").symlink_to("../outside")
    assert files.apply([{"path": "link", "content": "new"}]) == ["a.py"]
    assert files.apply([{"path": "link", "delete": True}, {"path": "out", "delete": True}]) == ["link", "out"]
    assert (root / "a.py").read_text() == "new"
    assert (tmp_path / "outside/secret").exists()


def test_what_is_not_a_text_file_is_refused_by_name(files, root):
    os.mkfifo(root / "pipe")
    write(root, {"huge": ""})
    os.truncate(root / "huge", MAX_FILE_BYTES + 1)
    for path, message in {"lib": "folder.*é.py", "pipe": "not a regular", "bin": "binary", "huge": "too many"}.items():
        with pytest.raises(AgentError, match=message):
            files.read(path)
        with pytest.raises(AgentError, match=message):
            files.apply([{"path": path, "content": ""}])
    assert files.apply([{"path": "bin", "delete": True}, {"path": "huge", "delete": True}]) == ["bin", "huge"]


def test_a_search_gives_path_line_and_text_whatever_the_users_settings(files, root):
    for key, value in {"grep.column": "true", "color.grep": "always", "grep.patternType": "fixed"}.items():
        run_git(root, "config", key, value)
    assert files.search(r"\d+|^one") == "a.py:1:one\nlib/é.py:1:x = 12\nlib/é.py:2:x = 12"
    assert files.search("one", "lib") == files.search("--help") == "No matches."
    for pattern in ("f(", "", "\0"):
        with pytest.raises(AgentError, match="regular expression"):
            files.search(pattern)


def test_a_search_is_bounded_and_stays_inside(files, root):
    write(root, {"a.py": ("y" * 1000 + "\n") * 1000})
    *matches, note = files.search("y").splitlines()
    assert len(matches) == MAX_MATCHES
    assert matches[0] == f"a.py:1:{'y' * 300} [line cut]"
    assert "narrow" in note
    shutil.rmtree(root / "lib")
    (root / "lib").symlink_to("../outside")
    assert files.search("hunter2") == "No matches."


def test_edits_apply_in_order(files, root):
    touched = files.apply(
        [
            {"path": "new/deep/c.py", "content": "c = 1\n", "old": None, "new": None, "delete": False},
            {"path": "new/deep/c.py", "old": "1", "new": r"'\1'"},
            {"path": "lib/é.py", "delete": True},
            {"path": "a.py", "delete": True},
            {"path": "a.py/inner", "content": ""},
        ]
    )
    assert touched == ["new/deep/c.py", "lib/é.py", "a.py", "a.py/inner"]
    assert files.read("new/deep/c.py") == "c = '\\1'\n"
    assert sorted(path.name for path in root.iterdir()) == [".git", "a.py", "bin", "new"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"path": "lib/é.py", "old": "x = 12", "new": ""}, r"Edit 4: .* 2 times .*\(lines 1, 2\)"),
        ({"path": "a.py", "old": "aa", "new": ""}, "2 times"),
        ({"path": "lib/é.py", "old": "x=12", "new": ""}, "does not occur.*line 1: 'x = 12'"),
        ({"path": "a.py", "old": "", "new": "x"}, "`old` is empty"),
        ({"path": "é.py", "old": "x", "new": "y"}, "Did you mean lib/é.py"),
        ({"path": "absent", "delete": True}, "does not exist"),
        ({"path": "lib", "delete": True}, "is a folder"),
        ({"path": "bin", "old": "x", "new": "y"}, "earlier edit"),
        ({"path": "a.py", "content": "x", "delete": True}, "has path, content, delete"),
        ({"path": "a.py", "old": "a"}, "has path, old"),
        ({"path": "a.py", "content": 1}, "text values"),
        ({"path": "a.py", "content": "\ud83d"}, "surrogate"),
        ({"path": "a.py/under-a-file", "content": ""}, "Not a directory"),
        ({"path": "new", "content": ""}, "Can't use new"),
    ],
)
def test_one_bad_edit_is_explained_and_none_is_applied(files, root, edit, message):
    before = contents(root)
    good = [{"path": "a.py", "content": "aaa"}, {"path": "new/x", "content": ""}, {"path": "bin", "delete": True}]
    with pytest.raises(AgentError, match=f"{message}.*No edit was applied"):
        files.apply([*good, edit])
    assert contents(root) == before


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (b"\xef\xbb\xbfa\r\nb\r\nc\r\n", {"old": "a\nb", "new": "x\ny\nz"}, b"\xef\xbb\xbfx\r\ny\r\nz\r\nc\r\n"),
        (b"\xef\xbb\xbfa\r\n", {"content": "x\ny\r\n"}, b"\xef\xbb\xbfx\r\ny\r\n"),
        (b"a\r\nb\r\n", {"old": "\nb", "new": ""}, b"a\r\n"),
        (b"a\nb\r\nc\nd\r\ne\n", {"old": "b\nc", "new": "x\ny"}, b"a\nx\ny\nd\r\ne\n"),
        (b"caf\xe9\na\n", {"old": "a\n", "new": "é\n"}, b"caf\xe9\n\xc3\xa9\n"),
    ],
)
def test_an_edit_keeps_newlines_bom_odd_bytes_and_mode(files, root, before, edit, after):
    write(root, {"f": before})
    (root / "f").chmod(0o555)
    assert not {"\r", "\ufeff"} & set(files.read("f"))
    files.apply([{"path": "f", **edit}])
    assert (root / "f").read_bytes() == after
    assert (root / "f").stat().st_mode & 0o777 == 0o555


def test_a_submodule_is_not_edited(files, root):
    run_git(root, "update-index", "--add", "--cacheinfo", f"160000,{run_git(root, 'rev-parse', 'HEAD')},sub")
    with pytest.raises(AgentError, match="submodule"):
        files.apply([{"path": "sub/x", "content": ""}])
