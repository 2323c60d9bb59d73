import re
from collections import Counter
from pathlib import Path

import yaml

STEPPED = """\
---
name: release
description: Ship it.
---
Read [this](reference.md).

## Step 1: Build
Make it.

## Step 2: Publish
Send it.

## Pitfalls
Never on Friday.
"""


def write_skill(folder, text=STEPPED, **beside):
    for name, content in {"SKILL.md": text, **beside}.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def lost(source, *texts):
    """The words that the source has more often than the texts together."""
    return Counter(re.findall(r"\w+", source)) - Counter(re.findall(r"\w+", "\n".join(texts)))


def snapshot(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def valid_front_matter(path):
    """Holds a SKILL.md to the Agent Skills spec."""
    front = yaml.safe_load(Path(path).read_text().split("---", 2)[1])
    assert set(front) <= {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", front["name"])
    assert front["name"] == Path(path).parent.name[:64]
    assert 0 < len(front["description"]) <= 1024
    assert len(front.get("compatibility", "")) <= 500
    assert all(isinstance(each, str) for each in [*front["metadata"].values(), front.get("allowed-tools", "")])
    return front
