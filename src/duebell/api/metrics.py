"""/metrics, for Prometheus. No label takes a value that a user chooses."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import Connection
from starlette.requests import Request
from starlette.responses import Response

from duebell.rules.occurrences.attempts import Outcome
from duebell.service.requests.caller import Caller
from duebell.store.database import Database
from duebell.store.queries.backlog import backlogged_endpoints
from duebell.store.queries.installation import read_moment

_LATENESS_BUCKETS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 600, 3600)
_SKIPS = {"late": "skipped_stale:late", "replaced": "skipped_stale:replaced", "overlap": "skipped_overlap"}
_RESULTS = ("succeeded", "terminal_failed", "ambiguous")


class Metrics(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._backlog = (0, 0.0)
        self._registry = CollectorRegistry()
        self.lateness = Histogram(
            "duebell_lateness_seconds",
            "From dueAt to the start of each first attempt on this node",
            buckets=_LATENESS_BUCKETS,
            registry=self._registry,
        )
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    async def answer(self, request: Request, caller: Caller) -> Response:
        caller.require("schedules:read")
        self._backlog = await caller.read(_backlog)
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    def collect(self) -> Iterator[Metric]:
        outcomes = {outcome: f"attempt:{outcome}" for outcome in get_args(Outcome)}
        yield self._counter("duebell_attempts", "Attempts that this node recorded", "outcome", outcomes)
        yield self._counter("duebell_skips", "Occurrences that this node skipped", "reason", _SKIPS)
        results = {state: state for state in _RESULTS}
        yield self._counter("duebell_runs", "Started occurrences that this node settled", "state", results)
        size, age = self._backlog
        yield GaugeMetricFamily(
            "duebell_backlog", "Calls that are due and have not started, on any node", size
        )
        yield GaugeMetricFamily(
            "duebell_oldest_due_age_seconds", "How long the oldest of them has waited", age
        )

    def _counter(self, name: str, about: str, label: str, measures: dict[str, str]) -> Metric:
        family = CounterMetricFamily(name, about, labels=[label])
        for value, measure in measures.items():
            family.add_metric([value], self._database.totals[measure])
        return family


def _backlog(connection: Connection) -> tuple[int, float]:
    now = read_moment(connection).now
    found = backlogged_endpoints(connection, now).values()
    oldest = min((each.oldest for each in found if each.oldest is not None), default=now)
    return sum(each.size for each in found), (now - oldest) / 1000
