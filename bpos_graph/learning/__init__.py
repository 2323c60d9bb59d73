"""The rule: from what jobs taught to weights, routes and forecasts. Times are days since the Unix epoch."""

from bpos_graph.learning.evidence import FORMAT, Choice, Comparison, Evidence
from bpos_graph.learning.flow import Change, Flow
from bpos_graph.learning.network import Bools, Floats, Network, Recalled, Trail

__all__ = [
    "FORMAT",
    "Bools",
    "Change",
    "Choice",
    "Comparison",
    "Evidence",
    "Floats",
    "Flow",
    "Network",
    "Recalled",
    "Trail",
]
