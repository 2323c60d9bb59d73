"""How often the gate does with a lesson what its label says, beside promoting all but exact copies.

python benchmarks/lesson_gate.py tuning|held-back [--model ID]

Without a model, a simulated one agrees to everything, which shows what the code decides alone.
"""

import argparse
import secrets
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

import bpos_graph as bpos
from bpos_graph.lessons import gate
from bpos_graph.lessons.asking import Asker
from bpos_graph.memory import lessons

CASES = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
WANTED = {"good": "promoted", "so-so": "kept", "worthless": "discarded", "duplicate": "merged", "contradiction": "held"}


class Agreeable(Asker):
    def _open(self) -> None:
        pass

    def answer(self, *arguments: Any, **others: Any) -> Any:
        return {"novelty": 3, "specificity": 3, "relevance": 3, "contradicts": []}


def decide(asker: Asker, text: str, origin: str) -> gate.Decision:
    """In a skillset of its own, so that no case affects another."""
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, f"gate-{secrets.token_hex(4)}")).mkdir()
        (folder / "skillset.md").write_text(f"---\nstart: implement\n---\n{CASES['rules']}")
        (folder / "implement.md").write_text(CASES["page"])
        asker.memory.sync(folder)
    for existing in CASES["existing"]:
        lessons.add(asker.memory, folder.name, existing)
    source = lessons.Source("refusal", datetime.now(UTC))
    return gate.admit(asker, gate.Draft(folder.name, text, "implement", [], source, origin))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["tuning", "held-back"])
    parser.add_argument("--model")
    options, began = parser.parse_args(), time.monotonic()
    results: dict[str, Counter[str]] = {label: Counter() for label in WANTED}
    baseline = 0
    with bpos.connect() as memory:
        asker = Asker(memory, model=options.model) if options.model else Agreeable(memory)
        for label, wanted in WANTED.items():
            for text, origin in CASES[label][options.half == "held-back" :: 2]:
                outcome, _, scores, _ = decide(asker, text, origin)
                results[label][outcome] += 1
                baseline += wanted == ("merged" if text in CASES["existing"] else "promoted")
                print(f"{label:14}{outcome:10}{tuple(scores or ())!s:11}{text}", flush=True)
    for label, outcomes in results.items():
        print(f"{label:14}{dict(outcomes)}")
    right, total = sum(results[label][WANTED[label]] for label in WANTED), sum(map(Counter.total, results.values()))
    print(f"As labelled: {right} of {total}; the baseline {baseline}. It took {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
