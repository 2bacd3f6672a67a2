"""`longJob`, on calls claimed from a real server."""

import pytest


@pytest.fixture
def work(node, server):
    """Runs JavaScript in which `await claim(key)` gives the call of a new schedule."""
    server.post("/v1/endpoints", {"name": "workers", "mode": "pull"})
    prelude = """
        async function claim(key) {
          await duebell.schedules.replace(key, { delaySeconds: 0, endpoint: "workers" });
          return readCall((await duebell.endpoints.claim("workers", { waitSeconds: 30 })).calls[0]);
        }
        const often = ({ id, reportUrl }) => ({ id, reportUrl, heartbeatSeconds: 0.1 });
    """
    return lambda script, **given: node(prelude + script, **given)


def result(server, key: str) -> tuple[str, str]:
    [occurrence] = server.history(key)
    return occurrence["state"], server.attempts(occurrence["id"])[0]["message"]


def test_heartbeats_and_each_kind_of_result(work, server):
    done = work(
        """
        const first = await claim("done");
        await longJob(often(first), async (job) => {
          job.message = "half";
          while ((await duebell.occurrences.read(first.id)).occurrence.openAttempt.message !== "half");
          job.message = "🔔".repeat(1e6) + "all";
        });
        for (const [key, error] of [["again", new RangeError("busy")], ["final", new DoNotRetry("gone")]]) {
          await assert.rejects(longJob(await claim(key), () => { throw error; }), error);
        }
        assert.throws(() => longJob({ id: "occ_1" }, assert.fail), /completion to callback/);
        """
    )

    state, message = result(server, "done")
    assert (state, message[-4:]) == ("succeeded", "🔔all")
    state, message = result(server, "again")
    assert (state, message.splitlines()[0]) == ("retry_wait", "RangeError: busy")
    state, message = result(server, "final")
    assert (state, message.splitlines()[0]) == ("terminal_failed", "DoNotRetry: gone")
    assert done.stderr == ""


def test_a_job_is_told_to_stop(work, server):
    done = work(
        """
        await longJob(often(await claim("cancelled")), async ({ signal }) => {
          await duebell.schedules.cancel("cancelled");
          await sleep(60_000, undefined, { signal });
        });
        await longJob(often(await claim("deleted")), async ({ signal }) => {
          await duebell.schedules.delete("deleted");
          for (;; await sleep(10)) signal.throwIfAborted();
        });
        """
    )

    assert result(server, "cancelled")[1] == "The job was told to stop."
    assert done.stderr.count("was not taken") == 1


def test_reports_go_only_to_the_configured_server_and_outlast_its_outage(work, server, receiver, relay):
    def refuse_the_first_of_each_kind(call):
        is_first = [each.json["status"] for each in relay.calls].count(call.json["status"]) == 1
        return 503 if is_first else relay.forward(call)

    relay.answer = refuse_the_first_of_each_kind

    done = work(
        """
        const delivery = await claim("a");
        const reportUrl = given.other + new URL(delivery.reportUrl).pathname;
        const warned = new Promise((resolve) => process.once("warning", resolve));
        await longJob({ ...delivery, reportUrl }, () => warned, { url: given.url });
        """,
        url=relay.url(),
        other=receiver.url(""),
    )

    assert server.states("a") == ["succeeded"]
    assert receiver.calls == []
    assert [call for call in relay.calls if "authorization" in call.headers] == []
    assert "A heartbeat of occ_" in done.stderr
    assert relay.calls[0].path.rpartition(".")[2] not in done.stderr


def test_a_result_that_no_duebell_takes_is_an_error(work, server, receiver):
    receiver.answer = (200, {}, b"{}")

    work(
        """
        const job = longJob(await claim("a"), () => {}, { url: given.url, patienceSeconds: 0 });
        await assert.rejects(job, { code: "bad_response" });
        """,
        url=receiver.url(),
    )

    assert server.states("a") == ["dispatching"]
