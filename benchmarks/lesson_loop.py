"""Go once from a refusal to a proposal on the local model, and print all that it wrote. The refused job is made up.

RAYON_NUM_THREADS=1 python benchmarks/lesson_loop.py
"""

import time

from harness import scratch_server

import bpos_graph as bpos
from bpos_graph.lessons import drawing
from bpos_graph.lessons.asking import Asker
from bpos_graph.lessons.proposing import NoProposalError, propose
from bpos_graph.memory import lessons

PAGE = "Change the code so that it meets the objective. Write complete, working code. Edit the source, not the tests."
ANSWER = "def total(prices):\n    return round(sum(float(price) for price in prices), 2)"
REASON = "Prices were added as floats, so totals are off by a cent. Money must use Decimal, never float."


def refuse_a_job(memory, folder):
    folder.mkdir(parents=True)
    (folder / "skillset.md").write_text("---\nstart: implement\n---\n")
    (folder / "implement.md").write_text(f"---\nnext: end\n---\n{PAGE}\n")
    memory.sync(folder)
    job = memory.start(folder.name, "Add a function that totals an invoice")
    job.record(job.agent(1), ANSWER)
    job.observe(0.9)
    job.refuse("reviewer", REASON)


def main():
    with scratch_server() as (address, home), bpos.Memory(address) as memory:
        pages, began = home / "pages", time.monotonic()
        refuse_a_job(memory, pages / "shop")
        for _, decisions in drawing.draw(Asker(memory, model="local", pages=pages), "shop"):
            for outcome, text, scores, lesson in decisions or []:
                print(f"{outcome}, {scores}: {text}", flush=True)
                if outcome in ("kept", "held"):
                    lessons.approve(memory, lesson.id, "benchmark")
                    print("  Approved by this script, in a person's place.")
        try:
            proposal = propose(memory, "shop", pages=pages, model="local")
            print(f"\n{proposal.reason}\n\n{proposal.diff}")
        except NoProposalError as error:
            print(error)
        for job in (memory.job(each.id) for each in reversed(memory.jobs()) if each.skillset != "shop"):
            for turn in job.turns:
                print(f"{job.skillset}/{turn.stage}, {turn.outcome} in {turn.seconds:.0f} s: {turn.reply}")
        print(f"{time.monotonic() - began:.0f} s in all")


if __name__ == "__main__":
    main()
