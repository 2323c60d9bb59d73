"""Find credentials in text, and mask them."""

import os
import re
from collections.abc import Mapping
from typing import Any

MASK = "[masked]"

_SECRET_NAME = re.compile(r"(?:^KEY|_KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD)$", re.IGNORECASE)
_WORD = r"(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15}|(?=\d))\d{0,4}+"
_NOT_A_NAME = rf"(?!{_WORD}(?:[_/-]{_WORD}){{1,9}}(?![\w/+=-]))"


def _token(prefix: str, rest: str) -> tuple[str, str]:
    """A token that is known by its prefix, where that starts a word, or follows an escape or a colour code."""
    after = "|".join(f"(?<={mark}{prefix})" for mark in (r"\\[nrt]", r"%3D", r"%20", r"\[\dm", r"[\[;]\d\dm"))
    return prefix, rf"(?P<secret>{prefix}(?:(?<![A-Za-z0-9_-]{prefix})|{after}){rest})"


def _assigned(name: str, guard: str = "") -> tuple[str, str]:
    """A value with both letters and digits, set under a variable's name. Code such as `os.environ[…]` has no match."""
    value = r"(?=[\w/+-]{0,200}\d)(?=[\w/+-]{0,200}[A-Za-z])[\w/+-]{12,}+=*+(?![(\[]|\.\w)"
    return name, rf"""{name}\\?["']?[ \t]?[=:][ \t]?\\?["']?{guard}(?P<secret>{value})"""


_SHAPES = [
    _token("sk-", r"(?:(?:ant|proj|svcacct|admin)-[\w-]{16,}|(?:[a-z0-9]{1,9}-){0,2}[A-Za-z0-9]{20,}[\w-]*)"),
    *(_token(f"gh{kind}_", "[A-Za-z0-9]{30,}") for kind in "posur"),
    _token("github_pat_", r"\w{30,}"),
    _token("bpos_", "[0-9a-f]{64}"),
    _token("glpat-", r"[\w-]{20,}"),
    _token("AKIA", r"[A-Z0-9]{16}\b"),
    _token("ASIA", r"[A-Z0-9]{16}\b"),
    _token("AIza", r"[\w-]{35,}"),
    _token("xox", r"[abeprs]-[\w-]{10,}"),
    _token("hf_", "[A-Za-z0-9]{30,}"),
    _token("npm_", "[A-Za-z0-9]{36,}"),
    _token("pypi-", r"AgE[\w-]{30,}"),
    _token("sk_", "(?:live|test)_[A-Za-z0-9]{20,}"),
    _token("rk_", "(?:live|test)_[A-Za-z0-9]{20,}"),
    _token("eyJ", r"[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}"),
    ("Bearer ", r"Bearer (?P<secret>(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{19,}[\w+/-]=*)"),
    ("Basic ", r"""uthorization\\?["']?: ?\\?["']?Basic (?P<secret>[A-Za-z0-9+/]{12,}=*)"""),
    ("://", r"://[^\s/:@]{0,200}:(?P<secret>(?![$<{%*\[]|\d+[?#,])[^\s/@\"']{1,200})@(?=[\w\[])"),
    (
        "PRIVATE KEY",
        r"(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?=[\s\S]{0,200}?[A-Za-z0-9+/]{16})"
        r"(?:(?:[\w\s+/=\\:,.]|-(?!----[A-Z]))*+-----END [A-Z ]{1,40}-----|(?:(?:\s|\\n)++-?[A-Za-z0-9+/=]{16,})+))",
    ),
    *map(_assigned, ["SECRET", "PASSWORD", "API_KEY", "SECRET_KEY", "secret_access_key", "client_secret"]),
    # Code sets these to names too, as in CACHE_KEY = "user_profile_v2".
    *(_assigned(name, _NOT_A_NAME) for name in ["_KEY", "TOKEN", "api_key"]),
    *(_assigned(name, rf"""(?<=["']){_NOT_A_NAME}""") for name in ["apiKey", "access_token", "password"]),
]
# One rare letter is found, or missed, many times sooner than a clue is.
_SCANS = [(next((each for each in "KJzWxB_A-/" if each in clue), clue), clue, pattern) for clue, pattern in _SHAPES]
_TELLING_KEYS = ("key", "token", "secret", "password", "authorization")


class Masker:
    """Masks what has the shape of a credential, and the values of this process's secret variables."""

    def __init__(self, *known: str, environment: Mapping[str, str] = os.environ) -> None:
        values = {*known, *(value for name, value in environment.items() if _SECRET_NAME.search(name))}
        self._known = sorted(filter(_is_distinctive, values), key=len, reverse=True)

    def __call__(self, value: Any) -> Any:
        """The same text, or nest of lists and dicts, without its credentials."""
        if isinstance(value, str):
            return self._mask(value)
        if isinstance(value, dict):
            return {self(key): self._under(key, item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self(item) for item in value]
        return value

    def _under(self, key: object, value: Any) -> Any:
        """A dict's key may be all that marks its value as a credential."""
        if isinstance(value, str) and 10 <= len(value) <= 500 and f"{key}".lower().endswith(_TELLING_KEYS):
            label = f'{self(key)}: "'
            return self._mask(label + value).removeprefix(label)
        return self(value)

    def _mask(self, text: str) -> str:
        if len(text) < 10:
            return text
        for secret in self._known:
            text = text.replace(secret, MASK)
        for letter, clue, pattern in _SCANS:
            if letter in text and clue in text:
                text = re.sub(pattern, _without_secret, text, flags=re.ASCII)
        return text


def _is_distinctive(value: str) -> bool:
    """To mask a word such as "password", a name such as "created_at" or a key file's path would alter ordinary text."""
    if value.startswith("/") and os.path.lexists(value):
        return False
    return len(value) >= 20 or (len(value) >= 10 and not value.replace("_", "").isalpha())


def _without_secret(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start("secret")] + MASK + match.string[match.end("secret") : match.end()]
