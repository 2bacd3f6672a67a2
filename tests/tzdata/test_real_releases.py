import json

import pytest

from duebell.files.format.models import OWNER_LABEL
from duebell.timing.instants import HOUR, format_instant, parse_instant
from tests.support.marks import only_sqlite
from tests.support.terminal import Terminal
from tests.support.tzdata_releases import CHANGES, iana_name
from tests.support.waiting import eventually
from tests.tzdata.moves import EARLIER, LATER, january, replans
from tests.tzdata.stored import watch_writes


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change["timeZone"])
def test_an_upgrade_moves_the_run_delivers_it_once_and_writes_no_other_zone(
    change, start_on, restart, receiver, database
):
    server = start_on(change["old"], clock=change["after"])
    url, old, new = receiver.url(), iana_name(change["old"]), iana_name(change["new"])
    before = server.put("moved", cron=change["cron"], timeZone=change["timeZone"], url=url)
    assert (before["schedule"]["nextRunAt"], before["schedule"]["tzdataVersion"]) == (change["oldNext"], old)
    others = {
        "london": {"cron": "0 9 1 7 *", "timeZone": "Europe/London", "url": url},
        "utc": {"cron": "0 9 1 7 *", "url": url},
        "local": {"at": "2027-07-01T09:00", "timeZone": "Asia/Tokyo", "url": url},
        "instant": {"at": "2027-07-01T09:00Z", "url": url},
        "interval": {"everySeconds": 864_000, "url": url},
    }
    server.put_many(others)
    server.stop()
    written = watch_writes(database)

    server = restart(server, change["new"])

    schedule, planned = server.get("/v1/schedules/moved").values()
    assert (schedule["nextRunAt"], schedule["tzdataVersion"]) == (change["newNext"], new)
    assert (schedule["etag"], planned["id"]) == (before["schedule"]["etag"], before["occurrence"]["id"])
    assert written() == {schedule["id"], planned["id"]}
    assert {server.schedule(key)["tzdataVersion"] for key in others} == {old}
    (event,) = replans(server)
    assert event == {
        "occurrence": planned["id"],
        "timeZone": change["timeZone"],
        "localTime": event["localTime"],
        "oldPlannedFor": change["oldNext"],
        "newPlannedFor": change["newNext"],
        "oldTzdataVersion": old,
        "newTzdataVersion": new,
    }
    minute, hour = change["cron"].split()[:2]
    assert event["localTime"].endswith(f"T{hour:0>2}:{minute:0>2}:00")

    due = parse_instant(change["newNext"], "")
    server.advance(format_instant(due - 1))
    assert receiver.calls == []
    server.advance(format_instant(due + 12 * HOUR))
    assert receiver.times() == [change["newNext"]]
    assert server.history("moved")[0]["settledAt"] == change["newNext"]


def test_a_change_that_starts_later_moves_only_the_later_runs(start_on, restart, receiver):
    server = start_on(EARLIER.old, clock="2026-10-31T00:00:00Z")
    server.put("changed", **EARLIER.daily(receiver))
    server.put("unchanged", cron="0 9 * * *", timeZone="Europe/London", url=receiver.url())

    server = restart(server, EARLIER.new, clock="2026-10-31T00:00:00Z")

    assert replans(server) == []
    assert [server.schedule(key)["tzdataVersion"] for key in ("changed", "unchanged")] == ["2026b", "2026a"]
    server.advance("2026-11-03T00:00:00Z")
    assert [each["plannedFor"][11:16] for each in server.history("changed")] == ["16:00"] * 4
    assert server.schedule("unchanged")["tzdataVersion"] == "2026b"


def test_a_renamed_zone_keeps_working_and_is_still_the_same_definition(start_on, restart, receiver):
    server = start_on("2024.1")
    definition = {"cron": "0 9 * * *", "timeZone": "Asia/Choibalsan", "url": receiver.url()}
    for key in ("active", "cancelled"):
        assert server.put(key, **definition)["schedule"]["recurrence"]["timeZone"] == "Asia/Choibalsan"
    server.control("cancelled", "cancel")

    server = restart(server, "2024.2")

    server.advance(january(2, "02:00"))
    assert receiver.times() == [january(1, "01:00"), january(2, "01:00")]
    told = receiver.calls[0].json["occurrence"]
    assert (told["timeZone"], told["localTime"]) == ("Asia/Choibalsan", january(1, "09:00")[:16])
    for key in ("active", "cancelled"):
        answer = server.put(key, **definition)
        assert (answer["result"], answer["schedule"]["status"]) == ("unchanged", key)
        assert answer["schedule"]["recurrence"]["timeZone"] == "Asia/Ulaanbaatar"


@only_sqlite
def test_a_renamed_zone_changes_no_file_and_hides_no_copy_of_one(start_on, restart, receiver):
    job = {"cron": "0 9 * * *", "timeZone": "Asia/Choibalsan", "url": receiver.url()}

    def text(name):
        return json.dumps({"name": name, "schedules": [{"key": f"{name}:a", **job}]})

    server = start_on("2024.1")
    server.put("web:a", labels={OWNER_LABEL: "web"}, **job)

    server = restart(server, None)

    cli = Terminal(server)
    assert server.schedule("web:a")["recurrence"]["timeZone"] == "Asia/Choibalsan"
    cli("diff", "-", "--exit-code", stdin=text("web"))
    assert "set name to web" in cli.refusal("apply", "-", "--yes", stdin=text("copy"))


@only_sqlite
@pytest.mark.parametrize("host", ["no zone database", "another release"])
def test_the_host_has_no_say(host, spawn_server, release, receiver):
    env = {
        "no zone database": {"TZ": "AAA+11:17BBB,M1.1.5/0,M1.1.6", "PYTHONTZPATH": "", "TZDIR": "/none"},
        "another release": {"TZ": LATER.zone, "PYTHONTZPATH": str(release("2023.4") / "tzdata" / "zoneinfo")},
    }[host]
    server = spawn_server("--tzdata", release(EARLIER.old), env=env)
    server.put_many({"earlier": EARLIER.daily(receiver), "later": LATER.once(receiver)})
    assert server.schedule("later")["nextRunAt"] == january(1, "08:00")
    server.kill()

    server = spawn_server(env=env)  # on the pinned release, which has both changes

    eventually(lambda: len(replans(server)) == 2)
    server.advance(january(1, "23:00"))
    assert receiver.times() == [january(1, "09:00"), january(1, "16:00")]
