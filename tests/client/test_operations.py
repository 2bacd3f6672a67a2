import asyncio
import json
import pickle
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from duebell.client import AsyncClient, Change, Client, DuebellError, VerificationError, verify
from tests.support.relay import Relay

START = datetime(2027, 1, 1, tzinfo=UTC)


def refusal(call, *arguments, **keywords) -> DuebellError:
    with pytest.raises(DuebellError) as raised:
        call(*arguments, **keywords)
    return raised.value


def test_datetimes_and_timedeltas_mean_what_they_say(client, receiver):
    def create(**definition):
        return client.schedules.create(url=receiver.url(), **definition).schedule

    assert create(delay=timedelta(minutes=90)).next_run_at == START + timedelta(minutes=90)
    assert create(delay=timedelta(milliseconds=1500)).next_run_at == START + timedelta(seconds=2)
    aware = datetime(2027, 7, 28, 9, tzinfo=timezone(timedelta(hours=5, minutes=30)))
    assert create(at=aware).next_run_at == datetime(2027, 7, 28, 3, 30, tzinfo=UTC)
    local = create(at=datetime(2027, 3, 28, 1, 30), time_zone=ZoneInfo("Europe/London"))
    assert local.next_run_at == datetime(2027, 3, 28, 1, tzinfo=UTC)
    assert local.recurrence.local_time == "2027-03-28T01:30:00"
    repeating = create(
        every=timedelta(hours=2),
        starts_at=aware,
        lateness={"policy": "catchUp", "max_staleness": timedelta(hours=1)},
        delivery={"max_duration": 120},
        retry={"max_attempts": 3, "max_age": timedelta(days=1)},
        labels={"max_age": "kept_as_typed"},
    )
    assert (repeating.recurrence.every_seconds, repeating.next_run_at) == (7200, aware)
    assert (repeating.lateness.max_staleness_seconds, repeating.delivery.max_duration_seconds) == (3600, 120)
    assert (repeating.retry.max_age_seconds, repeating.labels) == (86_400, {"max_age": "kept_as_typed"})

    naive = datetime(2027, 7, 28, 9)
    assert "add time_zone" in refusal(create, at=naive).detail
    assert "starts_at: a naive" in refusal(create, cron="@daily", time_zone="UTC", starts_at=naive).detail
    assert "since: a naive" in refusal(client.occurrences.list, since=naive).detail
    assert len(list(client.schedules.list())) == 5


def test_data_keeps_its_value_all_the_way_to_a_verified_delivery(client, receiver):
    data = {"big_one": 2**80, "exact": Decimal("0.12345678901234567890123"), "plain": 1.5, "é": ["🔔", None]}
    created = client.endpoints.create(receiver.url())
    to = {"endpoint": created.endpoint.id}
    answer = client.schedules.replace("whole", delay=1, data=data, **to)
    client.schedules.create(delay=2, data=data, delivery={"body": "data"}, **to)
    client.schedules.create(delay=3, delivery={"method": "GET"}, **to)
    assert answer.schedule.data == data
    assert "NaN" in refusal(client.schedules.create, delay=1, data=[float("nan")], **to).detail
    assert refusal(client.schedules.create, delay=1, data=object(), **to).code == "invalid_request"
    rotated = client.endpoints.rotate_secret(created.endpoint.id)

    client.clock.advance(START + timedelta(minutes=1))

    whole, alone, bodiless = (verify(call.body, call.headers, created.secret) for call in receiver.calls)
    assert (whole.id, whole.key, whole.attempt, whole.revision) == (answer.occurrence.id, "whole", 1, 1)
    assert (whole.planned_for, whole.data) == (START + timedelta(seconds=1), data)
    assert (alone.data, alone.planned_for, bodiless.data) == (data, None, None)
    call = receiver.calls[0]
    shouted = {name.upper(): value for name, value in call.headers.items()}
    assert verify(call.body.decode(), shouted, f" {rotated.secret}\n") == whole
    for body, headers, secret in (
        (call.body + b" ", call.headers, created.secret),
        (call.body, {}, created.secret),
        (call.body, call.headers | {"webhook-timestamp": "1"}, created.secret),
        (call.body, call.headers | {"webhook-signature": "\udcff é"}, created.secret),
        (call.body, call.headers, "whsec_" + "A" * 44),
    ):
        with pytest.raises(VerificationError):
            verify(body, headers, secret)
    with pytest.raises(ValueError, match="whsec_"):
        verify(call.body, call.headers, "")


