from concurrent.futures import ThreadPoolExecutor

DAILY = {"cron": "0 8 * * *", "url": "https://example.com/"}


def outcomes(server, *operations):
    results = server.post("/v1/batch", {"operations": operations})["results"]
    return [each["result"] if "result" in each else each["problem"]["code"] for each in results], results


def put(ref, **fields):
    return {"op": "put", "ref": ref, "schedule": DAILY | fields}


def test_a_bad_item_gets_its_own_problem_and_the_others_take_effect(server):
    server.put("old", **DAILY)
    cases = [
        (put("a"), "created"),
        (put("cron", cron="61 * * * *"), "invalid_request"),
        (put("typo", timezone="UTC"), "invalid_request"),
        (put("no spaces"), "invalid_request"),
        (put("nul\0"), "invalid_request"),
        (put("nowhere", url=None, endpoint="ep_0"), "not_found"),
        (put("old", data=1) | {"ifMatch": '"stale"'}, "revision_mismatch"),
        ({"op": "put", "ref": "empty"}, "invalid_request"),
        ({"op": "pause", "ref": "old", "schedule": DAILY}, "invalid_request"),
        ({"op": "stop", "ref": "old"}, "invalid_request"),
        ({"op": "cancel", "ref": "absent"}, "not_found"),
        (None, "invalid_request"),
        ({"op": " Pause", "ref": "old", "ifMatch": server.schedule("old")["etag"]}, "paused"),
    ]

    found, results = outcomes(server, *(operation for operation, _ in cases))

    assert found == [expected for _, expected in cases]
    assert "timeZone" in results[2]["problem"]["detail"]
    kept = {each["key"]: (each["status"], each["revision"]) for each in server.items("/v1/schedules")}
    assert kept == {"a": ("active", 1), "old": ("paused", 1)}
    too_many = server.refusal("POST", "/v1/batch", {"operations": [put("b")] * 1001})
    assert too_many["errors"][0]["pointer"] == "/operations"
    assert outcomes(server) == ([], [])


def test_the_same_key_twice_in_a_batch_applies_in_order(server, receiver):
    here = {"url": receiver.url(), "labels": {"job": "digest"}}
    old_id = server.put("k", **DAILY | here)["schedule"]["id"]
    steps = [
        (put("k", **here), "unchanged"),
        (put("k", **here, data=1), "replaced"),
        ({"op": "delete", "ref": "k"}, "deleted"),
        ({"op": "pause", "ref": old_id}, "not_found"),
        (put("k", **here, data=2), "created"),
        ({"op": "delete", "ref": "k"}, "deleted"),
        (put("k", **here, data=3), "created"),
        ({"op": "pause", "ref": "k"}, "paused"),
        ({"op": "cancel", "ref": "k"}, "cancelled"),
        ({"op": "resume", "ref": "k"}, "resumed"),
        (put("k", **here, data=4), "replaced"),
    ]

    found, results = outcomes(server, *(operation for operation, _ in steps))
    server.advance("2027-01-02T00:00:00Z")

    assert found == [expected for _, expected in steps]
    assert [results[place]["schedule"]["data"] for place in (1, 4, 6, 10)] == [1, 2, 3, 4]
    assert [call.json["data"] for call in receiver.calls] == [4]
    assert [each["data"] for each in server.items("/v1/schedules", label="job=digest")] == [4]
    assert server.items("/v1/occurrences", schedule=old_id) == []


def test_batches_that_race_on_new_keys_make_one_schedule_each(server):
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda _: outcomes(server, *map(put, "abc"))[0], range(4)))

    assert [sorted(column) for column in zip(*answers, strict=True)] == [["created"] + ["unchanged"] * 3] * 3
    assert len(server.items("/v1/schedules")) == 3
    assert len(server.items("/v1/endpoints")) == 1
