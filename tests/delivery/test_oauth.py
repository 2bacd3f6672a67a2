"""Bearer tokens by OAuth 2.0 client credentials."""

import asyncio
import json
import resource
import time
from urllib.parse import parse_qsl

import pytest

from duebell.delivery import tokens
from duebell.delivery.sender import Sender
from tests.delivery.receivers import LOOPBACK, call, receiver, response, send, verdict
from tests.support.oauth_server import CLIENT_SECRET, OAuthServer
from tests.support.receiver import Receiver

pytestmark = pytest.mark.anyio


@pytest.fixture
def oauth():
    with OAuthServer() as server:
        yield server


@pytest.fixture
def api(oauth):
    with Receiver() as server:
        server.answer = oauth.protect
        yield server


@pytest.fixture
async def sender():
    async with Sender(LOOPBACK) as sender:
        yield sender


@pytest.fixture
def attempt(sender, oauth, api):
    async def attempt(may_write=lambda: True, **changes):
        wanted = call(**{"url": api.url(), "auth": json.dumps(oauth.auth()), **changes})
        return await sender.send(wanted, time.time(), may_write)

    return attempt


async def test_a_thousand_calls_share_one_token_and_one_more_when_it_is_revoked(oauth, attempt):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 8192)), hard))

    async def answer(writer):
        writer.write(response(oauth.protect(server.requests[-1])))

    async with receiver(answer) as server:
        for fetches in (1, 2):
            replies = await asyncio.gather(
                *(attempt(url=server.url, timeout_seconds=90) for _ in range(1000))
            )
            assert {reply.outcome for reply in replies} == {"succeeded"}
            assert len(oauth.calls) == fetches
            oauth.revoke_all()
    assert len(server.requests) == 3000


@pytest.mark.parametrize("login", ["basic", "body", "raw basic"])
async def test_each_way_to_log_in_works_and_is_remembered(oauth, attempt, login):
    oauth.login = login
    assert (await attempt()).outcome == "succeeded"
    asked = len(oauth.calls)
    oauth.revoke_all()
    assert (await attempt()).outcome == "succeeded"
    assert len(oauth.calls) == asked + 1


async def test_scope_and_audience_are_asked_for_and_the_token_replaces_the_endpoints_header(oauth):
    auth = json.dumps(oauth.auth(scope="read write", audience="https://api.test/?a=b"))
    async with receiver() as server:
        await send(server.url, auth=auth, headers=(("Authorization", "Bearer old"),))
    assert server.requests[0].headers["authorization"] == f"Bearer {oauth.issued[0]}"
    assert dict(parse_qsl(oauth.calls[0].body.decode())) == {
        "grant_type": "client_credentials",
        "scope": "read write",
        "audience": "https://api.test/?a=b",
    }


@pytest.mark.parametrize(("expires_in", "kept_for"), [(3600, 3540), ("3600", 3540), (120, 90), (None, 540)])
async def test_a_token_is_renewed_shortly_before_it_expires(
    oauth, attempt, monkeypatch, expires_in, kept_for
):
    oauth.expires_in, before = expires_in, time.monotonic()
    await attempt()
    for clock, issued in ((before + kept_for - 1, 1), (time.monotonic() + kept_for, 2)):
        monkeypatch.setattr(tokens, "monotonic", lambda clock=clock: clock)
        await attempt()
        assert len(oauth.issued) == issued


async def test_a_401_is_repeated_only_once_and_answers_are_masked(oauth, api, attempt):
    api.answer = lambda _: (401, {}, json.dumps([*oauth.issued, CLIENT_SECRET]).encode())
    reply = await attempt()
    assert verdict(reply) == ("failed", 401, "http_status")
    assert json.loads(reply.body) == ["[masked]"] * 3
    assert [each.webhook_id for each in api.calls] == ["occ_1"] * 2


async def test_the_repeat_is_not_written_once_the_lease_is_lost(api, attempt):
    api.answer = 401
    assert await attempt(may_write=lambda: not api.calls) is None
    assert len(api.calls) == 1


async def test_a_token_is_not_lent_to_a_project_that_may_not_reach_its_url(oauth, api, attempt):
    await attempt()
    reply = await attempt(allowed_destinations="10.0.0.0/8")
    assert verdict(reply) == ("failed", None, "token_failed")
    assert "destination_refused" in reply.detail
    assert len(oauth.calls) == len(api.calls) == 1


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"clientSecret": "mistyped"}, "401 (invalid_client); check clientId and clientSecret"),
        ({"scope": "forbidden"}, "400 (invalid_scope); check scope"),
        ({"tokenUrl": "https://unknown.test/token"}, "dns_failed"),
        ({"clientId": None}, "could not be read"),
    ],
)
async def test_wrong_settings_are_named(oauth, api, attempt, changes, said):
    oauth.login = "body"
    reply = await attempt(auth=json.dumps(oauth.auth(**changes)))
    assert verdict(reply) == ("failed", None, "token_failed")
    assert said in reply.detail
    assert api.calls == []


@pytest.mark.parametrize(
    "body", [b"access_token=t0ps3cret", b'{"token":"t0ps3cret"}', b'{"access_token":"t0ps3cret\\r\\nA: b"}']
)
async def test_an_unusable_grant_is_not_kept_and_the_next_call_asks_again(oauth, attempt, body):
    oauth.answer = (200, {}, body)
    reply = await attempt()
    assert reply.error == "token_failed"
    assert "t0ps3cret" not in repr(reply)
    oauth.answer = oauth.grant
    assert (await attempt()).outcome == "succeeded"


async def test_a_token_servers_refusal_is_kept_masked_with_its_retry_after(oauth, attempt):
    oauth.answer = lambda got: (
        429,
        {"Retry-After": 7},
        f"{got.headers['authorization']} {CLIENT_SECRET}".encode(),
    )
    reply = await attempt()
    assert (reply.status, reply.body, reply.retry_after_ms) == (None, "Basic [masked] [masked]", 7000)


async def test_the_fetch_outlives_the_call_that_began_it(oauth, attempt):
    oauth.hold(then=(200, {}, b'{"access_token":"late"}'))
    oauth.issued.append("late")
    hasty, patient = asyncio.create_task(attempt(timeout_seconds=0.05)), asyncio.create_task(attempt())
    assert "no token in time" in (await hasty).detail
    oauth.release()
    assert (await patient).outcome == "succeeded"
    assert len(oauth.calls) == 1
