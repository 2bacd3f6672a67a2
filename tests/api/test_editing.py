"""`definition`, PATCH and dry runs."""

from tests.api.samples import DAILY, URL, everything
from tests.support.marks import only_sqlite

PATH = "/v1/schedules/job"
FAR = "2900-01-01T00:00:00.000Z"


def patch(api, query="", **fields):
    return api.call("PATCH", PATH + query, fields)


def definition(api):
    found = api.schedule("job")["definition"]
    assert found.pop("endpoint").startswith("ep_")
    return found


@only_sqlite
def test_a_definition_is_the_shortest_body_and_lists_and_batches_show_it_on_request(api):
    said = {"timeZone": "UTC", "labels": {}, "data": None, "spreadSeconds": 0}
    shown = api.put("job", **DAILY, **said, retry={"maxAttempts": 7, "maxAgeSeconds": 9})["schedule"]
    short = {"cron": "@daily", "retry": {"maxAgeSeconds": 9}, "endpoint": shown["endpoint"]}
    batch = {"operations": [{"op": "put", "ref": "job", "schedule": short}, {"op": "pause", "ref": "job"}]}

    assert shown["definition"] == api.schedule("job")["definition"] == short
    assert [each.get("definition") for each in api.items("/v1/schedules")] == [None]
    assert [each["definition"] for each in api.items("/v1/schedules", include="definition")] == [short]
    for query, expected in (("", None), ("?include=definition", short)):
        results = api.post(f"/v1/batch{query}", batch)["results"]
        assert [each["schedule"].get("definition") for each in results] == [expected, expected]


def test_a_patch_merges_and_replaces(api):
    api.put(
        "job",
        **DAILY,
        labels={"a": "1", "b": "2"},
        retry={"maxAttempts": 2, "maxAgeSeconds": 9},
        data={"x": 1},
    )

    answer = patch(api, labels={"a": None, "c": "3"}, retry={"maxAttempts": None}, data={"y": None})

    assert (answer["result"], answer["schedule"]["revision"]) == ("replaced", 2)
    assert definition(api) == {
        "cron": "@daily",
        "labels": {"b": "2", "c": "3"},
        "retry": {"maxAgeSeconds": 9},
        "data": {"y": None},
    }
    assert patch(api)["result"] == "unchanged"


@only_sqlite
def test_a_patch_keeps_a_body_of_null_apart_from_an_empty_one(api):
    api.put("job", **DAILY, delivery={"body": "data"})
    patch(api, description="empty")
    assert "data" not in definition(api)
    patch(api, data=None)
    patch(api, description="null")
    assert definition(api)["data"] is None
    patch(api, delivery=None)
    assert definition(api) == {"cron": "@daily", "description": "null"}


@only_sqlite
def test_a_patch_keeps_every_digit_of_the_data(api):
    data = '{"n":123456789012345678901234567890.10,"big":123456789012345678901234567890}'
    api.call("PUT", PATH, content=f'{{"cron": "@daily", "url": "{URL}", "data": {data}}}')

    assert f'"data":{data}' in api.http.patch(PATH, json={"description": "x"}).text


@only_sqlite
def test_a_refused_patch_changes_nothing(api):
    etag = api.put("job", **DAILY, labels=dict.fromkeys("abcdefghijklmnop", ""))["schedule"]["etag"]
    before = everything(api)
    for path, body, headers, status, words in (
        (PATH, {"descripton": None}, {}, 400, "Did you mean description?"),
        (PATH, {"cron": None}, {}, 400, "exactly one of at"),
        (PATH, {"at": FAR, "everySeconds": 60}, {}, 400, "cannot be combined"),
        (PATH, {"at": FAR, "endsAt": FAR}, {}, 400, "Only repeating"),
        (PATH, {"labels": {"q": ""}}, {}, 400, "at most 16"),
        (PATH, {"key": "other"}, {}, 400, "key cannot change"),
        (PATH, [], {}, 400, "JSON object"),
        (PATH, {"data": 1}, {"If-Match": etag.replace(".1.", ".9.")}, 412, "has changed"),
        (f"{PATH}?dryrun=true", {"data": 1}, {}, 400, "Did you mean dryRun?"),
        (f"{PATH}?dryRun", {"data": 1}, {}, 400, "true or false"),
        (f"{PATH}?dryRun=perhaps", {"data": 1}, {}, 400, "true or false"),
        ("/v1/schedules/unused", DAILY, {}, 404, "no such schedule"),
    ):
        problem = api.refusal("PATCH", path, body, headers=headers)
        assert (problem["status"], words in problem["detail"]) == (status, True), problem
    assert everything(api) == before


def test_a_dry_run_gives_the_real_answer_and_leaves_nothing(api):
    api.put("job", **DAILY)
    headers = {"Idempotency-Key": "once"}
    for number, (method, path, body) in enumerate(
        [
            ("POST", "/v1/schedules", {"at": FAR, "url": f"{URL}/new"}),
            ("PUT", "/v1/schedules/new", {"at": FAR, "url": f"{URL}/newer"}),
            ("PUT", PATH, {"at": FAR, "url": URL, "delivery": {"onOverlap": "queue"}}),
            ("PATCH", PATH, {"description": "edited"}),
        ]
    ):
        before, headers = everything(api), {"Idempotency-Key": f"key-{number}"}
        dry = api.http.request(method, f"{path}?dryRun=true", json=body, headers=headers)
        assert everything(api) == before
        real = api.http.request(method, path, json=body, headers=headers)
        assert everything(api) != before  # so the dry run left no receipt

        assert dry.status_code == real.status_code
        assert "secret" not in dry.json()
        assert ("secret" in real.json()) == (number < 2)
        assert _without_ids(dry.json()) == _without_ids(real.json())


def _without_ids(value):
    if not isinstance(value, dict):
        return "id" if str(value).startswith(("sch_", "ep_", "occ_", '"sch_')) else value
    skipped = ("secret", "createdAt", "updatedAt")
    return {name: _without_ids(each) for name, each in value.items() if name not in skipped}


@only_sqlite
def test_a_dry_run_needs_the_scopes_of_the_real_thing(admin, project):
    for scope in ("schedules:read", "schedules:write"):
        key = admin.with_key(scope, project=project)
        assert key.refusal("POST", "/v1/schedules?dryRun=true", DAILY)["code"] == "forbidden"


@only_sqlite
def test_paused_on_an_existing_key_earns_a_warning(api):
    def codes(key):
        return [each["code"] for each in api.put(key, **DAILY, paused=True)["warnings"]]

    api.put("job", **DAILY)

    assert codes("job") == ["paused_ignored"]
    assert api.schedule("job")["status"] == "active"
    assert codes("new") == codes("new") == []
