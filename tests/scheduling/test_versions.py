"""Writes that bring a version, and so may arrive in any order."""

import os
from random import Random

from tests.scheduling.january import at
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually

SEQUENCES = int(os.environ.get("VERSIONED_SEQUENCES", 40))
ORDERS = 4


def codes(answer):
    return [each["code"] for each in answer["warnings"]]


def test_a_stale_write_changes_nothing(server, put):
    def cancel(key, version):
        return server.post(f"/v1/schedules/{key}/cancel", {"version": version})

    def delete(key, version):
        return server.call("DELETE", f"/v1/schedules/{key}?version={version}")

    assert put("a", at=at("09:00"), version=2)["schedule"]["version"] == 2
    for answer in (put("a", at=at("10:00"), version=2), cancel("a", 1), delete("a", 0)):
        assert (answer["result"], codes(answer)) == ("unchanged", ["stale_version"])
    assert server.schedule("a")["nextRunAt"] == at("09:00")
    assert server.refusal("PATCH", "/v1/schedules/a", {"version": 9})["code"] == "invalid_request"

    assert cancel("a", 3)["schedule"]["status"] == "cancelled"
    revived = put("a", at=at("09:00"), version=4)
    assert (revived["schedule"]["status"], revived["schedule"]["nextRunAt"], codes(revived)) == (
        "active",
        at("09:00"),
        [],
    )

    server.call("DELETE", "/v1/schedules/a")
    assert (cancel("b", 4)["schedule"], delete("c", 4)["result"]) == (None, "deleted")
    for key in "abc":
        stale = put(key, at=at("09:00"), version=4)
        assert (stale["schedule"], codes(stale)) == (None, ["stale_version"])
        assert put(key, at=at("09:00"), version=5)["result"] == "created"


@only_sqlite
def test_a_version_and_a_last_run_outlive_what_they_describe(server, put):
    put("monthly", cron="0 9 1 1 *")
    server.call("DELETE", "/v1/schedules/gone?version=4")
    server.advance(at("00:00", 30))
    assert put("gone", cron="@daily", version=1)["schedule"] is None

    server.advance("2027-02-05T00:00:00Z")

    eventually(lambda: put("gone", cron="@daily", version=1)["schedule"], 90)
    eventually(lambda: server.states("monthly") == ["planned"])
    assert server.schedule("monthly")["lastRun"] == {"plannedFor": at("09:00"), "state": "succeeded"}


@only_sqlite
def test_any_order_with_repeats_ends_with_the_highest_write(server, receiver):
    random, endpoint = Random(1), server.add_endpoint(receiver.url())
    timings = [{"at": at("09:00")}, {"at": at("08:00")}, {"cron": "0 7 * * *"}]
    operations, wanted = [], {}
    for sequence in range(SEQUENCES):
        writes = []
        for version in range(random.randint(1, 5)):
            write = {"op": random.choice(["put", "put", "cancel", "delete"]), "version": version}
            definition = random.choice(timings) | {"endpoint": endpoint, "data": random.randrange(2)}
            writes.append(write | {"schedule": definition} if write["op"] == "put" else write)
        for order in range(ORDERS):
            key = f"{sequence}:{order}"
            operations += [each | {"ref": key} for each in writes + random.choices(writes, k=2)]
            if "schedule" in writes[-1]:
                wanted[key] = writes[-1]["schedule"]
    random.shuffle(operations)

    while operations:
        size = random.randint(1, 200)
        results = server.post("/v1/batch", {"operations": operations[:size]})["results"]
        assert [each["problem"] for each in results if "problem" in each] == []
        del operations[:size]

    live = server.items("/v1/schedules", status="active", include="definition")
    assert {each["key"]: each["definition"] for each in live} == wanted
    assert len(server.items("/v1/occurrences", state="planned")) == len(wanted)


@only_sqlite
def test_a_bulk_delete_takes_every_status_and_keeps_versions(server, put):
    for key in ("old:1", "old:2", "new:1"):
        put(key, cron="@daily", version=3)
    server.control("old:2", "cancel")

    assert server.post("/v1/bulk/schedules", {"action": "delete", "keyPrefix": "old:"})["count"] == 2

    assert [each["key"] for each in server.items("/v1/schedules")] == ["new:1"]
    assert put("old:1", cron="@daily", version=3)["schedule"] is None
