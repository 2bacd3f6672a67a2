import json
import re

import jsonschema_rs
import schemathesis

from duebell.api.operations import OPERATIONS
from tests.api.samples import examples_of, path_of, populate
from tests.support.marks import only_sqlite

pytestmark = only_sqlite


def test_the_document_is_valid_and_its_examples_are_accepted(admin, new_project):
    document = admin.http.get("/openapi.json", headers={"Authorization": ""}).json()
    schemathesis.openapi.from_dict(document).validate()
    # The clock would wait for a worker, which this server lacks.
    for operation in (
        each for each in OPERATIONS if each.input and each.method != "GET" and each.id != "clock.advance"
    ):
        described = document["paths"][operation.path][operation.method.lower()]
        schema = described["requestBody"]["content"]["application/json"]["schema"]
        examples = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]["examples"]
        assert examples == examples_of(operation)
        for example in examples:
            api, ids = _ready_for(operation, admin, new_project())
            jsonschema_rs.validate(schema | {"components": document["components"]}, example)
            api.call(operation.method, path_of(operation, ids), example)


def _ready_for(operation, admin, project):
    api = admin.with_key(project=project)
    ids = populate(api) | {"projects": project}
    if operation.id == "schedules.unskip":
        api.control("sample", "skip")
    if operation.id == "endpoints.claim":
        ids["endpoints"] = api.post("/v1/endpoints", {"mode": "pull"})["endpoint"]["id"]
    return admin if operation.needs == "admin" else api, ids


def test_the_docs_page_has_every_operation_and_needs_no_key_or_other_host(api):
    page = api.http.get("/docs", headers={"Authorization": ""}).text

    for operation in OPERATIONS:
        assert f'id="{operation.id}"><code>{operation.method} {operation.path}</code>' in page
    anchors = {f"#{id}" for id in re.findall(r' id="([^"]+)"', page)}
    assert set(re.findall(r'(?:href|src)="([^"]+)"', page)) - anchors == {"openapi.json", "data:,"}


def test_no_property_has_a_default_that_would_make_generated_types_require_it(api):
    schemas = api.http.get("/openapi.json").json()["components"]["schemas"]

    assert [name for name, each in schemas.items() if '"default":' in json.dumps(each)] == []
    assert schemas["ClaimInput"]["properties"]["max"]["description"].endswith("By default `1`.")
