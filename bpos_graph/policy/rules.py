"""A repo's `bpos-policy.toml`: what agents may not do."""

import os
import re
from collections.abc import Callable, Iterable
from fnmatch import translate
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from bpos_graph import sizes
from bpos_graph.errors import InputError

FILENAME = "bpos-policy.toml"
MAX_PATTERNS = 1000
MAX_PATTERN_BYTES = 255

PROTECTED = ("/.git", "!/.git/*.lock", "/.env")
GOVERNANCE = (
    *("/.git", "!/.git/*.lock", "!/.git/info/exclude", ".githooks", ".husky", ".pre-commit-config.yaml", "lefthook.*"),
    *("/.github/workflows", "/.github/actions", "CODEOWNERS", ".gitlab-ci.yml", "/.ci", "/.circleci", "/.buildkite"),
    *("Jenkinsfile", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml"),
    *("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", "/.github/copilot-instructions.md", ".cursorrules"),
    *(".claude", ".codex", ".cursor", ".gemini", ".mcp.json"),
)
SECRETS = (
    *(".env", ".env.*", "*.env", ".netrc", ".pypirc", ".git-credentials", "credentials.json"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.key", "*.p12", "*.pfx", "*.tfstate"),
    *(pattern for kind in ("example", "sample", "template", "dist") for pattern in (f"!*.{kind}", f"!*{kind}.env")),
)


class Policy(NamedTuple):
    root: Path
    allow_force_push: bool = False
    allow_hard_reset: bool = False
    merge_on_green: bool = False
    protected: tuple[str, ...] = PROTECTED
    governance: tuple[str, ...] = GOVERNANCE
    secrets: tuple[str, ...] = SECRETS

    @classmethod
    def read(cls, root: Path) -> "Policy":
        """The policy as it stands in a working copy, or the defaults if it has none."""
        root = root.resolve()

        def load(name: str) -> bytes:
            return sizes.read_bytes(root / name, sizes.MAX_TOML_BYTES) if os.path.lexists(root / name) else b""

        return cls.parse(root, load)

    @classmethod
    def parse(cls, root: Path, load: Callable[[str], bytes]) -> "Policy":
        """`load` gives the content of a file at the repo's root, which is empty if there is no such file."""
        table = _table(root / FILENAME, load)
        stated = {key: _checked(root / FILENAME, key, value) for key, value in table.items()}
        policy, pages = cls(root, **stated), _table(root / "bpos.toml", load).get("pages")
        _check_path(root / "bpos.toml", "pages", str(pages))
        usual = root / "pages"
        # Many web apps have a `pages` folder of their own.
        if pages is None and usual.is_dir() and not any([*usual.glob("skillset.md"), *usual.glob("*/skillset.md")]):
            return policy
        return policy.with_pages(root / str(pages or "pages"))

    def with_pages(self, folder: Path) -> "Policy":
        """The same policy, governing this folder of pages too."""
        name = Path(os.path.relpath(folder.resolve(), self.root)).as_posix().replace("[", "[[]")
        return self._replace(governance=(*self.governance, "/*.md" if name == "." else f"/{name}"))

    def governed(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths, given from the repo's root, that only a person may change."""
        return [path for path in paths if matches(path, (*self.governance, FILENAME, "bpos.toml"))]

    def protects(self, path: str) -> bool:
        return matches(path, self.protected)

    def is_secret(self, path: str) -> bool:
        return matches(path, self.secrets)


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Whether the last pattern that fits the path, or a folder above it, is one without a `!`."""
    # Some file systems ignore case.
    parts = path.lower().split("/")
    prefixes = ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
    for pattern in reversed(list(patterns)):
        is_path, shape = _compiled(pattern)
        if any(map(shape.match, prefixes if is_path else parts)):
            return not pattern.startswith("!")
    return False


@lru_cache(4 * MAX_PATTERNS)
def _compiled(pattern: str) -> tuple[bool, re.Pattern[str]]:
    """Whether it is for a whole path rather than any one name in it, and what it fits."""
    shape = pattern.lower().removeprefix("!").rstrip("/")
    bare = (shape.removeprefix(".") if shape.startswith("./") else shape).lstrip("/")
    return "/" in shape, re.compile("|".join(map(translate, {bare, bare.replace("**/", "").removesuffix("/**")})))


def root_of(folder: Path) -> Path:
    """The top of the repo that holds a folder, or the folder itself if none does."""
    folder = folder.resolve()
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)


def _table(file: Path, load: Callable[[str], bytes]) -> dict[str, Any]:
    try:
        return sizes.toml(load(file.name))
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: can't be read as TOML in UTF-8: {error}.") from error


def _checked(file: Path, key: str, value: Any) -> Any:
    defaults = Policy._field_defaults
    if key not in defaults:
        from bpos_graph.wording import suggest

        raise InputError(f"{file}: unknown key {key!r}. {suggest(key, defaults)}")
    if isinstance(defaults[key], bool):
        if not isinstance(value, bool):
            raise InputError(f"{file}: {key!r} must be true or false, without quotes, not {value!r}.")
        return value
    if not isinstance(value, list) or not all(isinstance(each, str) and _is_pattern(each) for each in value):
        raise InputError(f'{file}: {key!r} must list paths in the repo, as in ["/data", "*.db"], not {value!r}.')
    if len(value) > MAX_PATTERNS:
        raise InputError(f"{file}: {key!r} has {len(value):,} paths, and the limit is {MAX_PATTERNS:,}. Use `*`.")
    for each in value:
        _check_path(file, key, each)
    return (*defaults[key], *value)


def _check_path(file: Path, key: str, path: str) -> None:
    if "\0" in path or len(path.encode()) > MAX_PATTERN_BYTES:
        raise InputError(f"{file}: a path in {key!r} holds a NUL, or is over the limit of {MAX_PATTERN_BYTES} bytes.")


def _is_pattern(text: str) -> bool:
    """One that could never match would guard nothing, without a word."""
    path = text.removeprefix("!")
    is_outside = path.startswith("~") or ".." in path.split("/")
    return bool(path.strip("/.")) and path == path.strip() and "\\" not in path and not is_outside
