"""Arguments, lists, errors and retries."""

import threading
from itertools import pairwise


def test_fields_go_to_the_body_the_query_or_a_header(node, server, receiver):
    node(
        """
        const definition = { at: new Date("2027-02-01T09:00:00+01:00"), url: given.url, description: "é 🔔" };
        await duebell.schedules.replace("a@b:1", { ...definition, dryRun: true });
        await assert.rejects(duebell.schedules.read("a@b:1"), { code: "not_found", status: 404 });

        const { schedule } = await duebell.schedules.replace("a@b:1", { ...definition, dryRun: undefined });
        assert.deepEqual([schedule.nextRunAt, schedule.description], ["2027-02-01T08:00:00.000Z", "é 🔔"]);
        const after = await duebell.schedules.update("a@b:1", { description: null, ifMatch: schedule.etag });
        assert.equal(after.schedule.description, null);
        const stale = duebell.schedules.cancel("a@b:1", { ifMatch: schedule.etag });
        await assert.rejects(stale, { code: "revision_mismatch" });

        const state = ["due", "planned"];
        const from = (day) => all(duebell.occurrences.list({ state, from: new Date(day) }));
        assert.deepEqual([(await from("2027-02-01")).length, (await from("2027-02-02")).length], [1, 0]);
        """,
        url=receiver.url(),
    )

    assert server.schedule("a@b:1")["status"] == "active"


def test_bad_arguments_are_refused_and_change_nothing(node, server, receiver):
    before = server.put("a", cron="@daily", url=receiver.url())["schedule"]

    node(
        """
        const { schedules } = duebell;
        for (const [attempt, detail] of [
          [() => schedules.delete(undefined), /id or key first/],
          [() => schedules.delete(""), /not an id/],
          [() => schedules.delete(".."), /not an id/],
          [() => schedules.delete("a/pause"), /not an id/],
          [() => schedules.pause("a", { dryRunn: true }), /dryRunn/],
          [() => schedules.update("a", { cron: "@hourly" }, { dryRun: true }), /one object of fields/],
          [() => schedules.update("a", { endsAt: new Date("soon") }), /"endsAt" is an invalid Date/],
          [() => schedules.update("a", { data: { id: 9007199254740993 } }), /"id" .* bigint/],
          [() => schedules.update("a", { data: [NaN] }), /NaN/],
          [() => schedules.update("a", { data: new Map([[1, 2]]) }), /Map/],
          [() => schedules.update("a", { data: globalThis }), /cannot be sent as JSON/],
          [() => schedules.pause("a", { idempotencyKey: "a\\nb" }), /printable ASCII/],
          [() => all(schedules.list({ label: { team: "mail" } })), /label must be text/],
          [() => all(schedules.list({ limit: 0 })), /limit/],
        ]) await assert.rejects(attempt, { name: "DuebellError", code: "invalid_request", detail });

        await assert.rejects(schedules.delete("a?#"), { code: "not_found" });
        const error = await schedules.update("a", { cron: "61 * * * *" }).catch((error) => error);
        assert(error instanceof DuebellError);
        assert.deepEqual([error.status, error.errors[0].pointer], [400, "/cron"]);
        """
    )

    assert server.schedule("a") == before


def test_settings_are_read_as_typed_and_the_key_is_never_shown(node):
    node(
        """
        const { DUEBELL_URL: url, DUEBELL_API_KEY: key } = process.env;
        for (const typed of [`${url}/`, ` ${url}/v1/\\n`, url.toUpperCase()]) {
          await new Duebell({ url: typed, apiKey: ` ${key}\\r\\n` }).clock.read();
        }
        const withPassword = url.replace("//", "//me:hunter2@");
        for (const options of [
          url, { baseUrl: url }, { url: url.slice(7) }, { url: withPassword }, { apiKey: "hunter2\\nx" },
          { retries: NaN }, { timeoutSeconds: 0 },
        ]) assert.throws(() => new Duebell(options), { code: "invalid_request", message: /^(?!.*hunter2)/ });

        const { inspect } = await import("node:util");
        assert(!inspect(duebell, { depth: null, showHidden: true }).includes(key));
        delete process.env.DUEBELL_API_KEY;
        assert.throws(() => new Duebell(), { code: "unauthenticated" });
        """
    )


