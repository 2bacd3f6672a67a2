import json

from duebell.api.operations import OPERATIONS
from tests.api.samples import DAILY, everything, examples_of, populate, send
from tests.support.api import ALL_SCOPES, Api
from tests.support.marks import only_sqlite
from tests.support.servers import ThreadServer


@only_sqlite
def test_every_operation_needs_a_key_and_its_scope(admin, project, api):
    ids = populate(api)
    lacking = {scope: admin.with_key(*set(ALL_SCOPES) - {scope}, project=project) for scope in ALL_SCOPES}
    lacking["admin"] = admin.with_key()
    stranger = Api(api.url, "dbk_unknown")
    before = everything(api)

    for operation in OPERATIONS:
        response = send(stranger, operation, ids)
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer"), operation.id
        if operation.needs:
            assert send(lacking[operation.needs], operation, ids).json()["code"] == "forbidden", operation.id

    assert {each.id for each in OPERATIONS if each.needs is None} <= {
        "schedules.preview",
        "clock.read",
        "keys.me",
    }
    assert [
        each.id for each in OPERATIONS if each.method != "GET" and str(each.needs).endswith(":read")
    ] == []
    assert (
        api.refusal("GET", "/v1/schedules", headers={"Authorization": api.key})["code"] == "unauthenticated"
    )
    assert everything(api) == before


def test_another_projects_things_are_not_found_by_any_operation(admin, api, new_project):
    ids = populate(api)
    before = everything(api)
    paths = api.get("/openapi.json")["paths"]
    generated = [ids[kind] for kind in ("schedules", "occurrences", "endpoints")]
    naming_them = {
        "schedule": ids["schedules"],
        "endpoint": ids["endpoints"],
        "label": ["team=mail"],
        "keyPrefix": "sam",
    }

    visitor = Api(admin.url)
    visitor.http.headers["Duebell-Project"] = new_project()
    for outsider in (admin.with_key(project=new_project()), visitor):
        for operation in (each for each in OPERATIONS if each.needs != "admin"):
            if operation.id in ("calendars.put", "destinations.put"):  # these make the outsider's own
                made = send(outsider, operation, ids)
                outsider.call("DELETE", made.url.path)
                continue
            if "{" in operation.path:
                assert send(outsider, operation, ids).json()["code"] == "not_found", operation.id
                continue
            fields = (
                {field.alias for field in operation.input.model_fields.values()} if operation.input else set()
            )
            documented = paths[operation.path][operation.method.lower()]["responses"]
            for given in ({}, *({name: naming_them[name]} for name in fields & naming_them.keys())):
                if operation.method == "GET":
                    response = outsider.http.get(operation.path, params=given)
                else:
                    body = _for_real(examples_of(operation)[0], given)
                    response = outsider.http.request(operation.method, operation.path, json=body)
                assert str(response.status_code) in documented, (operation.id, given)
                assert not any(id in response.text for id in generated), (operation.id, given)
        operations = [{"op": op, "ref": ids["schedules"]} for op in ("pause", "resume", "cancel", "delete")]
        operations.append({"op": "put", "ref": ids["schedules"], "schedule": DAILY})
        results = outsider.post("/v1/batch", {"operations": operations})["results"]
        assert [each["problem"]["code"] for each in results] == ["not_found"] * 5

        assert outsider.get("/v1/calendars")["items"] == []
        assert outsider.get("/v1/alert-destinations")["alerts"] == []

    assert everything(api) == before


def _for_real(example: dict | None, given: dict) -> dict:
    left_out = ("dryRun", "from", "state", "url", "label") if given else ("dryRun",)
    return {name: value for name, value in (example or {}).items() if name not in left_out} | given


def test_projects_do_not_share_keys_urls_or_idempotency_keys(admin, api, new_project):
    once = {"Idempotency-Key": "same"}
    ours, theirs = (
        each.call("POST", "/v1/schedules", {**DAILY, "key": "digest"}, headers=once)["schedule"]
        for each in (api, admin.with_key(project=new_project()))
    )

    assert ours["id"] != theirs["id"]
    assert ours["endpoint"] != theirs["endpoint"]


@only_sqlite
def test_the_url_shorthand_makes_an_endpoint_only_with_that_scope(admin, project, api):
    scheduler = admin.with_key("schedules:write", project=project)
    assert scheduler.refusal("POST", "/v1/schedules", DAILY)["code"] == "forbidden"

    first = api.post("/v1/schedules", DAILY)
    second = scheduler.post("/v1/schedules", DAILY)
    assert (first["secret"][:6], "secret" in second) == ("whsec_", False)
    assert first["schedule"]["endpoint"] == second["schedule"]["endpoint"]


@only_sqlite
def test_a_repeat_shows_no_signing_secret_to_a_key_that_may_not_make_endpoints(admin, project, api):
    scheduler = admin.with_key("schedules:write", project=project)
    put = {"op": "put", "ref": "digest", "schedule": DAILY | {"url": "https://example.org"}}
    for path, body in (("/v1/schedules", DAILY), ("/v1/batch", {"operations": [put]})):
        first, repeat = (
            each.http.post(path, json=body, headers={"Idempotency-Key": path}) for each in (api, scheduler)
        )
        assert repeat.status_code == first.status_code
        assert ("whsec_" in first.text, "whsec_" in repeat.text) == (True, False)


def test_keys_and_projects_can_be_listed_and_removed(admin, project):
    name = admin.get(f"/v1/projects/{project}")["project"]["name"]
    request = {"project": name, "scopes": [" Endpoints:Write"]}
    made, repeated = (
        admin.call("POST", "/v1/keys", request, headers={"Idempotency-Key": name}) for _ in range(2)
    )
    assert repeated == {"key": made["key"], "secret": None}
    assert admin.items("/v1/keys", project=name) == [made["key"]]
    assert made["secret"] not in json.dumps(admin.items("/v1/keys", limit=5))
    assert admin.refusal("POST", "/v1/projects", {"name": name})["code"] == "state_conflict"

    revoked, other = Api(admin.url, made["secret"]), admin.with_key(project=name)
    endpoint = revoked.add_endpoint(DAILY["url"])
    admin.call("DELETE", f"/v1/keys/{made['key']['id']}")
    assert revoked.refusal("GET", "/v1/clock")["code"] == "unauthenticated"

    (admin_key,) = (each["id"] for each in admin.items("/v1/keys") if each["admin"])
    for path in (f"/v1/projects/{name}", "/v1/projects/default", f"/v1/keys/{admin_key}"):
        assert admin.refusal("DELETE", path)["code"] == "state_conflict"
    other.call("DELETE", f"/v1/endpoints/{endpoint}")
    admin.call("DELETE", f"/v1/projects/{name}")
    assert other.refusal("GET", "/v1/clock")["code"] == "unauthenticated"
    assert name not in [each["name"] for each in admin.items("/v1/projects", limit=5)]


def test_the_database_holds_no_key(tmp_path):
    server = ThreadServer(None, tmp_path, role="api")
    made = server.post("/v1/keys", {"scopes": ALL_SCOPES})
    server.stop()
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("duebell.db*"))

    assert made["key"]["id"].encode() in stored
    assert made["secret"].encode() not in stored
    assert server.key.encode() not in stored
