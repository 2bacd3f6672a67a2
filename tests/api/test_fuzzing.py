"""Schemathesis against a server with no worker, so that no generated URL is ever dialled."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from duebell.api.operations import OPERATIONS
from tests.api.samples import examples_of, populate

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 2))
CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
TIMING = ("at", "delaySeconds", "everySeconds", "cron", "timeZone", "startsAt", "endsAt", "endpoint", "key")


def test_no_request_gets_a_500_or_an_answer_outside_the_document(admin, new_project):
    schema = schemathesis.openapi.from_dict(admin.get("/openapi.json"))
    for operation in (each for each in OPERATIONS if each.id != "clock.advance"):  # it waits for a worker
        described = schema[operation.path][operation.method]
        api = admin.with_key(project=new_project())
        key = admin.key if operation.needs == "admin" else api.key
        ids = populate(api)
        for mode in GenerationMode:
            _fuzz(described.as_strategy(generation_mode=mode), operation, ids, api.url, key)


def _fuzz(cases, operation, ids, url, key):
    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(cases, st.booleans())
    def check(case, is_wild):
        if not is_wild:  # a random id or timing is nearly always refused, and so would test little
            if id := ids.get(operation.path.split("/")[2]):
                case.path_parameters = dict.fromkeys(case.path_parameters or (), id)
            if isinstance(case.body, dict) and operation.input and "url" in operation.input.model_fields:
                case.body = {name: value for name, value in case.body.items() if name not in TIMING}
                case.body |= examples_of(operation)[0]
        case.call_and_validate(base_url=url, headers={"Authorization": f"Bearer {key}"}, checks=CHECKS)

    check()
