import json

import pytest

from duebell.cli.main import run
from duebell.client import steps
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually
from tests.tzdata.moves import EARLIER, january, replans
from tests.tzdata.stored import DAMAGE, contents, damage

SUMMER = "2026-07-01T00:00:00Z"  # 2026a and 2026b agree about Vancouver until 1 November
COUNTS = ("schedules", "moveNow", "moveWithinYear", "moveIfResumed", "disabled")


@pytest.fixture
def tzdata_command(capsys, monkeypatch):
    def command(server, *arguments, code=0):
        monkeypatch.setenv("DUEBELL_API_KEY", server.key)
        capsys.readouterr()
        assert run(["tzdata", *map(str, arguments), "--url", server.url]) == code
        printed = capsys.readouterr()
        return printed.err if code else json.loads(printed.out) if "--json" in arguments else printed.out

    return command


def test_a_dry_run_changes_nothing_and_foretells_the_upgrade(
    start_on, restart, release, receiver, database, tzdata_command, monkeypatch
):
    monkeypatch.setattr(steps, "PAGE_SIZE", 4)
    server = start_on(EARLIER.old, clock=SUMMER)
    now = {"yearly": EARLIER.daily(receiver, cron="0 9 1 1 *"), "once": EARLIER.once(receiver)}
    later = {f"daily:{number}": EARLIER.daily(receiver) for number in range(3)}
    later["just-enough"] = EARLIER.daily(receiver, cron="0 9 1 * *", maxOccurrences=5)
    later["ends-then"] = EARLIER.daily(receiver, endsAt="2026-11-01T16:00:00Z")
    never = {
        "summers": EARLIER.daily(receiver, cron="0 9 * 7 *"),
        "too-few": EARLIER.daily(receiver, cron="0 9 1 * *", maxOccurrences=4),
        "ends-before": EARLIER.daily(receiver, endsAt="2026-11-01T15:59:00Z"),
        "soon": EARLIER.once(receiver, at="2026-08-01T09:00"),
    }
    rest = {
        "far-off": EARLIER.once(receiver, at="2030-01-01T09:00"),
        "paused": EARLIER.daily(receiver, paused=True),
        "paused-once": EARLIER.once(receiver, paused=True),
        "cancelled": EARLIER.daily(receiver),
        "london": EARLIER.daily(receiver, timeZone="Europe/London"),
    }
    damaged = [key for key in DAMAGE if key != "zone"]  # that one is no longer in the zone
    server.put_many(now | later | never | rest | dict.fromkeys(damaged, EARLIER.daily(receiver)))
    server.control("cancelled", "cancel")
    server.post("/v1/projects", {"name": "other"})
    server.with_key(project="other").put("theirs", **EARLIER.daily(receiver, cron="0 8 * * *"))
    for key in damaged:
        damage(database, key, DAMAGE[key])
    before = contents(database)

    found = tzdata_command(server, "diff", release(EARLIER.new), "--json")

    assert contents(database) == before
    assert (found["inForce"], found["candidate"], found["isDowngrade"]) == ("2026a", "2026b", False)
    (zone,) = found["zones"]
    assert (zone["timeZone"], [zone[name] for name in COUNTS]) == (EARLIER.zone, [21, 3, 8, 2, 6])
    assert [(each["schedule"]["key"], each["old"], each["new"]) for each in zone["examples"]] == [
        ("theirs", "2026-11-01T16:00:00.000Z", "2026-11-01T15:00:00.000Z"),
        ("daily:0", "2026-11-01T17:00:00.000Z", "2026-11-01T16:00:00.000Z"),
        ("yearly", january(1, "17:00"), january(1, "16:00")),
    ]
    assert zone["disabledExamples"][0]["schedule"]["key"] in damaged

    server = restart(server, EARLIER.new, clock=SUMMER)

    assert len(replans(server)) == zone["moveNow"]
    assert tzdata_command(server, "status", "--json")["disabled"] == zone["disabled"]
    assert tzdata_command(server, "diff", release(EARLIER.new), "--json")["zones"] == []


@only_sqlite
def test_a_dry_run_in_words(start_on, release, without_vancouver, receiver, tzdata_command, tmp_path):
    server = start_on(EARLIER.old)
    server.put("digest:42", **EARLIER.daily(receiver))

    assert tzdata_command(server, "diff", release(EARLIER.new)).splitlines() == [
        "From tzdata 2026a to 2026b. This is a dry run.",
        "",
        "ZONE               SCHEDULES  MOVE NOW  WITHIN A YEAR  IF RESUMED  DISABLED",
        "America/Vancouver  1          1         1              0           0",
        "",
        "ZONE               EXAMPLE    TIMING     LOCAL TIME        OLD (UTC)         NEW (UTC)",
        "America/Vancouver  digest:42  0 9 * * *  2027-01-01 09:00  2027-01-01 17:00  2027-01-01 16:00",
    ]
    assert "digest:42  The time zone 'America/Vancouver' is not in" in tzdata_command(
        server, "diff", without_vancouver
    )
    older = tzdata_command(server, "diff", release("2025.3"))
    assert "--allow-tzdata-downgrade" in older and "no schedule would change" in older
    assert "already in force" in tzdata_command(server, "diff", release(EARLIER.old))
    assert "already in force" not in older
    assert "pip install --target" in tzdata_command(server, "diff", tmp_path / "missing", code=1)


@only_sqlite
def test_only_the_admin_key_may_look(start_on, release, receiver, tzdata_command):
    server = start_on(EARLIER.old)
    server.put("daily", **EARLIER.daily(receiver))
    user = server.with_key()

    for arguments in (["status"], ["diff", release(EARLIER.new)]):
        assert "admin key" in tzdata_command(user, *arguments, code=4)
    assert user.refusal("GET", "/v1/tzdata/timings?timeZone=UTC")["code"] == "forbidden"
    assert len(server.items("/v1/tzdata/timings", timeZone=" america/vancouver")) == 1
    for query in ("", "timeZone=Mars", "timeZone=%00", "timeZone=UTC&cursor=x"):
        assert server.refusal("GET", f"/v1/tzdata/timings?{query}")["code"] == "invalid_request"


def test_status_follows_the_recompute(start_on, release, receiver, tzdata_command):
    server = start_on(EARLIER.old)
    server.put_many(dict.fromkeys("ab", EARLIER.daily(receiver)))
    server.stop()
    server = start_on(EARLIER.new, role="api")  # which leaves the recompute to workers

    lines = [" ".join(line.split()) for line in tzdata_command(server, "status").splitlines()]

    assert lines[:2] == ["In force 2026b", "This node 2026b"]
    assert lines[3].startswith("State recomputing") and lines[-1] == "America/Vancouver 2"
    assert "older than the pinned" in lines[5]
    server.stop()
    server = start_on(None)
    eventually(lambda: tzdata_command(server, "status", "--json")["state"] == "applied")
    assert "older" not in tzdata_command(server, "status")
