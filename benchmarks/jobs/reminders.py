"""Reminders are moved and cancelled just as they come due, on the real clock and every node."""

import random
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from benchmarks.jobs.stage import Arrival, Stage, require_same, sync
from benchmarks.loader import Definition
from benchmarks.timing import now_ms, rfc3339
from tests.support.api import Api
from tests.support.waiting import eventually

RACERS = 4
WAVE = 10
STORED_PER_RACING = 50
DAY_MS = 86_400_000
# A stubborn booking's calls fail and are retried at once, so that cancels race with retries too.
STUBBORN = "stubborn"


class Move(NamedTuple):
    old_time: str
    in_flight: list[str]
    answered_at: float


class Booking(NamedTuple):
    key: str
    last_time: str
    move: Move | None
    cancel: dict | None  # the answer
    answered_at: float


def races(stage: Stage, stored: int) -> None:
    """After a cancel or a move, only the calls that it listed in flight arrive, and nothing else is lost."""
    nodes = stage.start_nodes(clock=None)
    api, start = nodes[0], now_ms()
    endpoint = api.add_endpoint(stage.receiver.url(), circuitBreaker=False)
    stage.status_for = lambda key: 500 if key.endswith(STUBBORN) else 200

    def later(number: int) -> tuple[str, Definition]:
        return f"later:{number}", {
            "at": rfc3339(start + DAY_MS + 5 * DAY_MS * number // stored),
            "endpoint": endpoint,
        }

    with stage.timed("load"):
        sync(api, stored, later)
    with stage.timed("forecast"):
        assert api.get("/v1/forecast", hours=168)["calls"] == stored
    with stage.timed("race"), ThreadPoolExecutor(RACERS) as threads:
        waves = threads.map(partial(_race, nodes, endpoint), range(stored // STORED_PER_RACING // WAVE))
        bookings = [booking for wave in waves for booking in wave]
    unsettled = {"state": "planned,due,dispatching,retry_wait", "to": rfc3339(start + DAY_MS - 1), "limit": 1}
    eventually(lambda: not api.get("/v1/occurrences", **unsettled)["items"], 120)

    _judge(stage, bookings)


def _race(nodes: list[Api], endpoint: str, wave: int) -> list[Booking]:
    """Book some reminders for the next moments, and change each in turn as those moments pass."""
    chance = random.Random(wave)

    def reminder() -> Definition:
        at = rfc3339(now_ms() + chance.choice((0, 20, 50, 100, 200, 1000)))
        return {"at": at, "endpoint": endpoint, "retry": {"initialDelaySeconds": 0, "maxAttempts": 50}}

    keys = [f"booking:{wave}:{STUBBORN}", *(f"booking:{wave}:{n}" for n in range(1, WAVE))]
    booked = {key: reminder() for key in keys}
    chance.choice(nodes).put_many(booked)
    chance.shuffle(keys)
    bookings = []
    for key in keys:
        node, at, move, cancel = chance.choice(nodes), str(booked[key]["at"]), None, None
        if chance.random() < 0.5:
            moved = node.put(key, **reminder())
            # A move to before a time that has started plans nothing.
            refused = any(warning["code"] == "nothing_planned" for warning in moved["warnings"])
            if moved["result"] == "replaced" and not refused:
                move, at = Move(at, moved["inFlight"], time.time()), moved["schedule"]["recurrence"]["at"]
        if key.endswith(STUBBORN) or chance.random() < 0.7:
            cancel = node.http.post(f"/v1/schedules/{key}/cancel").json()
        bookings.append(Booking(key, at, move, cancel, time.time()))
    return bookings


def _judge(stage: Stage, bookings: list[Booking]) -> None:
    calls: defaultdict[str, list[Arrival]] = defaultdict(list)
    for arrival in stage.arrivals:
        calls[arrival.key].append(arrival)
    outcomes: Counter[str] = Counter()
    for key, last_time, move, cancel, answered_at in bookings:
        if move is not None:
            outcomes["moves"] += 1
            for_old_time = [each for each in calls[key] if each.planned_for == move.old_time]
            assert _after(move.answered_at, for_old_time) <= Counter(move.in_flight), f"{key}: {move}"
        if cancel is None or cancel.get("code") == "state_conflict":
            outcomes["left to run" if cancel is None else "cancels after completion"] += 1
            assert last_time in [each.planned_for for each in calls[key]], f"{key} was lost"
        else:
            outcomes["cancels with calls in flight" if cancel["inFlight"] else "clean cancels"] += 1
        if cancel is not None:
            afterwards = _after(answered_at, calls[key])
            assert afterwards <= Counter(cancel.get("inFlight", [])), f"{key} was called after {cancel}"
    taken = Counter((each.key, each.planned_for) for each in stage.arrivals if each.status == 200)
    require_same(taken, Counter(set(taken)))
    assert outcomes["clean cancels"] and outcomes["moves"] and taken, "nothing raced"
    stage.figures |= {"racing": len(bookings), "calls": len(stage.arrivals), **outcomes}


def _after(instant: float, calls: list[Arrival]) -> Counter[str]:
    return Counter(each.occurrence for each in calls if each.at > instant)
