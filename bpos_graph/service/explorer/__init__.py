"""The explorer: its page, its files, and one endpoint for each thing that a view draws."""

from fastapi import FastAPI

from bpos_graph.service.explorer import files, graphs, jobs, lessons, sprints, verdicts


def mount(app: FastAPI) -> None:
    for router in (graphs.api, jobs.api, lessons.api, sprints.api, verdicts.api, files.router()):
        app.include_router(router)
