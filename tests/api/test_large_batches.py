"""A batch is read one operation at a time. `make bench ARGS=batch` measures what that saves."""

import json
import tracemalloc

from duebell.service.requests.json_text import canonical_json, read_batch, read_json
from duebell.service.schedules import batch
from duebell.store.errors import Unavailable
from tests.api.samples import DAILY
from tests.support.marks import only_sqlite


def batch_of(*operations: str) -> bytes:
    return f'{{"operations": [{", ".join(operations)}]}}'.encode()


def put_of(data: str) -> str:
    return json.dumps({"op": "put", "ref": "job", "schedule": DAILY | {"data": "?"}}).replace('"?"', data)


@only_sqlite
def test_an_operation_that_cannot_be_read_stops_no_other(api):
    bad = [put_of("1e99999999999999999999"), put_of(f"[{'0,' * 2**19}0]"), put_of(f'"{"x" * 2**16}"'), "null"]
    body = batch_of(*bad, put_of('{"price": 1.10}'))

    answer = api.http.post("/v1/batch", content=body, headers={"Idempotency-Key": "mixed"})

    *refused, made = answer.json()["results"]
    assert [each["problem"]["status"] for each in refused] == [400, 413, 400, 400]
    assert made["result"] == "created"
    assert '"data":{"price":1.10}' in answer.text


@only_sqlite
def test_a_body_that_is_no_batch_says_what_is(api):
    for body, words in (
        (b"[]".ljust(2**21), '{"operations": [...]}'),
        (b'{"operation": []}', "Did you mean operations?"),
        (b'{"operations": [}', "byte 16"),
        (batch_of(*["{}"] * 1001), "at most 1,000"),
    ):
        assert words in api.refusal("POST", "/v1/batch", content=body)["detail"]


def test_operations_past_the_limit_take_no_memory():
    body = batch_of(*["0"] * 1_000_000)
    tracemalloc.start()
    try:
        read_batch(body)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_a_batch_is_the_same_request_as_when_it_is_read_whole():
    body = batch_of(put_of('{"b": 1.10, "a": [ ]}'), "7")

    assert canonical_json(read_batch(body)) == canonical_json(read_json(body))


def test_a_batch_that_fails_part_way_takes_effect_once_when_it_is_repeated(api, monkeypatch):
    monkeypatch.setattr("duebell.service.requests.caller.BATCH_SLICE", 2)
    job = {"delaySeconds": 60, "url": "https://example.com/"}
    body = {"operations": [{"op": "create", "ref": f"job-{number}", "schedule": job} for number in range(5)]}
    request, real = {"headers": {"Idempotency-Key": "once"}}, batch._apply_item

    def fail_at_the_fourth(changes, item):
        if item.ref == "job-3":
            raise Unavailable("gone")
        return real(changes, item)

    with monkeypatch.context() as patch:
        patch.setattr(batch, "_apply_item", fail_at_the_fourth)
        assert api.refusal("POST", "/v1/batch", body, **request)["code"] == "unavailable"
    assert len(api.items("/v1/schedules")) == 2

    first, again = (api.call("POST", "/v1/batch", body, **request) for _ in range(2))

    assert [each["result"] for each in first["results"]] == ["created"] * 5
    assert again == first
