"""Sandboxes: a command sees the workspace and the tools to build it, and nothing else of the host."""

from pathlib import Path

from bpos_graph.runner.sandbox.protocol import Limits, Ran, Sandbox

__all__ = ["Limits", "Ran", "Sandbox", "open_sandbox"]


def open_sandbox(workspace: Path, repo: Path, image: str | None = None) -> Sandbox:
    """A sandbox that is known to start, in which `workspace` appears at the path of `repo`.

    It is Docker if an image is named, else bubblewrap. Raises `SetupError`, with the cure, if it doesn't start.
    """
    if image:
        from bpos_graph.runner.sandbox.docker import Docker

        return Docker(workspace.resolve(), repo.resolve(), image)
    from bpos_graph.runner.sandbox.bubblewrap import Bubblewrap

    return Bubblewrap(workspace.resolve(), repo.resolve())
