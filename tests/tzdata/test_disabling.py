import pytest

from tests.tzdata.moves import EARLIER, january
from tests.tzdata.stored import DAMAGE, damage


def causes(server):
    events = server.items("/v1/events", type="schedule.disabled_invalid")
    assert len(events) == len({each["schedule"] for each in events})
    return {each["data"]["key"]: each["data"]["detail"] for each in events}


def test_a_zone_that_is_gone_disables_its_schedules_until_they_are_replaced(
    start_on, restart, without_vancouver, receiver
):
    server = start_on(EARLIER.old)
    gone = {
        "daily": EARLIER.daily(receiver),
        "once": EARLIER.once(receiver),
        "paused": EARLIER.daily(receiver, paused=True),
        "cancelled": EARLIER.daily(receiver),
    }
    server.put_many(gone | {"utc": {"cron": "0 9 * * *", "url": receiver.url()}})
    server.control("cancelled", "cancel")

    server = restart(server, without_vancouver)

    assert causes(server).keys() == {"daily", "once", "paused"}
    server.control("cancelled", "resume")
    cause = "The time zone 'America/Vancouver' is not in tzdata 2026b. Choose another one."
    assert causes(server) == dict.fromkeys(gone, cause)
    assert {each["key"] for each in server.items("/v1/schedules", status="disabled_invalid")} == gone.keys()
    assert server.states("daily") == server.states("once") == ["cancelled:disabled"]
    assert server.refusal("PUT", "/v1/schedules/daily", gone["daily"])["code"] == "invalid_request"
    server.put("daily", **gone["daily"] | {"timeZone": "America/Phoenix"})
    server.advance(january(1, "23:00"))
    assert receiver.times() == [january(1, "09:00"), january(1, "16:00")]

    server = restart(server, EARLIER.new)

    assert server.put("once", **gone["once"])["result"] == "replaced"
    assert receiver.wait_for(3)[2].json["schedule"]["key"] == "once"


@pytest.mark.parametrize("found_by", ["the recompute", "planning", "a claim"])
def test_damaged_rows_harm_only_themselves(found_by, start_on, restart, receiver, database):
    server = start_on(EARLIER.old)
    keys = ["first", *DAMAGE, "last"]
    server.put_many(dict.fromkeys(keys, EARLIER.daily(receiver)))
    endpoint = server.schedule("first")["endpoint"]
    if found_by == "a claim":  # by then the run is due and the next one planned
        server.post(f"/v1/endpoints/{endpoint}/pause")
        server.advance(january(1, "17:30"))
    server.stop()
    for key, assignment in DAMAGE.items():
        damage(database, key, assignment)

    server = restart(server, EARLIER.new if found_by == "the recompute" else EARLIER.old)

    if found_by == "the recompute":
        assert causes(server).keys() == DAMAGE.keys()
    server.post(f"/v1/endpoints/{endpoint}/resume")
    server.advance(january(2, "23:00"))
    assert sorted(call.json["schedule"]["key"] for call in receiver.calls) == [
        "first",
        "first",
        "last",
        "last",
    ]
    assert causes(server).keys() == DAMAGE.keys()
    assert {each["key"] for each in server.items("/v1/schedules", status="disabled_invalid")} == DAMAGE.keys()
    server.put_many(dict.fromkeys(DAMAGE, EARLIER.daily(receiver)))
    assert len(server.items("/v1/schedules", status="active")) == len(keys)
