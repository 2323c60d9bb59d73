"""The models that agents run on. Each SDK is loaded only when one of its models is opened."""

import os
from functools import lru_cache
from importlib.util import find_spec
from typing import TypeVar

from bpos_graph.errors import InputError, SetupError
from bpos_graph.runner.models.protocol import Model

DEFAULT_LOCAL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"

M = TypeVar("M", bound=str | None)


def full_id(model: M) -> M | str:
    """`local` stands for the default local model."""
    return DEFAULT_LOCAL if model == "local" else model


def open_model(model_id: str) -> Model:
    """Get a model ready to reply. A hosted one isn't called yet; a local one is downloaded and loaded here."""
    if model_id.startswith("local:"):
        return _open(model_id)
    return _hosted(model_id, frozenset(os.environ.items()))


@lru_cache(maxsize=16)
def _hosted(model_id: str, _environment: object) -> Model:
    """A new client loads every certificate and connects anew. Its key and address come from the environment."""
    return _open(model_id)


def _open(model_id: str) -> Model:
    provider, _, name = model_id.partition(":")
    if model_id.startswith("claude-"):
        from bpos_graph.runner.models.claude import Claude

        return Claude(model_id)
    if provider == "openai" and name:
        from bpos_graph.runner.models.compatible import Compatible

        return Compatible(name)
    if provider == "local" and name:
        if not (find_spec("mistralrs") and find_spec("huggingface_hub")):
            raise SetupError(
                f"{model_id} needs the `local` extra. Install it beside bpos: "
                "pip install 'mistralrs>=0.9.5,<0.10' huggingface-hub"
            )
        from bpos_graph.runner.models.local import load

        return load(name)
    raise InputError(f"{model_id!r} is not a model id. Write claude-…, openai:NAME or local:REPO.")
