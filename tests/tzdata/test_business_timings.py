"""Calendars, cycles, cron version 2 and skips under a new release."""

import json

from tests.support.marks import only_sqlite
from tests.support.terminal import run_duebell
from tests.tzdata.moves import EARLIER, january

pytestmark = only_sqlite


def test_a_moved_run_and_a_skip_keep_their_local_times(start_on, restart, receiver):
    server = start_on(EARLIER.old)
    server.call("PUT", "/v1/calendars/bank", {"closed": ["2027-01-01"]})
    server.put("a", **EARLIER.daily(receiver, calendar={"name": "bank", "onClosed": "next"}))
    server.post("/v1/schedules/a/skip", {"plannedFor": january(5, "17:00")})

    server = restart(server, EARLIER.new)

    assert server.schedule("a")["skips"] == [january(5, "16:00")]
    server.advance(january(7, "00:00"))
    assert receiver.times() == [january(4, "16:00"), january(6, "16:00")]


def test_a_dry_run_follows_calendars_cycles_and_version_2(start_on, release, receiver):
    """The releases differ from Sunday 1 November 2026 until March."""
    server = start_on(EARLIER.old, clock="2026-07-01T00:00:00Z")
    server.call("PUT", "/v1/calendars/bank", {"closed": ["2026-11-02"]})
    anchored = {"startsAt": "2026-07-01T00:00:00Z"}
    timings = {
        "month-end": {"cron": "0 9 L * *", "cronVersion": 2},
        "moved-in": {"cron": "0 9 31 7,10 *", "calendar": {"name": "bank", "onClosed": "next"}},
        "cycle": {"cron": "0 9 5 * *", "cycle": {"months": 5}, **anchored},
        "moved-out": {"cron": "0 9 1 8,11 *", "calendar": {"name": "bank", "onClosed": "previous"}},
        "out-of-cycle": {"cron": "0 9 5 * *", "cycle": {"months": 9}, **anchored},
        "expiring": {"expiresAt": "2026-10-01T00:00:00Z"},
    }
    server.put_many({key: EARLIER.daily(receiver, **fields) for key, fields in timings.items()})

    env = {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key}
    _, printed, _ = run_duebell("tzdata", "diff", str(release(EARLIER.new)), "--json", env=env)

    (zone,) = json.loads(printed)["zones"]
    assert (zone["disabled"], zone["moveWithinYear"]) == (0, 3)
    assert [(each["schedule"]["key"], each["localTime"][:10]) for each in zone["examples"]] == [
        ("moved-in", "2026-11-03"),
        ("month-end", "2026-11-30"),
        ("cycle", "2026-12-05"),
    ]
