import os
import sys

import pytest


@pytest.mark.parametrize(("is_terminal", "answer", "serves"), [(True, True, 1), (True, False, 0), (False, True, 0)])
def test_the_explorer_is_served_only_on_a_yes_at_a_terminal(monkeypatch, capsys, is_terminal, answer, serves):
    import run

    served = []
    monkeypatch.setattr(sys.stdin, "isatty", lambda: is_terminal)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    monkeypatch.setattr(run.click, "confirm", lambda *_, **__: answer)
    monkeypatch.setattr(run.explore, "main", served.append)
    run.offer_explorer()
    assert len(served) == serves
    assert "simulated ones: make explore" in capsys.readouterr().out


def test_the_explorer_serves_the_demos_database_and_not_the_users(monkeypatch, capsys, address):
    import explore

    from bpos_graph.graph.address import locate

    found = []
    monkeypatch.setattr(os, "environ", {**os.environ, "NEO4J_URI": "not the demo's", "NEO4J_DATABASE": "theirs"})
    monkeypatch.setattr(explore.embedded, "up", {explore.HOME: address}.get)
    monkeypatch.setattr(explore, "simulate", lambda memory: None)
    monkeypatch.setattr(explore.server, "serve", lambda **_: found.append(locate()))
    explore.explore(0)
    assert [(each.uri, each.password, each.database) for each in found] == [(address.uri, address.password, "neo4j")]
    assert "SIMULATED" in capsys.readouterr().out
