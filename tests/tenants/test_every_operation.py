"""Each narrow key tries the whole table of operations, so that a new operation cannot be left out."""

import pytest

from duebell.api.operations import OPERATIONS
from tests.api.samples import DAILY, everything, examples_of, populate, send
from tests.support.marks import only_sqlite

pytestmark = only_sqlite

IN_A_PROJECT = [each for each in OPERATIONS if each.needs != "admin"]
WHOLE_PROJECT = {
    *("usage.read", "calendars.put", "calendars.delete", "endpoints.claim", "schedules.create"),
    *("alerts.configure", "destinations.put", "destinations.delete", "destinations.test"),
}


@pytest.fixture
def admin(start_server):
    return start_server(role="api")  # so that nothing is called


@pytest.fixture
def api(admin):
    return admin.new_project("shop")


def test_an_expired_key_can_do_nothing(start_server):
    admin = start_server()
    expiring = admin.with_key(expiresAt="2027-01-01T01:00:00Z")
    admin.advance("2027-01-01T00:59:59Z")
    assert expiring.get("/v1/me")["key"]["lastUsedAt"] == "2027-01-01T00:00:00.000Z"

    admin.advance("2027-01-01T01:00:00Z")

    for operation in OPERATIONS:
        assert "has expired" in send(expiring, operation, {}).json()["detail"], operation.id
    assert expiring.refusal("GET", "/metrics")["status"] == 401


def test_a_suspended_projects_keys_only_read(admin, api):
    ids = populate(api)
    admin.set_project("shop", suspended=True)
    before = everything(api)

    for operation in IN_A_PROJECT:
        response = send(api, operation, ids)
        if operation.method == "GET" or operation.needs is None:
            assert response.status_code == 200, operation.id
        else:
            assert (response.status_code, "suspended" in response.text) == (403, True), operation.id

    assert everything(api) == before
    admin.call("POST", "/v1/schedules/sample/pause", headers={"Duebell-Project": "shop"})
    assert api.get("/v1/events")["items"][0]["actor"]["name"] == "admin"


def test_only_the_admin_key_enters_another_project(admin, api):
    ids = populate(api)
    before, outsider = everything(api), admin.with_key()

    for operation in OPERATIONS:
        for project in ("shop", "unknown"):
            response = send(outsider, operation, ids, headers={"Duebell-Project": project})
            assert response.status_code == 403, operation.id

    assert everything(api) == before
    assert admin.refusal("GET", "/v1/me", headers={"Duebell-Project": "unknown"})["code"] == "not_found"


def test_a_prefixed_key_neither_sees_nor_changes_other_schedules(admin, api):
    ids = populate(api)
    narrow = admin.with_key(project="shop", keyPrefix="team:")
    hidden = (ids["schedules"], ids["occurrences"], '"sample"', " sample ")
    before = api.schedule("sample"), api.history("sample")
    filters = {"keyPrefix": "sam", "label": ["team=mail"], "endpoint": ids["endpoints"]}

    for operation in IN_A_PROJECT:
        responses = [send(narrow, operation, ids)]
        if operation.id in WHOLE_PROJECT:
            assert responses[0].status_code == 403, operation.id
        elif operation.path.startswith(("/v1/schedules/{", "/v1/occurrences/{")):
            responses.append(send(narrow, operation, ids | {"schedules": "sample"}))
            assert [each.status_code for each in responses] == [404, 404], operation.id
        elif operation.input and "{" not in operation.path:
            fields = {field.alias for field in operation.input.model_fields.values()}
            for given in ({name: filters[name]} for name in fields & filters.keys()):
                if operation.method == "GET":
                    responses.append(narrow.http.get(operation.path, params=given))
                else:
                    body = examples_of(operation)[0] | given | {"dryRun": False}
                    responses.append(narrow.http.request(operation.method, operation.path, json=body))
        for response in responses:
            assert response.status_code < 500, operation.id
            assert not any(text in response.text for text in hidden), (operation.id, response.text)

    assert (api.schedule("sample"), api.history("sample")) == before
    assert narrow.get("/v1/forecast")["calls"] == 0 < api.get("/v1/forecast")["calls"]
    assert narrow.refusal("GET", "/metrics")["status"] == 403


def test_a_prefixed_key_works_within_its_prefix(admin, api):
    narrow = admin.with_key(project="shop", keyPrefix="team:")
    once = {"Idempotency-Key": "same"}
    api.call("POST", "/v1/schedules", DAILY | {"key": "other"}, headers=once)
    narrow.put("team:digest", **DAILY)

    assert narrow.refusal("POST", "/v1/schedules", DAILY | {"key": "other"}, headers=once)["status"] == 403
    assert [each["key"] for each in narrow.items("/v1/schedules", keyPrefix="te")] == ["team:digest"]
    assert [each["type"] for each in narrow.items("/v1/events")] == ["schedule.created"]
    operations = [{"op": "cancel", "ref": ref} for ref in ("other", "team:digest")]
    refused, done = narrow.post("/v1/batch", {"operations": operations})["results"]
    assert (refused["problem"]["code"], done["schedule"]["status"]) == ("not_found", "cancelled")


def test_an_allowed_destination_must_be_a_network(admin):
    for network in ("10.0.0.1/8", "example.com", "fe80::%a b/64", ""):
        problem = admin.refusal("PATCH", "/v1/projects/default", {"allowedDestinations": [network]})
        assert problem["errors"][0]["pointer"] == "/allowedDestinations/0"
