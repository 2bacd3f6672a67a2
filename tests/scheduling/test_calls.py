import json
from decimal import Decimal
from functools import partial

from standardwebhooks import Webhook

from tests.scheduling.january import at
from tests.support.marks import only_sqlite

read_exactly = partial(json.loads, parse_float=Decimal)


def test_the_call_carries_the_envelope_and_headers_in_each_method_and_mode(server, receiver):
    target = "/hook/a%2Fb//c?x=%41&y=a+b"
    headers = {"headers": {"X-Team": "mail"}, "secretHeaders": {"Authorization": "Bearer hush"}}
    made = server.post("/v1/endpoints", {"url": receiver.url(target), **headers})
    deliveries = [
        {},
        {"method": "put", "body": "data"},
        {"method": "PATCH"},
        {"method": "GET"},
        {"method": "DELETE"},
    ]
    common = {"endpoint": made["endpoint"]["id"], "data": {"user": 42}}
    answers = [
        server.put(f"digest:{minute}", at=at(f"00:0{minute}"), delivery=delivery, **common)
        for minute, delivery in enumerate(deliveries, 1)
    ]
    server.put("bare", at=at("00:09"), endpoint=common["endpoint"], delivery={"body": "data"})

    server.advance(at("01:00"))

    post, put, patch, get, delete, bare = receiver.calls
    assert post.json == {
        "type": "schedule.due",
        "timestamp": at("00:01"),
        "schedule": {"id": answers[0]["schedule"]["id"], "key": "digest:1", "revision": 1},
        "occurrence": {"id": post.webhook_id, "plannedFor": at("00:01"), "origin": "schedule"},
        "data": {"user": 42},
    }
    assert [call.method for call in receiver.calls] == ["POST", "PUT", "PATCH", "GET", "DELETE", "POST"]
    assert put.json == patch.json["data"] == {"user": 42}
    assert get.body == delete.body == bare.body == b""
    for call in receiver.calls:
        Webhook(made["secret"]).verify(call.body, call.headers, json_parse=False)
        assert (call.path, call.headers["x-team"], call.headers["authorization"]) == (
            target,
            "mail",
            "Bearer hush",
        )

    path = f"/v1/endpoints/{common['endpoint']}"
    shown = [
        made,
        server.get(path),
        server.get("/v1/endpoints"),
        server.call("PATCH", path, {"maxConcurrency": 5}),
    ]
    assert "hush" not in json.dumps([*shown, answers, server.attempts(post.webhook_id)])
    assert made["secret"] not in json.dumps(shown[1:])
    assert shown[-1]["endpoint"]["secretHeaders"] == ["Authorization"]


def test_data_arrives_and_reads_back_with_the_same_value(server, receiver, calls):
    values = [
        f"[18446744073709551617, -{'9' * 400}, 0.1000000000000000000001, 1e400, 1.0, -0.0]",
        r'{"": "\u0000\u2028\uffff\ud83d\ude00 é שלום", "\u0000": "\\u0000 \" %s {0} \r\n"}',
        "[" * 64 + "]" * 64,
        json.dumps("é" * 32_767, ensure_ascii=False),
        *('"123"', '"null"', '""', "false", "0", "{}", "null"),
    ]
    for number, text in enumerate(values):
        body = f'{{"delaySeconds": 1, "url": "{receiver.url(f"/{number}")}", "data": {text}}}'
        for _ in ("first", "repeat"):
            answer = server.http.put(
                f"/v1/schedules/{number}", content=body, headers={"Idempotency-Key": str(number)}
            )
            assert answer.status_code == 201, answer.text
            assert repr(read_exactly(answer.text)["schedule"]["data"]) == repr(read_exactly(text))

    server.advance(at("00:01"))

    for number, text in enumerate(values):
        stored = read_exactly(server.http.get(f"/v1/schedules/{number}").text)["schedule"]["data"]
        assert repr(read_exactly(calls(number)[0].body)["data"]) == repr(stored) == repr(read_exactly(text))


@only_sqlite
def test_a_loopback_receiver_is_not_called_unless_the_operator_allows_it(start_server, receiver):
    server = start_server(allowed_destinations=())
    for key in ("127.0.0.1", "localhost"):
        server.put(key, delaySeconds=0, url=f"http://{key}:{receiver.server_port}/", retry={"maxAttempts": 1})

    server.advance(at("00:00"))

    assert receiver.calls == []
    for key in ("127.0.0.1", "localhost"):
        (attempt,) = server.attempts(server.history(key)[0]["id"])
        assert (attempt["outcome"], attempt["error"]) == ("failed", "destination_refused")
        assert "--allow-destination" in attempt["errorDetail"]
