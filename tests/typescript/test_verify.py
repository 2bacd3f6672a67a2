"""`verify`, on calls that a real server made."""

from datetime import UTC, datetime, timedelta

import pytest
from standardwebhooks import Webhook

from tests.support.servers import START


@pytest.fixture
def secret(server, receiver) -> str:
    return server.post("/v1/endpoints", {"name": "app", "url": receiver.url()})["secret"]


@pytest.fixture
def call(server, receiver, secret):
    def make(key: str, **definition) -> dict:
        server.put(key, delaySeconds=0, endpoint="app", **definition)
        server.advance(START)
        return {"body": receiver.calls[-1].body.decode(), "headers": receiver.calls[-1].headers}

    return make


def test_a_call_is_read_in_any_form_that_frameworks_give(node, call, secret, server):
    made = call("a", data={"id": 2**63 + 1, "text": "é 🔔"}, delivery={"completion": "callback"})

    node(
        """
        const { body, headers } = given, bytes = new TextEncoder().encode(body);
        const shouted = Object.fromEntries(Object.entries(headers).map(([k, v]) => [k.toUpperCase(), v]));
        for (const [content, named] of [
          [body, headers], [Buffer.from(body), shouted],
          [bytes, new Headers(headers)], [bytes.buffer, headers],
        ]) {
          const delivery = verify(content, named, ` ${given.secret}\\n`);
          const { id, attempt, key, scheduleId, revision, plannedFor, dueAt, data, reportUrl } = delivery;
          assert.deepEqual([id, attempt, key, scheduleId, revision], [given.id, 1, "a", given.schedule, 1]);
          assert.deepEqual([plannedFor, dueAt], Array(2).fill("2027-01-01T00:00:00.000Z"));
          assert.deepEqual(data, { id: 2n ** 63n + 1n, text: "é 🔔" });
          assert.equal(reportUrl, headers["duebell-report-url"]);
          assert(!Object.values(delivery).includes(reportUrl));
        }
        assert.equal(verify(body, { ...headers, "duebell-attempt": "-1e9" }, given.secret).attempt, 1);
        """,
        **made,
        secret=secret,
        id=server.history("a")[0]["id"],
        schedule=server.schedule("a")["id"],
    )


def test_data_that_is_sent_alone(node, call, secret):
    lookalike = {"type": "schedule.due", "occurrence": {"id": "occ_1"}, "data": 1}
    text = {"body": "data", "encoding": "text"}
    cases = [
        (call("json", data=lookalike, delivery={"body": "data"}), lookalike),
        (call("digits", data="42", delivery=text), "42"),
        (call("marked", data="\ufeffhello", delivery=text), "\ufeffhello"),
        (call("get", delivery={"method": "GET"}), None),
    ]

    node(
        """
        for (const [{ body, headers }, data] of given.cases) {
          const read = verify(body ? Buffer.from(body) : undefined, headers, given.secret);
          assert.deepEqual([read.id, read.data, read.key], [headers["webhook-id"], data, undefined]);
        }
        """,
        cases=cases,
        secret=secret,
    )


def test_what_duebell_did_not_just_sign_is_refused(node, call, secret):
    made = call("a", data=1)
    then = datetime.now(UTC) - timedelta(minutes=6)
    old = {
        "webhook-timestamp": str(int(then.timestamp())),
        "webhook-signature": Webhook(secret).sign(made["headers"]["webhook-id"], then, made["body"]),
    }

    node(
        """
        const { body, headers, secret } = given;
        for (const wrong of [
          [body + " ", headers, secret],
          [undefined, headers, secret],
          [body, {}, secret],
          [body, { ...headers, "webhook-id": "occ_1" }, secret],
          [body, headers, "whsec_" + "A".repeat(32)],
        ]) assert.throws(() => verify(...wrong), VerificationError);
        assert.throws(() => verify(body, { ...headers, ...given.old }, secret), /too old/);

        for (const malformed of [undefined, "", "whsec_", secret.slice(6), `"${secret}"`]) {
          assert.throws(() => verify(body, headers, malformed), { name: "TypeError", message: /whsec_/ });
        }
        assert.throws(() => verify(JSON.parse(body), headers, secret), { name: "TypeError", message: /raw/ });
        """,
        **made,
        secret=secret,
        old=old,
    )
