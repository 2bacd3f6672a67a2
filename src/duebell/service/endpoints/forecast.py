"""The calls to come, by endpoint and time, and whether rate limits let them start soon enough."""

import asyncio
import heapq
import math
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Annotated
from weakref import WeakKeyDictionary

from pydantic import ConfigDict, Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.forecast.demand import Demand, Queueing
from duebell.rules.forecast.pauses import cohort_after_pause
from duebell.rules.forecast.runs import Cohort, Horizon
from duebell.rules.refusals import invalid
from duebell.service.answers.documents import Timestamp, WarningDocument
from duebell.service.answers.views import timestamp
from duebell.service.endpoints.lookup import find_endpoint
from duebell.service.requests.caller import Caller
from duebell.service.requests.validation import Input
from duebell.service.schedules.schedules import FilterText
from duebell.store.database import Database
from duebell.store.queries.backlog import Backlog, backlogs
from duebell.store.queries.forecast import cohorts, paused_until_before
from duebell.store.rows.records import ENDPOINTS
from duebell.timing.instants import HOUR, SECOND, Instant, format_instant

MOST_BUCKETS = 2016
MOST_CELLS = 500_000
MOST_SECONDS = 25
TIMEOUT_SECONDS = 120
_BURST_SECONDS = 0.002
_ENDPOINT = attrgetter("endpoint_id")
_TOO_VARIED = "There are too many different timings. Give fewer hours, or an endpoint."

# One at a time on a node, so that forecasts never take all the readers from the worker.
_turns: WeakKeyDictionary[Database, asyncio.Lock] = WeakKeyDictionary()


class ForecastQuery(Input):
    model_config = ConfigDict(strict=False)

    hours: Annotated[int, Field(ge=1, le=168)] = Field(24, description="How far to look ahead.")
    bucket_seconds: Annotated[int, Field(ge=60, le=86_400, multiple_of=60)] = 900
    endpoint: FilterText | None = None
    limit: Annotated[int, Field(ge=1, le=100)] = Field(
        20,
        description="How many endpoints to list: those with runs too late first, then the busiest.",
    )


class BucketDocument(TypedDict):
    at: Timestamp
    calls: int


class PeakDocument(BucketDocument):
    drainSeconds: int | None


class EndpointForecast(TypedDict):
    endpoint: str
    name: str | None
    maxPerSecond: int | None
    calls: int
    backlog: int
    buckets: list[BucketDocument]
    peak: PeakDocument
    longestWaitSeconds: int | None
    tooLate: int
    firstTooLateAt: Timestamp | None
    warnings: list[WarningDocument]


ForecastAnswer = TypedDict(
    "ForecastAnswer",
    {
        "from": Timestamp,
        "to": Timestamp,
        "bucketSeconds": int,
        "calls": int,
        "buckets": list[BucketDocument],
        "peak": BucketDocument | None,
        "endpointCount": int,
        "endpoints": list[EndpointForecast],
    },
)


class _Budget:
    """Keeps the arithmetic to short bursts, since the worker needs the GIL between its statements."""

    def __init__(self) -> None:
        self._deadline = self._rest_at = 0.0

    def step(self) -> None:
        if (now := time.monotonic()) > self._rest_at:
            self._deadline = self._deadline or now + MOST_SECONDS
            if now > self._deadline:
                raise invalid("/hours", _TOO_VARIED)
            time.sleep(_BURST_SECONDS / 4)
            self._rest_at = time.monotonic() + _BURST_SECONDS


async def forecast(caller: Caller, request: ForecastQuery) -> ForecastAnswer:
    """Buckets without calls are left out. The totals cover every endpoint, listed or not."""
    caller.require("schedules:read")
    if request.hours * 3600 > MOST_BUCKETS * request.bucket_seconds:
        least = math.ceil(request.hours * 60 / MOST_BUCKETS) * 60
        raise invalid("/bucketSeconds", f"That is over {MOST_BUCKETS:,} buckets. Give {least} or more.")
    async with _turns.setdefault(caller.database, asyncio.Lock()):
        return await caller.read(partial(_forecast, caller, request), TIMEOUT_SECONDS)


