"""How weights, and the reasons for them, look in a terminal."""

from collections.abc import Sequence

from rich.console import Console

from bpos_graph.cli.terminal import figure, one_line, table, text, when
from bpos_graph.memory.explaining import Explanation, Influence
from bpos_graph.memory.records import Link, Observation
from bpos_graph.memory.result import Move
from bpos_graph.wording import dollars


def show_moves(screen: Console, moves: Sequence[Move]) -> None:
    grid = table("link", ">weight before", ">after")
    for move in moves:
        if abs(move.after - move.before) > 1e-6:
            after = f"{move.after:.3f}", "green" if move.after > move.before else "red"
            grid.add_row(text(f"{move.source} → {move.target}"), f"{move.before:.3f}", text(after))
    if grid.rows:
        screen.print("", grid)


def show_weights(screen: Console, links: Sequence[Link]) -> None:
    grid = table("", "", ">share", ">weight", " ")
    grid.columns[0].header, grid.columns[1].header = "from", "to"
    order = {link.source: position for position, link in enumerate(links)}
    links = sorted(links, key=lambda link: (order[link.source], -link.share))
    for before, link in zip([None, *links], links, strict=False):
        source = "" if before and before.source == link.source else link.source
        tube = text(("━" * max(round(12 * link.weight), 1), "yellow"))
        grid.add_row(text((source, "bold")), text(link.target), _percent(link.share), figure(link.weight), tube)
    screen.print(grid)


def _percent(value: float) -> str:
    return "<1%" if value < 0.005 else ">99%" if 0.995 <= value < 1 - 1e-9 else f"{value:.0%}"


def show_explanation(screen: Console, explanation: Explanation) -> None:
    grid = table(" ", ">forecast", ">cost", "")
    for title, forecast in (("taken", explanation.chosen), ("runner-up", explanation.runner_up)):
        if forecast:
            outcome = f"{forecast.outcome:.2f} ± {forecast.doubt:.2f}"
            grid.add_row(text((title, "bold")), outcome, dollars(forecast.cost), text(" → ".join(forecast.route)))
    screen.print(grid, text("\n", explanation.text))


def show_influences(screen: Console, link: Link, influences: Sequence[Influence]) -> None:
    screen.print(
        text((f"{link.source} → {link.target}", "bold"), f"  weight {link.weight:.2f}, share {_percent(link.share)}")
    )
    grid = table(">effect", "at", "job", "~observation")
    for each in (each for each in influences if abs(each.effect) >= 0.0005):
        seen, effect = each.observation, (f"{each.effect:+.3f}", "green" if each.effect > 0 else "red")
        grid.add_row(
            text(effect),
            when(seen.at),
            text(seen.job),
            text(one_line(f"{_said(seen)}: {seen.reason or each.objective}")),
        )
    screen.print("", grid if grid.rows else "No observation moves it: it is untried, or its evidence has faded.")


def _said(seen: Observation) -> str:
    if seen.kind == "verdict":
        return f"{'approved' if seen.value else 'refused'} by {seen.by}"
    if seen.kind == "failure" or seen.compiled is False:
        return "failed" if seen.kind == "failure" else "didn't compile"
    return f"tests {seen.tests}" if seen.score is None or seen.tests == "failed" else f"scored {figure(seen.score)}"
