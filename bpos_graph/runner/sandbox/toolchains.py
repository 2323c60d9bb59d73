"""The parts of the host that a build needs. They are listed by name, since credentials lie right beside them."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

SYSTEM = [Path(name) for name in ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")]

_ETC = (
    "alternatives fonts group java* ld.so.* localtime maven/logging maven/m2.conf mime.types os-release passwd "
    "protocols python3* services ssl/certs ssl/openssl.cnf timezone"
)
# The variable that moves a version manager or a package cache, where it is otherwise, and its parts.
_HOMES = (
    ("ASDF_DATA_DIR", "~/.asdf", "bin installs lib plugins shims"),
    ("CARGO_HOME", "~/.cargo", "bin git registry"),
    ("GOMODCACHE", "~/go/pkg/mod", "."),
    ("GOPATH", "~/go", "pkg/mod"),
    ("MAVEN_USER_HOME", "~/.m2", "repository wrapper"),
    ("PYENV_ROOT", "~/.pyenv", "bin libexec plugins pyenv.d shims version versions"),
    ("RBENV_ROOT", "~/.rbenv", "bin libexec rbenv.d shims version versions"),
    ("RUSTUP_HOME", "~/.rustup", "settings.toml toolchains"),
    ("UV_PYTHON_INSTALL_DIR", "~/.local/share/uv/python", "."),
)
# What lies beside a `bin` folder and belongs to its programs, by a file that tells the kind of installation.
_BESIDE = {
    "bin": "include lib lib64 libexec",
    "pyvenv.cfg": "pyvenv.cfg share src",
    "conda-meta": "*-conda-* share ssl",
    "pkg/tool": "VERSION api go.env pkg src",
    "lib/modules": "conf jmods release",
    "bin/mvn": "boot conf/logging",
    "Cellar": "Cellar opt share",
}
_PROGRAM_FOLDERS = {"bin", "sbin", "shims"}
_VARIABLES = (
    *(variable for variable, _, _ in _HOMES),
    *("CONDA_PREFIX", "GOROOT", "JAVA_HOME", "PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "VIRTUAL_ENV"),
)


def host_variables() -> dict[str, str]:
    """The variables that say where the tools are, and no others."""
    found = {name: os.environ[name] for name in _VARIABLES if name in os.environ}
    return found | {"HOME": str(Path.home()), "PATH": os.pathsep.join(map(str, search_path()))}


def search_path() -> list[Path]:
    """The host's PATH, with an activated environment first and the system's own folders last."""
    active = [f"{os.environ[name]}/bin" for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
    listed = os.get_exec_path()
    folders = [*(folder for folder in active if folder not in listed), *listed, "/usr/bin", "/bin"]
    return [Path(os.path.normpath(folder)) for folder in dict.fromkeys(folders) if folder.startswith("/")]


def host_tools(venv: Path | None) -> list[Path]:
    """The system, the installations that PATH and the venv lead to, and their package caches."""
    found = [*SYSTEM, *_parts(Path("/etc"), _ETC), *_parts(Path.home(), ".tool-versions")]
    for variable, default, parts in _HOMES:
        found += _parts(Path(os.environ.get(variable) or default).expanduser(), parts)
    homes = [Path(os.environ[name]) for name in ("GOROOT", "JAVA_HOME") if os.environ.get(name)]
    folders = [*search_path(), *(home / "bin" for home in [*homes, venv] if home)]
    return outermost([*found, *_installations(folders)])


def interpreter(venv: Path) -> list[Path]:
    """The Python that a venv was made from, unless it is the system's."""
    found = outermost([*SYSTEM, *_installations([venv / "bin"])])
    return [path for path in found if not any(path.is_relative_to(folder) for folder in SYSTEM)]


def _installations(folders: Iterable[Path]) -> Iterator[Path]:
    """Each folder of programs and what belongs to it, then the same for wherever its programs link to."""
    queue, seen = list(folders), set()
    for folder in queue:
        if folder in seen or folder.name not in _PROGRAM_FOLDERS or not os.access(folder, os.R_OK | os.X_OK):
            continue
        seen.add(folder)
        yield folder
        # What lies beside ~/bin is the user's own.
        if folder.parent != Path.home():
            for sign, parts in _BESIDE.items():
                if os.access(folder.parent / sign, os.F_OK):
                    yield from _parts(folder.parent, parts)
        real = folder.resolve()
        linked = _link_targets(folder, folder.stat().st_mtime_ns) if folder == real else {real}
        queue += [*_made_from(folder.parent), *linked]


@lru_cache
def _link_targets(folder: Path, _changed_at: int) -> set[Path]:
    """The folders that its symlinks point to, at the first hop and at the last. /usr/bin has hundreds."""
    links = [entry.path for entry in os.scandir(folder) if entry.is_symlink()]
    hops = {os.path.normpath(folder / Path(link).readlink()) for link in links}
    return {Path(target).parent for hop in hops for target in (hop, os.path.realpath(hop))}


def _made_from(venv: Path) -> Iterator[Path]:
    """A venv whose interpreter is a copy has no link to follow, only this setting."""
    if (settings := venv / "pyvenv.cfg").is_file():
        for line in settings.read_text(errors="replace").splitlines():
            key, _, value = line.partition("=")
            if key.strip() == "home":
                yield Path(value.strip())


def _parts(folder: Path, patterns: str) -> list[Path]:
    if not os.access(folder, os.R_OK | os.X_OK):
        return []
    return [path for pattern in patterns.split() for path in ([folder] if pattern == "." else folder.glob(pattern))]


def outermost(paths: Iterable[Path]) -> list[Path]:
    """Those that exist and are inside no other. One that holds the whole home folder is no toolchain."""
    kept: list[Path] = []
    home = Path.home().resolve()
    for path in sorted(set(paths)):
        is_safe = path in SYSTEM or (path.is_absolute() and not home.is_relative_to(os.path.realpath(path)))
        if is_safe and os.access(path, os.R_OK) and not (kept and path.is_relative_to(kept[-1])):
            kept.append(path)
    return kept
