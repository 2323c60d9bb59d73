"""The lessons that an agent may look up for itself."""

from typing import Any

from bpos_graph.memory import lessons, recall
from bpos_graph.memory.memory import Memory

MOST = 50


def promoted(memory: Memory, skillset: str, page: str | None, query: str) -> dict[str, Any]:
    """A call doesn't say whose it is, so a lesson that any running job goes without is kept from every caller."""
    lessons.check_page(memory, skillset, page)
    weights = memory.lesson_weights(skillset)
    withheld = {row["id"] for row in memory.database.run("lessons_withheld", skillset=skillset)}
    fitting = [
        lesson
        for lesson in recall.promoted(memory.database, skillset, query)
        if lesson["id"] in weights and (page is None or lesson["page"] in (None, page))
        if lesson["score"] or not query.strip()
    ]
    shown = [lesson for lesson in fitting if lesson["id"] not in withheld]
    shown.sort(key=lambda lesson: (lesson["score"], weights[lesson["id"]].weight), reverse=True)
    listed = [
        {name: lesson[name] for name in ("id", "text", "page", "context")}
        | {"weight": round(weights[lesson["id"]].weight, 3)}
        for lesson in shown[:MOST]
    ]
    return {"lessons": listed, "more": len(shown[MOST:]), "withheld": len(fitting) - len(shown)}
