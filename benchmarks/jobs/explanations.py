"""Digests meet eight different fates, and the API must tell each one by its key."""

import random
from typing import NamedTuple

from benchmarks.jobs.digests import SATURDAY, SUNDAY, digest, mornings
from benchmarks.jobs.stage import Stage, advance, sync
from benchmarks.loader import ZONES, Definition
from tests.support.api import Api

SERVER_RETURNS = "2027-03-31T00:00:30.000Z"
KEYS_ASKED = 2000


class Fate(NamedTuple):
    name: str
    history: list[str]  # after the first day, oldest first
    statuses: list[int]  # of the first occurrence's attempts
    events: list[str]


FATES = [
    Fate("delivered", ["succeeded", "planned"], [200], []),
    Fate("failing", ["terminal_failed", "planned"], [500], []),
    Fate("gone", ["terminal_failed", "planned"], [410], []),
    Fate("pause", ["cancelled:paused"], [], ["schedule.paused"]),
    Fate("cancel", ["cancelled:cancelled"], [], ["schedule.cancelled"]),
    Fate("edited", ["skipped_stale:replaced", "succeeded", "planned"], [], ["schedule.replaced"]),
    Fate("held", ["due", "planned"], [], []),
    Fate("held-too-long", ["skipped_stale:late", "planned"], [], []),
]


def _fate(user: int) -> Fate:
    return FATES[user % len(FATES)]


def explanations(stage: Stage, users: int) -> None:
    """For any key, the API shows what became of each scheduled time, and why."""
    api = stage.start_node(clock=SATURDAY)
    asked = random.Random(0).sample(range(users), min(users, KEYS_ASKED))
    stage.status_for = lambda key: (_fate(int(key.removeprefix("digest:"))).statuses or [200])[0]
    with stage.timed("day"):
        _live_through_saturday(stage, api, users)
    with stage.timed("asking"):
        for user in asked:
            _require_saturday(api, user)

    with stage.timed("recovery"):
        advance(api, SERVER_RETURNS, outage=True)
    for user in asked:
        if _fate(user).history[-1] == "planned":
            *_, missed, planned = api.history(f"digest:{user}")
            assert (missed["state"], missed["reason"]) == ("skipped_stale", "late"), missed
            assert missed["missedThrough"] == SERVER_RETURNS, missed
            assert [missed["plannedFor"]] == _times(user, SUNDAY, "2027-03-29T00:00:30Z"), missed
            assert [planned["plannedFor"]] == _times(user, SERVER_RETURNS, "2027-04-01T00:00:30Z"), planned
    stage.figures["keys asked about"] = len(asked)


def _live_through_saturday(stage: Stage, api: Api, users: int) -> None:
    # Without the breaker, so that a stretch of failing users holds nobody back.
    usual, held, held_too_long = (
        api.add_endpoint(stage.receiver.url(), circuitBreaker=False) for _ in range(3)
    )
    changes: dict[str, Definition] = {
        "failing": {"retry": {"maxAttempts": 1}},
        "held": {"endpoint": held},
        "held-too-long": {"endpoint": held_too_long, "lateness": {"maxStalenessSeconds": 1}},
    }

    def schedule(user: int) -> tuple[str, Definition]:
        key, definition = digest(usual, user)
        fate = _fate(user).name
        return key, definition | {"labels": {"fate": fate}} | changes.get(fate, {})

    sync(api, users, schedule)
    changes["edited"] = {"data": "new"}
    sync(api, users, schedule)
    for action in ("pause", "cancel"):
        api.call("POST", "/v1/bulk/schedules", {"action": action, "label": [f"fate={action}"]}, timeout=None)
    for endpoint in (held, held_too_long):
        api.post(f"/v1/endpoints/{endpoint}/pause")
    advance(api, SUNDAY)
    api.post(f"/v1/endpoints/{held_too_long}/resume")
    advance(api, SUNDAY)


def _require_saturday(api: Api, user: int) -> None:
    key, fate = f"digest:{user}", _fate(user)
    first = api.history(key)[0]
    told = Fate(
        fate.name,
        api.states(key),
        [attempt["responseStatus"] for attempt in api.attempts(first["id"])],
        [event["type"] for event in api.items("/v1/events", schedule=key)],
    )
    assert told == fate._replace(events=[*fate.events, "schedule.created"]), f"{key}: {told}"
    assert [first["plannedFor"]] == _times(user, SATURDAY, SUNDAY), first
    if fate.name == "held":
        assert api.get(f"/v1/endpoints/{first['endpoint']}")["endpoint"]["status"] == "paused"


def _times(user: int, start: str, end: str) -> list[str]:
    return mornings(ZONES[user % len(ZONES)], start, end)
