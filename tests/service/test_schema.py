"""Requests generated from the OpenAPI document. BPOS_TEST_EXAMPLES=100 makes a long run."""

import os

import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.service.calls import ok

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]


def test_any_request_gets_an_answer_that_the_document_describes(service, start, runner, name):
    schema = schemathesis.openapi.from_dict(runner.get("/openapi.json").json())
    headers = {"Authorization": f"Bearer {service.tokens['admin']}"}
    examples = int(os.environ.get("BPOS_TEST_EXAMPLES", 4))
    modes = hypothesis.strategies.sampled_from(schemathesis.GenerationMode)

    @hypothesis.settings(
        max_examples=examples, phases=[hypothesis.Phase.generate], suppress_health_check=list(hypothesis.HealthCheck)
    )
    @hypothesis.given(data=hypothesis.strategies.data())
    def check(operation, real, data):
        case = data.draw(operation.as_strategy(generation_mode=data.draw(modes)))
        # Made-up names find nothing, and would leave everything behind the look-up untried.
        for part in (case.path_parameters, case.body):
            if isinstance(part, dict):
                part.update({key: real[key] for key in real if key in part and (key != "id" or part is not case.body)})
        if operation.path == "/api/verify" and isinstance(case.body, dict):
            case.body["skillset"] = name
        case.call_and_validate(base_url=service.url, headers=headers, checks=CHECKS)

    for result in schema.get_all_operations():
        operation, job = result.ok(), start()
        real = {"name": name, "skillset": name, "stage": "draft", "id": job.removeprefix("/jobs/")}
        if "/observations/" in operation.path:
            real["id"] = ok(runner, f"{job}/observe", score=1)["id"]
        try:
            check(operation, real)
        except hypothesis.errors.Unsatisfiable:
            pytest.fail(f"No request can be made for {operation.label}")
