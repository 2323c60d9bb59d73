"""From a goal to commits: a thin layer over the runner, with its state in the graph."""
