"""What the notebooks share: the demo's data, and the look of their plots."""

import math
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

import bpos_graph as bpos
from bpos_graph.graph import embedded

AMBER, BLUE, GREEN, PURPLE, RED, GREY, INK = "#d18f0f", "#2f6db0", "#2a9274", "#8a5cb0", "#c23b32", "#a8a49b", "#33302a"
ROOT = Path(__file__).resolve().parent.parent

pd.options.display.max_colwidth = None
plt.rcParams.update(
    {
        "figure.dpi": 110,
        "figure.facecolor": "white",
        "figure.constrained_layout.use": True,
        "figure.constrained_layout.h_pad": 0.08,
        "figure.constrained_layout.wspace": 0.07,
        "font.size": 9,
        "text.color": INK,
        "text.parse_math": False,  # A name may hold a dollar sign.
        "axes.prop_cycle": plt.cycler(color=[AMBER, BLUE, GREEN, PURPLE]),
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.spines.left": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 9.5,
        "axes.grid": True,
        "axes.grid.axis": "y",
        "axes.axisbelow": True,
        "grid.color": "#eceae4",
        "xtick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "ytick.left": False,
        "lines.linewidth": 1.8,
        "legend.frameon": False,
    }
)


def simulated() -> tuple[bpos.Memory, str]:
    """The demo's own database, whatever `connect()` would find, and its simulated skillset. Both are made if new."""
    sys.path.append(str(ROOT / "demo"))
    from simulate import SKILLSET, simulate

    memory = bpos.Memory(embedded.up(ROOT / ".demo"))
    simulate(memory)
    print(f"The jobs of {SKILLSET} are SIMULATED: no model ran them, and no person reviewed them.")
    return memory, SKILLSET


def panels(title: str, skillset: str, count: int = 1, height: float = 2.3) -> list[Axes]:
    """Rows of three, on one scale. The title names the skillset, so a copied plot still says what it shows."""
    columns, rows = min(count, 3), math.ceil(count / 3)
    figure, grid = plt.subplots(
        rows, columns, figsize=(10, 0.8 + rows * height), sharex=True, sharey=True, squeeze=False
    )
    figure.suptitle(f"{title}  ·  {skillset}", x=0.005, ha="left", fontsize=12, fontweight="bold")
    for spare in grid.flat[count:]:
        spare.remove()
    return list(grid.flat[:count])


def over_time(axes: Axes, title: str) -> None:
    """Dress a panel of weights by date."""
    dates = AutoDateLocator(minticks=3, maxticks=6, interval_multiples=False)
    formats = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%M:%S"]
    axes.xaxis.set(major_locator=dates, major_formatter=ConciseDateFormatter(dates, None, formats, show_offset=False))
    axes.set(title=title, ylim=(0, 1), yticks=[0, 0.5, 1])
    axes.tick_params(labelbottom=True)
    axes.margins(x=0)
    if axes.get_subplotspec().is_first_col():
        axes.set_ylabel("weight")


def show() -> None:
    """With one legend for all the panels."""
    figure = plt.gcf()
    named = {label: mark for axes in figure.axes for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    if named:
        figure.legend(named.values(), named, loc="outside lower left", ncols=4)
    plt.show()