def _forecast(caller: Caller, request: ForecastQuery, connection: Connection) -> ForecastAnswer:
    only = find_endpoint(connection, caller, request.endpoint).id if request.endpoint else None
    context = caller.database.rehearsal(connection, [caller.project_id]).context
    now = context.now
    budget = _Budget()
    horizon = Horizon(request.hours * HOUR, caller.project_id, context, budget.step)
    totals: Counter[Instant] = Counter()
    listed: list[tuple[bool, int, str, Endpoint, Counter[Instant], Queueing]] = []
    count = 0
    scope = connection, caller.project_id, only, caller.key.key_prefix, horizon.end
    resumed: Counter[Cohort] = Counter()
    for schedule in paused_until_before(*scope):
        if cohort := cohort_after_pause(schedule, horizon.end, context):
            resumed[cohort] += 1
        budget.step()
    later = sorted((cohort._replace(size=size) for cohort, size in resumed.items()), key=_ENDPOINT)
    with closing(cohorts(*scope)) as found:
        for id, demand in _demands(heapq.merge(found, later, key=_ENDPOINT), horizon, budget):
            [endpoint] = ENDPOINTS.by_ids(connection, [id])
            buckets = demand.buckets(request.bucket_seconds * SECOND, now)
            if not buckets:
                continue
            totals.update(buckets)
            count += 1
            queueing = (
                demand.queueing(endpoint.max_per_second, now) if endpoint.max_per_second else Queueing()
            )
            entry = (queueing.too_late > 0, buckets.total(), id, endpoint, buckets, queueing)
            (heapq.heappush if len(listed) < request.limit else heapq.heappushpop)(listed, entry)
    overdue = {} if caller.key.key_prefix else backlogs(connection, [entry[2] for entry in listed], now)
    return {
        "from": format_instant(now),
        "to": format_instant(horizon.last),
        "bucketSeconds": request.bucket_seconds,
        "calls": totals.total(),
        "buckets": _buckets_view(totals),
        "peak": _peak(totals) if totals else None,
        "endpointCount": count,
        "endpoints": [
            _endpoint_view(endpoint, buckets, queueing, overdue.get(id, Backlog()))
            for _, _, id, endpoint, buckets, queueing in sorted(listed, reverse=True)
        ],
    }


def _demands(found: Iterable[Cohort], horizon: Horizon, budget: _Budget) -> Iterator[tuple[str, Demand]]:
    for id, members in groupby(found, _ENDPOINT):
        demand = Demand()
        for cohort in members:
            for runs in horizon.runs(cohort):
                demand.add(runs)
                budget.step()
            if demand.cells > MOST_CELLS:
                raise invalid("/hours", _TOO_VARIED)
        yield id, demand


def _endpoint_view(
    endpoint: Endpoint, buckets: Counter[Instant], queueing: Queueing, backlog: Backlog
) -> EndpointForecast:
    rate, peak = endpoint.max_per_second, _peak(buckets)
    return {
        "endpoint": endpoint.id,
        "name": endpoint.name,
        "maxPerSecond": rate,
        "calls": buckets.total(),
        "backlog": backlog.size,
        "buckets": _buckets_view(buckets),
        "peak": {**peak, "drainSeconds": math.ceil(peak["calls"] / rate) if rate else None},
        "longestWaitSeconds": round(queueing.longest_wait / SECOND) if rate else None,
        "tooLate": queueing.too_late,
        "firstTooLateAt": timestamp(queueing.first_too_late_at),
        "warnings": _warnings(endpoint, queueing),
    }


def _buckets_view(buckets: Counter[Instant]) -> list[BucketDocument]:
    return [{"at": format_instant(at), "calls": calls} for at, calls in sorted(buckets.items())]


def _peak(buckets: Counter[Instant]) -> BucketDocument:
    at = min(buckets, key=lambda at: (-buckets[at], at))
    return {"at": format_instant(at), "calls": buckets[at]}


def _warnings(endpoint: Endpoint, queueing: Queueing) -> list[WarningDocument]:
    warnings: list[WarningDocument] = []
    if queueing.first_too_late_at is not None:
        detail = (
            f"At {endpoint.max_per_second:,} a second, about {queueing.too_late:,} runs would be skipped "
            f"as too late to start, the first of them due at {format_instant(queueing.first_too_late_at)}. "
            "Raise maxPerSecond, add spreadSeconds, or allow more lateness."
        )
        warnings.append({"code": "too_late", "detail": detail})
    if endpoint.paused or endpoint.down_since is not None:
        cause = "paused" if endpoint.paused else "down"
        detail = (
            f"The endpoint is {cause}, so its calls are held. The forecast assumes that they can go from now."
        )
        warnings.append({"code": f"endpoint_{cause}", "detail": detail})
    return warnings
