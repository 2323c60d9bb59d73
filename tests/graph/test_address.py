import os
import subprocess

import pytest
from click.testing import CliRunner

from bpos_graph.cli import server as commands
from bpos_graph.errors import InputError, SetupError
from bpos_graph.graph.address import Address, locate
from bpos_graph.settings import Neo4j, Settings, settings

TEAM = '[neo4j]\nuri = "neo4j+s://team.example"\nusername = "team"\ndatabase = "memory"\n'


@pytest.fixture(autouse=True)
def repo(tmp_path, monkeypatch):
    """A repo, entered two folders down, with no server named anywhere."""
    root = tmp_path / "repo"
    (root / "src/deep").mkdir(parents=True)
    (root / ".git").mkdir()
    monkeypatch.chdir(root / "src/deep")
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("BPOS_HOME", str(tmp_path / "home"))
    yield root
    assert not (tmp_path / "home").exists(), "it fell back to the embedded server"


def test_arguments_outrank_the_environment_which_outranks_the_file(repo, monkeypatch):
    (repo / "bpos.toml").write_text(TEAM)
    monkeypatch.setenv("NEO4J_PASSWORD", "pw")
    assert locate() == Address("neo4j+s://team.example", "team", "pw", "memory")

    monkeypatch.setenv("NEO4J_USER", "ana")
    monkeypatch.setenv("NEO4J_DATABASE", "hers")
    assert locate() == Address("neo4j+s://team.example", "ana", "pw", "hers")

    monkeypatch.setenv("NEO4J_URI", "bolt://env.example:7687")
    monkeypatch.setenv("NEO4J_USERNAME", "bo")
    assert locate() == Address("bolt://env.example:7687", "bo", "pw", "hers")
    assert locate("bolt://[::1]:1", "cy", "", "his") == Address("bolt://[::1]:1", "cy", "", "his")


def test_the_files_login_is_only_for_the_files_server(repo):
    (repo / "bpos.toml").write_text(TEAM)
    assert locate("bolt://other.example", password="pw") == Address("bolt://other.example", "neo4j", "pw", None)


def test_a_named_server_with_no_password_is_an_error(repo):
    (repo / "bpos.toml").write_text(TEAM)
    with pytest.raises(SetupError, match=r"team\.example.*NEO4J_PASSWORD"):
        locate()


def test_a_login_with_no_server_is_an_error():
    with pytest.raises(InputError, match="no server"):
        locate(password="pw")


@pytest.mark.parametrize("uri", ["", "db:7687", "http://db:7474", "bolt://", "bolt://db:port", "bolt://a:hunter2@db"])
def test_a_bad_uri_is_named_by_its_source_and_shows_no_password(uri, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", uri)
    with pytest.raises(InputError, match=r"^NEO4J_URI") as caught:
        locate()
    assert "hunter2" not in str(caught.value)


def test_env_exports_a_named_server_with_any_password_intact(repo, monkeypatch):
    (repo / "bpos.toml").write_text(TEAM)
    monkeypatch.setenv("NEO4J_PASSWORD", "it's $HOME `id`")
    script = CliRunner().invoke(commands.env).stdout + 'echo "$NEO4J_URI|$NEO4J_PASSWORD|$NEO4J_DATABASE"'
    shown = subprocess.check_output(["/bin/sh", "-c", script], text=True, env={})
    assert shown == "neo4j+s://team.example|it's $HOME `id`|memory\n"


def test_status_says_when_another_server_is_in_use(repo):
    (repo / "bpos.toml").write_text(TEAM)
    assert "use neo4j+s://team.example instead" in CliRunner().invoke(commands.status).stdout


def test_with_no_file_pages_are_at_the_repos_root(repo):
    assert settings() == Settings(pages=repo / "pages")


def test_the_nearest_file_is_read_even_if_saved_on_windows(repo):
    (repo / "bpos.toml").write_text('test = "make test"')
    file = repo / "src/bpos.toml"
    text = f'pages = "ways"\ntest = "pytest -q"\nimage = "python:3"\nmodel = "fast"\n{TEAM}'
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    server = Neo4j("neo4j+s://team.example", "team", "memory")
    assert settings() == Settings(repo / "src/ways", "pytest -q", "python:3", "fast", server, file)


def test_a_file_above_the_repo_or_above_a_plain_folder_is_ignored(tmp_path):
    (tmp_path / "bpos.toml").write_text(TEAM)
    (tmp_path / "plain").mkdir()
    assert settings().file is None
    assert settings(tmp_path / "plain").file is None
    assert settings(tmp_path).file == tmp_path / "bpos.toml"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (b'tset = "pytest"', "unknown key 'tset'. Did you mean 'test'?"),
        (b'[neo4j]\nurl = "bolt://db"', "unknown key 'neo4j.url'. Did you mean 'uri'?"),
        (b'[noe4j]\nuri = "bolt://db"', "Did you mean 'neo4j'?"),
        (b'[neo4j]\nuri = "bolt://db"\npassword = "x"', "Set NEO4J_PASSWORD instead"),
        (b'[neo4j]\nusername = "ana"', "has no 'uri'"),
        (b'[neo4j]\nuri = "db"', "'neo4j.uri' is 'db'"),
        (b'neo4j = "bolt://db"', "must be a table"),
        (b"pages = 3", "'pages' must be some text in quotes, not 3"),
        (b'test = "a"\ntest = "b"\n', "line 2"),
        (b'test = "caf\xe9"', "UTF-8"),
    ],
)
def test_a_mistake_in_the_file_is_named_with_the_file(repo, text, problem):
    (repo / "bpos.toml").write_bytes(text)
    with pytest.raises(InputError) as caught:
        locate()
    assert str(caught.value).startswith(f"{repo / 'bpos.toml'}: ")
    assert problem in str(caught.value)