def test_errors_carry_the_code_and_a_bad_ref_reaches_no_other_route(client, receiver):
    stale = client.schedules.replace("a", cron="@daily", url=receiver.url()).schedule.etag
    client.schedules.pause("a", if_match=stale)

    assert refusal(client.schedules.resume, "a", if_match=stale).code == "revision_mismatch"
    assert refusal(client.schedules.read, "what?#é").status == 404
    error = pickle.loads(pickle.dumps(refusal(client.schedules.preview, cron="61 * * * *")))
    assert (error.code, error.status, error.errors[0].pointer) == ("invalid_request", 400, "/cron")
    for ref in ("", "..", "a/resume", "../endpoints"):
        assert refusal(client.schedules.delete, ref).status is None
    assert client.schedules.read("a").schedule.status == "paused"
    assert "s3cret" not in refusal(Client, client.url, "s3cret\nX: y").detail
    assert "s3cret" not in refusal(Client, "http://me:s3cret@127.0.0.1", "key").detail


def test_batches_split_by_count_and_by_size_and_lists_page(server, receiver):
    with Relay(server) as relay, Client(relay.url(""), server.key) as client:
        to = {"endpoint": client.endpoints.create(receiver.url()).endpoint.id}
        small = [Change.put(f"k:{n:04}", cron="@daily", **to) for n in range(1001)]
        results = client.schedules.batch(iter([*small, Change.pause("missing"), Change.cancel("k:0000")]))
        large = (Change.put(f"large:{n}", cron="@daily", data="x" * 65_000, **to) for n in range(20))
        sizes = []
        client.schedules.batch(large, on_results=lambda part: sizes.append(len(part)))

        assert [each.result for each in results] == ["created"] * 1001 + [None, "cancelled"]
        assert results[-2].problem.code == "not_found"
        assert [len(call.json["operations"]) for call in relay.calls[1:]] == [1000, 3, *sizes]
        assert sizes == [15, 5]
        assert client.schedules.batch([]) == []
        relay.calls.clear()
        keys = (each.key for each in client.schedules.list(key_prefix="k:"))
        assert (next(keys), len(relay.calls)) == ("k:0000", 1)
        assert list(keys) == [f"k:{n:04}" for n in range(1, 1001)]
        assert len(list(client.schedules.list(key_prefix="k:", limit=3))) == 3

    async def count():
        async with AsyncClient(server.url, server.key) as client:
            return len({each.id async for each in client.schedules.list(key_prefix="k:")})

    assert asyncio.run(count()) == 1001


def test_a_write_whose_answer_is_lost_takes_effect_once(server, receiver):
    def lose_two_answers_in_three(call):
        answer = relay.forward(call)
        if len(relay.calls) % 3 == 1:
            raise ConnectionResetError
        return 502 if len(relay.calls) % 3 == 2 else answer

    async def create():
        async with AsyncClient(relay.url(""), server.key) as client:
            return await client.schedules.create(delay=60, url=receiver.url())

    with Relay(server) as relay, Client(relay.url(""), server.key) as client:
        relay.answer = lose_two_answers_in_three
        first, second = client.schedules.create(delay=60, url=receiver.url()), asyncio.run(create())

    assert first.secret.startswith("whsec_")
    assert {each["id"] for each in server.items("/v1/schedules")} == {first.schedule.id, second.schedule.id}
    assert len({call.headers["idempotency-key"] for call in relay.calls}) == 2


def test_only_passing_failures_are_retried_and_not_for_ever(receiver, monkeypatch):
    pauses = []
    monkeypatch.setattr("duebell.client.drivers.time", type("Time", (), {"sleep": pauses.append}))
    limited = json.dumps({"status": 429, "code": "rate_limited", "detail": "Slow down."}).encode()
    client = Client(receiver.url("/v1/"), "key", retries=2)

    for answer, code, tries in (
        ((429, {"Retry-After": "7"}, limited), "rate_limited", 3),
        (503, "unavailable", 3),
        ((404, {}, b"<html>"), "bad_response", 1),
        ((200, {}, b"<html>"), "bad_response", 1),
        ((307, {"Location": "/elsewhere"}, b""), "bad_response", 1),
    ):
        receiver.answer = answer
        receiver.calls.clear()
        assert refusal(client.clock.read).code == code
        assert [call.path for call in receiver.calls] == ["/v1/clock"] * tries
    assert pauses[:2] == [7, 7]
