import json
from concurrent.futures import ThreadPoolExecutor

from duebell.api.operations import OPERATIONS
from tests.api.samples import DAILY, everything, examples_of, path_of, populate
from tests.support.marks import only_sqlite


def at_once(send, count: int = 8) -> list:
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(send, range(count)))


@only_sqlite
def test_a_schedule_reads_back_with_its_defaults(api):
    repeating = api.post("/v1/schedules", {**DAILY, "key": "a.B_c:d@e-1", "description": "Digest"})
    once = api.post("/v1/schedules", {"delaySeconds": 60.0, "url": DAILY["url"]})["schedule"]

    schedule = repeating["schedule"]
    assert api.schedule(schedule["id"]) == api.schedule("a.B_c:d@e-1") == schedule
    retry = {
        "initialDelaySeconds": 5,
        "maxDelaySeconds": 21_600,
        "maxAgeSeconds": None,
        "onAmbiguous": "retry",
        "statuses": "all",
    }
    expected = {
        "status": "active",
        "revision": 1,
        "recurrence": {"kind": "cron", "cron": "@daily", "timeZone": "UTC"},
        "nextRunAt": "2027-01-02T00:00:00.000Z",
        "createdAt": "2027-01-01T00:00:00.000Z",
        "description": "Digest",
        "labels": {},
        "data": None,
        "spreadSeconds": 0,
        "lateness": {"policy": "skipAhead", "maxStalenessSeconds": None},
        "delivery": {
            "method": "POST",
            "body": "envelope",
            "encoding": "json",
            "completion": "response",
            "maxDurationSeconds": 30,
            "heartbeatSeconds": None,
            "onOverlap": "skip",
        },
        "retry": {"maxAttempts": 7, **retry},
    }
    assert {name: schedule[name] for name in expected} == expected
    assert once["lateness"] == {"policy": "catchUp", "maxStalenessSeconds": 86_400}
    assert once["retry"] == {"maxAttempts": 10, **retry}
    assert [id[:4] for id in (schedule["id"], repeating["occurrence"]["id"])] == ["sch_", "occ_"]
    assert schedule["id"] < once["id"]


def test_put_creates_by_key_and_replaces_by_key_or_id(api):
    created = api.http.put("/v1/schedules/digest", json=DAILY)
    id = created.json()["schedule"]["id"]
    same = api.http.put("/v1/schedules/digest", json={**DAILY, "key": "digest"})
    replaced = api.http.put(f"/v1/schedules/{id}", json={**DAILY, "data": 1})

    assert [(each.status_code, each.json()["result"]) for each in (created, same, replaced)] == [
        (201, "created"),
        (200, "unchanged"),
        (200, "replaced"),
    ]
    assert (api.schedule("digest")["revision"], replaced.json()["inFlight"]) == (2, [])
    assert api.refusal("POST", "/v1/schedules", {**DAILY, "key": "digest"})["code"] == "state_conflict"
    assert api.refusal("PUT", "/v1/schedules/sch_missing", DAILY)["code"] == "not_found"
    assert (
        api.refusal("PUT", f"/v1/schedules/{id}", {**DAILY, "key": "new"})["errors"][0]["pointer"] == "/key"
    )


def test_concurrent_puts_of_one_new_key_make_one_schedule_and_one_endpoint(api):
    answers = at_once(lambda _: api.put("digest", **DAILY))

    assert sorted(each["result"] for each in answers) == ["created"] + ["unchanged"] * 7
    assert [len(api.items(f"/v1/{each}")) for each in ("schedules", "endpoints", "occurrences")] == [1, 1, 1]


def test_writes_honour_if_match(api):
    path = "/v1/schedules/sample"
    assert api.refusal("PUT", path, DAILY, headers={"If-Match": "*"})["code"] == "revision_mismatch"
    tags = [api.http.put(path, json=DAILY).headers["etag"]]
    assert api.http.get(path).headers["etag"] == api.http.put(path, json=DAILY).headers["etag"] == tags[0]
    api.call("DELETE", path, headers={"If-Match": tags[0]})
    tags.append(api.http.put(path, json=DAILY).headers["etag"])
    tags.append(api.http.post(f"{path}/pause", headers={"If-Match": f'"other", W/{tags[1]}'}).headers["etag"])

    for coding in ("gzip", "zstd"):  # as Caddy 2.8 and later rewrite it
        api.call("PUT", path, DAILY, headers={"If-Match": f'{tags[2][:-1]}-{coding}"'})

    racers = at_once(
        lambda data: api.http.put(path, json={**DAILY, "data": data}, headers={"If-Match": tags[2]})
    )

    assert sorted(each.status_code for each in racers) == [200] + [412] * 7
    assert len({*tags, api.schedule("sample")["etag"]}) == 4
    before = everything(api)
    for operation in (each for each in OPERATIONS if each.writes and each.path.startswith("/v1/schedules/")):
        target, body = path_of(operation, {"schedules": "sample"}), examples_of(operation)[0]
        problem = api.refusal(operation.method, target, body, headers={"If-Match": tags[2]})
        assert problem["code"] == "revision_mismatch"
    assert everything(api) == before


def test_every_write_takes_effect_once_under_an_idempotency_key(admin, new_project):
    for operation in (each for each in OPERATIONS if each.writes and each.needs != "admin"):
        if operation.id == "occurrences.dismiss":  # it needs a worker, so tests/scheduling has it
            continue
        api = admin.with_key(project=new_project())
        ids = populate(api)
        if operation.id == "endpoints.delete":
            api.control("sample", "cancel")
        request = {"url": path_of(operation, ids), "json": examples_of(operation)[0]}
        request |= {"method": operation.method, "headers": {"Idempotency-Key": "once ~!"}}

        first, second = api.http.request(**request), api.http.request(**request)

        assert first.is_success, (operation.id, first.text)
        assert (second.status_code, second.json()) == (first.status_code, first.json()), operation.id
        assert api.refusal("PUT", "/v1/schedules/other", DAILY, headers=request["headers"])["status"] == 422


def test_concurrent_repeats_take_effect_once(api):
    api.put("sample", **DAILY)
    writes = {
        "/v1/schedules": DAILY,
        "/v1/schedules/sample/trigger": None,
        "/v1/endpoints": {"url": "https://example.org"},
    }
    for path, body in writes.items():
        answers = at_once(
            lambda _, path=path, body=body: api.http.post(path, json=body, headers={"Idempotency-Key": path})
        )
        assert len({(each.status_code, each.text) for each in answers}) == 1

    assert [len(api.items(f"/v1/{each}")) for each in ("schedules", "endpoints", "occurrences")] == [2, 2, 3]


@only_sqlite
def test_a_repeat_may_be_respelt_and_a_refusal_does_not_use_up_its_key(api):
    once = {"headers": {"Idempotency-Key": "k" * 255}}
    assert api.refusal("POST", "/v1/schedules", {**DAILY, "cron": "never"}, **once)["status"] == 400
    first = api.call("POST", "/v1/schedules", DAILY, **once)

    respelt = json.dumps(dict(reversed(DAILY.items())), indent=2)
    assert api.call("POST", "/v1/schedules", content=respelt, **once) == first
    assert (
        api.refusal("POST", "/v1/schedules", {**DAILY, "data": 1}, **once)["code"] == "idempotency_mismatch"
    )
    for key in (b"", b"k" * 256, "é".encode()):
        assert (
            "Idempotency-Key"
            in api.refusal("POST", "/v1/schedules", DAILY, headers={"Idempotency-Key": key})["detail"]
        )
