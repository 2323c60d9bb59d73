"""The API's verdicts, with the id as a parameter, since a browser takes the ids `.` and `..` out of a path."""

from bpos_graph.service import forms, wire
from bpos_graph.service.access import Reviewer, TheMemory
from bpos_graph.service.api.reviewing import Review, approve_job, refuse_job, retract_observation

api = wire.router("explorer")


@api.post("/explorer/refuse")
def explore_refuse(caller: Reviewer, memory: TheMemory, id: str, form: forms.Reason) -> Review:
    return refuse_job(caller, memory, id, form)


@api.post("/explorer/approve")
def explore_approve(caller: Reviewer, memory: TheMemory, id: str, form: forms.Reason) -> Review:
    return approve_job(caller, memory, id, form)


@api.post("/explorer/retract")
def explore_retract(caller: Reviewer, memory: TheMemory, id: str, form: forms.Reason) -> Review:
    return retract_observation(caller, memory, id, form)
