"""The SDK's real client, for tests that aren't async."""

import json
from contextlib import contextmanager
from dataclasses import dataclass

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client

HAIKU = "claude-haiku-5-5"


@dataclass
class Agent:
    portal: BlockingPortal
    client: Client

    def __call__(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    def start(self, skillset, **terms):
        return self("start_job", **{"skillset": skillset, "objective": "Make double() double", "model": HAIKU} | terms)

    def answer(self, stage, answer="Done"):
        return self("report_turn", job=stage["job"], position=stage["position"], answer=answer)


@contextmanager
def agent_of(server, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Agent(portal, client)
