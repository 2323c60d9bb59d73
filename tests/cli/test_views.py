from dataclasses import replace

from rich.console import Console

from bpos_graph.cli.views import show_turns
from bpos_graph.memory.records import Turn, build


def test_a_stage_that_a_transcript_joined_is_listed_once_and_no_turn_claims_zero_tokens():
    said = [(1, "plan", 0), (2, "write", 0), (1, "plan", 7), (2, "write", 9)]
    turn, screen = build(Turn, {"role": "assistant", "outcome": "answered"}), Console(width=80, color_system=None)
    turns = [replace(turn, position=n, step=s, stage=stage, total_tokens=t) for n, (s, stage, t) in enumerate(said, 1)]
    with screen.capture() as shown:
        show_turns(screen, turns, {}, False)
    assert " ".join(shown.get().split()) == (
        "plan turn 1 answered turn 3 answered 7 tokens write turn 2 answered turn 4 answered 9 tokens"
    )
