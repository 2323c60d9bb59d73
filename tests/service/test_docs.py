import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bpos_graph.paths import SHIPPED
from tests.service.calls import get
from tests.serving import client

MANUAL = (SHIPPED / "docs" / "service.md").read_text(encoding="utf-8")


@pytest.mark.skipif(not all(map(shutil.which, ["curl", "jq"])), reason="needs curl and jq")
def test_the_walk_through_prints_what_the_manual_says(service, name):
    script, printed = (re.search(rf"```{kind}\n(.*?)```", MANUAL, re.DOTALL)[1] for kind in ("sh", "text"))
    env = os.environ | {"BPOS": service.url, "TOKEN": service.tokens["runner"], "no_proxy": "127.0.0.1"}
    ran = subprocess.run(["bash", "-ec", script.replace("notes", name)], env=env, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == (printed.replace("notes", name), "")


def test_the_first_start_prints_a_link_that_signs_its_owner_in_and_nothing_more(connected, memory):
    forget = "MATCH (token:Token {holder: 'owner'}) DELETE token"
    memory.database.run_text(forget)
    command = [Path(sys.executable).with_name("bpos"), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            link = next(line.strip() for line in process.stdout if "#token=" in line or "bpos token" in line)
            with client(*link.split("/#token=")) as owner:
                assert get(owner, "/me") == {"name": "owner", "role": "admin"}
        finally:
            process.send_signal(signal.SIGTERM)
        assert link.startswith("http://127.0.0.1:") and process.stdout.read().strip() == ""
