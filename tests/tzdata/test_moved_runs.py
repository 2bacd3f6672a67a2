from tests.support.waiting import eventually
from tests.tzdata.moves import EARLIER, LATER, january, replans


def test_a_local_time_that_has_run_does_not_run_again_when_it_moves_later(start_on, restart, receiver):
    server = start_on(LATER.old)
    definitions = {key: LATER.daily(receiver) for key in ("untouched", "edited", "resumed", "paused")}
    definitions |= {"once": LATER.once(receiver), "once-edited": LATER.once(receiver)}
    server.put_many(definitions)
    server.advance(january(1, "08:10"))
    server.control("paused", "pause")

    server = restart(server, LATER.new)

    for key in ("edited", "once-edited"):
        server.put(key, **definitions[key], labels={"edited": "yes"})
    server.control("resumed", "pause")
    for key in ("resumed", "paused"):
        server.control(key, "resume")
    server.advance(january(2, "12:00"))
    assert receiver.times() == [january(1, "08:00")] * 6 + [january(2, "09:00")] * 4
    assert server.schedule("once-edited")["recurrence"]["at"] == january(1, "08:00")


def test_a_run_that_moves_into_the_past_is_treated_as_after_an_outage(start_on, restart, receiver):
    server = start_on(EARLIER.old, clock=january(1, "16:50"))
    strict = {"policy": "catchUp", "maxStalenessSeconds": 60}
    server.put_many(
        {
            "daily": EARLIER.daily(receiver),
            "once": EARLIER.once(receiver),
            "strict": EARLIER.once(receiver, lateness=strict),
            "dense": EARLIER.daily(receiver, cron="*/15 * * * *"),
            "dense-catch-up": EARLIER.daily(receiver, cron="*/15 * * * *", lateness={"policy": "catchUp"}),
        }
    )

    server = restart(server, EARLIER.new)

    receiver.wait_for(3)  # with no nudge from the clock
    server.advance(january(1, "16:59"))
    assert receiver.times() == [january(1, "16:00")] * 3
    assert server.states("daily") == server.states("dense-catch-up") == ["succeeded", "planned"]
    assert server.schedule("daily")["nextRunAt"] == january(2, "16:00")
    assert (server.states("once"), server.states("strict")) == (["succeeded"], ["skipped_stale:late"])
    assert server.states("dense") == ["skipped_stale:late", "planned"]
    missed, planned = server.history("dense")
    assert (missed["missedThrough"], planned["plannedFor"]) == (january(1, "16:50"), january(1, "17:00"))


def test_a_local_time_still_runs_when_it_moves_onto_the_instant_of_the_run_before(
    start_on, restart, receiver
):
    server = start_on(EARLIER.old)
    server.put("twice", **EARLIER.daily(receiver, cron="0 9,10 * * *"))
    server.advance(january(1, "17:20"))

    server = restart(server, EARLIER.new)

    server.advance(january(1, "23:00"))
    assert receiver.times() == [january(1, "17:00")] * 2
    assert len({call.webhook_id for call in receiver.calls}) == 2


def test_paused_and_cancelled_schedules_resume_under_the_new_rules(start_on, restart, receiver):
    server = start_on(LATER.old)
    server.put_many({key: LATER.once(receiver) for key in ("paused", "cancelled")})
    server.put("daily", **LATER.daily(receiver, paused=True))
    server.control("paused", "pause")
    server.control("cancelled", "cancel")

    server = restart(server, LATER.new)

    paused = server.schedule("paused")
    assert (paused["status"], paused["nextRunAt"], paused["tzdataVersion"]) == ("paused", None, "2026c")
    assert paused["recurrence"] == {
        "kind": "at",
        "at": january(1, "09:00"),
        "localTime": "2027-01-01T09:00:00",
        "timeZone": LATER.zone,
    }
    server.advance(january(1, "08:30"))
    for key in ("paused", "cancelled", "daily"):
        assert server.control(key, "resume")["schedule"]["nextRunAt"] == january(1, "09:00")
    server.advance(january(1, "23:00"))
    assert receiver.times() == [january(1, "09:00")] * 3


def test_a_held_run_that_moves_later_waits_for_its_new_instant(start_on, restart, receiver):
    server = start_on(LATER.old)
    server.put_many({"daily": LATER.daily(receiver), "once": LATER.once(receiver)})
    endpoint = server.schedule("daily")["endpoint"]
    server.post(f"/v1/endpoints/{endpoint}/pause")
    server.advance(january(1, "08:10"))
    assert server.states("once") == ["due"]

    server = restart(server, LATER.new)

    server.post(f"/v1/endpoints/{endpoint}/resume")
    server.advance(january(1, "08:59"))
    assert receiver.calls == []
    assert server.schedule("once")["nextRunAt"] == january(1, "09:00")
    server.advance(january(1, "23:00"))
    assert receiver.times() == [january(1, "09:00")] * 2


def test_a_run_that_has_started_keeps_its_instant_through_its_retries(start_on, restart, receiver):
    server = start_on(LATER.old)
    server.put("once", **LATER.once(receiver))
    receiver.answer = 500
    server.advance(january(1, "08:00"))
    receiver.answer = 200

    server = restart(server, LATER.new)

    server.advance(january(1, "23:00"))
    first, retry = receiver.calls
    assert (retry.webhook_id, retry.body) == (first.webhook_id, first.body)
    assert server.schedule("once")["recurrence"]["at"] == january(1, "08:00")
    assert replans(server) == []


def test_bounds_and_spread_hold_after_a_move(start_on, restart, receiver):
    server = start_on(EARLIER.old)
    server.put("starts", **EARLIER.daily(receiver, startsAt=january(1, "16:30"), maxOccurrences=1))
    server.put("ends", **LATER.daily(receiver, endsAt=january(1, "08:30")))
    before = server.put("spread", **LATER.daily(receiver, spreadSeconds=3000, maxOccurrences=1))["occurrence"]

    server = restart(server, LATER.new)

    assert server.schedule("spread")["nextRunAt"] == before["dueAt"].replace("T08", "T09")
    assert (server.states("ends"), server.schedule("ends")["status"]) == (["cancelled:moved"], "completed")
    assert server.states("starts") == ["cancelled:moved", "planned"]
    server.advance(january(4, "00:00"))
    assert receiver.times() == [january(1, "09:00"), january(2, "16:00")]


def test_nothing_starts_on_an_old_instant_before_the_recompute_reaches_it(
    start_on, restart, receiver, hold_recompute
):
    server = start_on(LATER.old)
    server.put_many({"moved": LATER.daily(receiver), "utc": {"cron": "0 8 * * *", "url": receiver.url()}})
    hold_recompute()

    server = restart(server, LATER.new, clock=january(1, "08:00"))

    eventually(lambda: server.states("utc") == ["succeeded", "planned"])
    assert [call.json["schedule"]["key"] for call in receiver.calls] == ["utc"]
    assert server.schedule("moved")["nextRunAt"] == january(1, "09:00")
    assert len(replans(server)) == 1
