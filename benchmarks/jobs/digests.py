"""One 08:00 schedule for each user: through a clock change, and through an outage of the receiver."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from importlib.resources import files
from zoneinfo import ZoneInfo

from benchmarks.jobs.stage import Stage, advance, require_same, sync
from benchmarks.loader import ZONES, Definition

# Europe's clocks go forward on the Sunday.
SATURDAY, MONDAY = "2027-03-27T00:00:30Z", "2027-03-29T00:00:30Z"
SUNDAY = "2027-03-28T00:00:30Z"
OUTAGE = timedelta(minutes=40)


def digest(endpoint: str, user: int) -> tuple[str, Definition]:
    return f"digest:{user}", {
        "cron": "0 8 * * *",
        "timeZone": ZONES[user % len(ZONES)],
        "endpoint": endpoint,
        "labels": {"job": "digest"},
        "data": {"user": user},
    }


@cache
def mornings(zone_name: str, start: str, end: str) -> list[str]:
    """The zone's 08:00s in a stretch of a few days, worked out without Duebell."""
    with files("tzdata.zoneinfo").joinpath(zone_name).open("rb") as file:
        zone = ZoneInfo.from_file(file)
    earliest, latest = datetime.fromisoformat(start), datetime.fromisoformat(end)
    first = earliest.astimezone(zone).replace(hour=8, minute=0, second=0)
    times = ((first + timedelta(days=day)).astimezone(UTC) for day in range((latest - earliest).days + 2))
    return [f"{time:%Y-%m-%dT%H:%M}:00.000Z" for time in times if earliest < time <= latest]


def weekend(stage: Stage, users: int) -> None:
    """A second sync changes nothing, and each user gets one digest a local day across a clock change."""
    api = stage.start_node(clock=SATURDAY)
    schedule = partial(digest, api.add_endpoint(stage.receiver.url()))
    with stage.timed("first sync"):
        assert sync(api, users, schedule) == {"created": users}
    with stage.timed("second sync"):
        assert sync(api, users, schedule) == {"unchanged": users}
    with stage.timed("forecast"):
        forecast = api.get("/v1/forecast", hours=48)

    with stage.timed("weekend"):
        advance(api, MONDAY)

    _require_every_digest(stage, users, MONDAY)
    assert forecast["calls"] == len(stage.arrivals) == 2 * users
    stage.figures["calls"] = len(stage.arrivals)


def outage(stage: Stage, users: int) -> None:
    """The receiver is down for 40 minutes from the peak. Every digest arrives, with few alerts."""
    api = stage.start_node(clock=SATURDAY)
    api.call("PUT", "/v1/alerts", {"endpoint": api.add_endpoint(stage.receiver.url("/alerts"))})
    sync(api, users, partial(digest, api.add_endpoint(stage.receiver.url())))
    peak = api.get("/v1/forecast", bucketSeconds=60)["peak"]
    peak_at = datetime.fromisoformat(peak["at"])

    with stage.timed("day"):
        advance(api, (peak_at - timedelta(seconds=1)).isoformat())
        stage.status_for = lambda key: 503
        advance(api, (peak_at + OUTAGE).isoformat())
        stage.status_for = lambda key: 200
        advance(api, SUNDAY)

    _require_every_digest(stage, users, SUNDAY)
    assert [each["type"] for each in stage.alerts] == ["alert.endpoint.down", "alert.endpoint.recovered"]
    stage.figures |= {
        "digests in the peak": peak["calls"],
        "calls refused": len(stage.arrivals) - users,
        "alerts": len(stage.alerts),
    }


def _require_every_digest(stage: Stage, users: int, end: str) -> None:
    expected = Counter(
        (f"digest:{user}", time)
        for user in range(users)
        for time in mornings(ZONES[user % len(ZONES)], SATURDAY, end)
    )
    taken = Counter((each.key, each.planned_for) for each in stage.arrivals if each.status == 200)
    require_same(taken, expected)
