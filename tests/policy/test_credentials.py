import argparse
import http.cookiejar
import inspect
import json
import subprocess
import sys
import tokenize
import urllib.request

import pytest

from bpos_graph.policy.credentials import MASK, Masker

mask = Masker(environment={})

# Made up, and put together here so that no scanner takes this file for a leak.
BODY = "q7Zk2Lm9Xw4Rt8Vb3Nc6Hd1Jf5Gs0PaYe2Uo7Ki"
PREFIXES = [
    "sk-ant-api03-",
    "sk-proj-",
    "sk-",
    "ghp_",
    "github_pat_",
    "glpat-",
    "AIza",
    "xoxb-",
    "hf_",
    "npm_",
    "sk_live_",
]
TOKENS = [*(prefix + BODY for prefix in PREFIXES), "AKIA" + BODY[:16].upper(), f"eyJ{BODY}.eyJ{BODY}.{BODY}"]
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))
KEY = f"{BEGIN}\n{BODY}\n{BODY}==\n{END}"


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:8])
def test_a_token_is_masked_and_the_text_round_it_is_kept(token):
    for form in ("{}", "Use {}.", 'key="{}"', "one\\n{}\\n", "\x1b[1;31m{}\x1b[0m", "/?a=b%3D{}&c", "é{}"):
        assert mask(form.format(token)) == form.format(MASK)


@pytest.mark.parametrize(
    "form",
    [
        "Authorization: Bearer {}",
        "Authorization: Basic {}",
        '"Authorization": "Basic {}"',
        "postgres://app:{}@db/shop",
        "export DB_PASSWORD={}",
        "Set SERVICE_TOKEN={}. Then run it.",
        "aws_secret_access_key = {}",
        '"password": "{}"',
        '\\"api_key\\": \\"{}\\"',
    ],
)
def test_a_secret_is_known_by_what_it_is_set_to(form):
    assert mask(form.format(BODY)) == form.format(MASK)


@pytest.mark.parametrize("key", [KEY, KEY.removesuffix(END)], ids=["whole", "cut off"])
def test_a_private_key_is_masked_in_a_file_a_diff_and_json(key):
    for text in (key, key.replace("\n", "\r\n"), key.replace("\n", "\n+"), key.replace("\n", "\n-"), json.dumps(key)):
        assert BODY not in mask(f"before\n{text}\n(after)")
        assert mask(f"before\n{text}\n(after)").endswith("(after)")


def test_nests_are_masked_in_keys_and_values_and_by_their_keys():
    nest = [
        {"input": {"api_key": BODY, "key": BODY, TOKENS[0]: [1, None, TOKENS[1]]}, "Authorization": f"Basic {BODY}"}
    ]
    assert mask(nest) == [
        {"input": {"api_key": MASK, "key": BODY, MASK: [1, None, MASK]}, "Authorization": f"Basic {MASK}"}
    ]


def test_the_values_of_secret_variables_are_masked_whatever_their_shape():
    masker = Masker("our-database-1", environment={"JIRA_TOKEN": "odd shape 42", "PGPASSWORD": "p@ss-w0rd!!"})
    assert masker("our-database-1, odd shape 42, p@ss-w0rd!!") == f"{MASK}, {MASK}, {MASK}"


def test_variables_that_hold_words_names_or_paths_mask_nothing():
    environment = {"DB_PASSWORD": "password", "SORT_KEY": "created_at", "SSH_KEY": __file__, "MONKEY": "capuchin-123"}
    text = " ".join(environment.values())
    assert Masker(environment=environment)(text) == text


@pytest.mark.parametrize(
    "text",
    [
        'API_KEY = os.environ["API_KEY"]',
        "SECRET = base64_decode_v2(blob)",
        'CACHE_KEY = "user_profile_v2"',
        "PAD_TOKEN = BASE64_PADDING_TOKEN",
        "login(password=hashedPassword256)",
        "a task-ant-colony-optimisation-v2 with an sk-learn_compatible_estimator",
        "postgres://app:${PASSWORD}@db and ssh://git@example.com:22/repo",
        "http://localhost:8080?email=ana@example.com",
        "Bearer tokens-are-described-in-the-manual",
        f"A key starts with {BEGIN} and ends with {END}",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b, id 123e4567-e89b-12d3-a456-426614174000",
    ],
)
def test_what_only_resembles_a_credential_is_unaltered(text):
    assert mask(text) == text


@pytest.mark.parametrize("module", [argparse, http.cookiejar, tokenize, urllib.request])
def test_ordinary_code_is_unaltered(module):
    assert mask(inspect.getsource(module)) == inspect.getsource(module)


def test_masking_twice_changes_nothing_more():
    once = mask(" ".join([*TOKENS, KEY, f"bolt://a:{BODY}@b", f"TOKEN={BODY}"]))
    assert mask(once) == once


def test_megabytes_of_near_misses_are_masked_in_linear_time():
    """Any quadratic pattern would take hours on these, so the timeout is only there to end it."""
    script = """
from bpos_graph.policy.credentials import Masker
for piece in ["TOKEN=a1", "a_KEY=Ab_", "eyJ", "1meyJ", "sk-a", "://a:", "Bearer ", "-----BEGIN PRIVATE KEY-----"]:
    Masker()(piece * (1_000_000 // len(piece)) + "(")
for filler in " -a":
    Masker()("-----BEGIN PRIVATE KEY-----" + "A" * 16 + filler * 1_000_000)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0
