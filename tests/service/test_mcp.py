from contextlib import asynccontextmanager

import httpx2
from mcp.client.streamable_http import streamable_http_client

from bpos_graph.service.server import serving
from tests.bridges.mcp.calls import agent_of
from tests.serving import client

LISTING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@asynccontextmanager
async def over_http(url, token):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, verify=False) as http,
        streamable_http_client(f"{url}/api/mcp", http_client=http) as streams,
    ):
        yield streams


def test_a_job_moves_between_services_and_is_held_with_its_commit(service, address, memory, pages, name):
    memory.sync(pages(skillset="start: a", a="next: b", b=""))
    token = service.tokens["runner"]
    with (
        serving(address) as other,
        agent_of(over_http(service.url, token)) as first,
        agent_of(over_http(other, token), mode="legacy") as second,
    ):
        done = first.answer(second.answer(first.start(name), "Part one"))
        ended = second("report_result", job=done["job"], commit="ef" * 20)
        assert "already finished" in first.error("next_stage", job=done["job"])
    assert (ended["outcome"], ended["gate"], ended["commit"]) == (None, "person", "ef" * 20)
    assert [turn.reply for turn in memory.job(done["job"]).turns] == ["Part one", "Done"]


def test_a_job_of_bpos_run_is_out_of_reach(service, memory, pages, name):
    memory.sync(pages(skillset="start: a", a=""))
    job = memory.start(name, "Go", runner={"repo": "shop", "base": "main", "contract": {}, "mcp": {}})
    with agent_of(over_http(service.url, service.tokens["runner"])) as agent:
        assert "another runner's" in agent.error("report_result", job=job.id)
        tools = agent.portal.call(agent.client.list_tools).tools
    names = {"list_skillsets", "start_job", "next_stage", "report_turn", "report_result", "why_route"}
    assert {tool.name for tool in tools} == names | {"list_lessons"}


def test_it_takes_a_runners_token(service):
    with client(service.url) as nobody:
        assert nobody.post("/mcp", json=LISTING).status_code == 401
    statuses = {role: each.post("/mcp", json=LISTING).status_code for role, each in service.clients.items()}
    assert statuses == {"viewer": 403, "reviewer": 403, "runner": 200, "admin": 200}