def test_a_list_fetches_pages_as_it_goes(node, server, receiver, relay):
    endpoint = server.add_endpoint(receiver.url())
    server.put_many({f"k{n}": {"delaySeconds": 60, "endpoint": endpoint} for n in range(1003)})

    node(
        """
        const { schedules } = new Duebell({ url: given.url });
        assert.equal(new Set((await all(schedules.list())).map((each) => each.key)).size, 1003);
        assert.equal((await all(schedules.list({ limit: 1001 }))).length, 1001);
        for await (const _ of schedules.list()) break;
        """,
        url=relay.url(),
    )

    asked = [call.path.partition("?")[2].partition("&")[0] for call in relay.calls]
    assert asked == ["limit=1000", "limit=1000", "limit=1000", "limit=1", "limit=1000"]


def test_numbers_in_data_keep_their_value(node, server, receiver):
    node(
        """
        const data = {
          big: 9007199254740993n, negative: -(10n ** 30n), safe: 9007199254740991, half: 0.5,
          long: new LosslessNumber("0.12345678901234567890123"),
          lookalike: { isLosslessNumber: true, value: "1" }, ["__proto__"]: { kept: true },
        };
        await duebell.schedules.replace("a", { delaySeconds: 0, url: given.url, data });
        assert.deepEqual((await duebell.schedules.read("a")).schedule.data, data);
        """,
        url=receiver.url(),
    )

    [call] = receiver.wait_for(1)
    assert (call.json["data"]["big"], call.json["data"]["negative"]) == (2**53 + 1, -(10**30))
    assert b":0.12345678901234567890123" in call.body


def test_a_write_whose_answers_are_lost_takes_effect_once(node, server, receiver, relay):
    def lose_two(call):
        answer = relay.forward(call)
        if len(relay.calls) == 1:
            raise ConnectionAbortedError
        return (502, {"Retry-After": "1"}, b"<html>") if len(relay.calls) == 2 else answer

    relay.answer = lose_two

    node(
        """
        const { schedules } = new Duebell({ url: given.url });
        await schedules.create({ delaySeconds: 60, url: given.receiver });
        await schedules.create({ delaySeconds: 60, url: given.receiver });
        """,
        url=relay.url(),
        receiver=receiver.url(),
    )

    keys = [call.headers["idempotency-key"] for call in relay.calls]
    assert [earlier == later for earlier, later in pairwise(keys)] == [True, True, False]
    assert relay.calls[2].arrived_at - relay.calls[1].arrived_at > 0.95
    assert len(server.items("/v1/schedules")) == 2


def test_answers_that_are_not_duebells(node, receiver):
    receiver.answer = lambda call: (int(call.path.split("/")[1]), {"Location": "/200"}, b"<html>")

    node(
        """
        const codes = { 200: "bad_response", 307: "bad_response", 413: "too_large", 500: "bad_response",
                        503: "unavailable" };
        for (const [status, code] of Object.entries(codes)) {
          const client = new Duebell({ url: given.url + status, retries: 1 });
          await assert.rejects(client.clock.read(), { code, status: Number(status) });
        }
        """,
        url=receiver.url(),
    )

    assert [call.path.split("/")[1] for call in receiver.calls] == ["200", "307", "413", "500", "503", "503"]


def test_a_request_ends_at_its_timeout_or_signal_unless_it_may_be_slow(node, receiver):
    def answer(call):
        threading.Event().wait(0.3 if call.method == "POST" else 20)
        return 200, {}, b"{}"

    receiver.answer = answer

    node(
        """
        const hasty = new Duebell({ url: given.url, timeoutSeconds: 0.1, retries: 0 });
        await Promise.all([
          assert.rejects(hasty.clock.read(), { code: "unreachable", status: undefined, detail: /in 0.1 s/ }),
          hasty.clock.advance({ advanceTo: new Date() }),
          hasty.endpoints.claim("a", { waitSeconds: 30 }),
          assert.rejects(
            new Duebell({ url: given.url }).clock.read({ signal: AbortSignal.timeout(100) }),
            { name: "TimeoutError" },
          ),
        ]);
        """,
        url=receiver.url(),
    )
