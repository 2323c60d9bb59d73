from bpos_graph.bridges.mcp.server import create_server
from tests.bridges.mcp.calls import agent_of
from tests.lessoning import store_lessons, tried


def test_only_promoted_lessons_are_listed_and_none_that_a_running_job_goes_without(memory, pages, name):
    memory.sync(pages(skillset="start: a", a="next: b", b=""))
    store_lessons(memory, name)
    with agent_of(create_server(lambda: memory)) as agent:

        def texts(**terms):
            return [each["text"] for each in agent("list_lessons", skillset=name, **terms)["lessons"]]

        assert texts() == texts(page="a", query="rounding: (AND") == ["Round money up."]
        assert texts(page="b") == texts(query="script") == []
        assert "has no page" in agent.error("list_lessons", skillset=name, page="c")
        job = tried(memory, name, used=False)
        assert agent("list_lessons", skillset=name) == {"lessons": [], "more": 0, "withheld": 1}
        job.observe(1)
        assert texts() == ["Round money up."]
