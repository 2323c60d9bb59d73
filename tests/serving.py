"""A pytest plugin with a real service on the tests' Neo4j, and a token for each role."""

import secrets
from contextlib import ExitStack
from dataclasses import dataclass
from typing import get_args

import httpx
import pytest

from bpos_graph import Memory
from bpos_graph.service import tokens


@dataclass(frozen=True)
class Service:
    url: str
    tokens: dict
    """By role, as are `names` and `clients`."""
    names: dict
    clients: dict

    def link(self, role="reviewer"):
        return tokens.link(self.url, self.tokens[role])


def client(url, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=f"{url}/api", headers=headers, timeout=60, trust_env=False, verify=False)


@pytest.fixture(scope="session")
def service(address):
    from bpos_graph.service.server import serving

    names = {role: f"{role}-{secrets.token_hex(3)}" for role in get_args(tokens.Role)}
    with Memory(address) as memory:
        made = {role: tokens.create(memory.database, name, role) for role, name in names.items()}
    with serving(address) as url, ExitStack() as stack:
        yield Service(url, made, names, {role: stack.enter_context(client(url, made[role])) for role in made})
