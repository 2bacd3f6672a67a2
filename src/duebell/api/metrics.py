"""/metrics, for Prometheus. No label takes a value that a user chooses."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import get_args

from prometheus_client import CONTENT_TYPE_LATEST, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import Connection
from starlette.requests import Request
from starlette.responses import Response

from duebell.rules.occurrences.attempts import Outcome
from duebell.service.requests.caller import Caller
from duebell.store.database import Database
from duebell.store.queries.backlog import backlogged_endpoints, long_job_totals
from duebell.store.queries.installation import read_moment

_LATENESS_BUCKETS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 600, 3600)
_OUTCOMES = {outcome: f"attempt:{outcome}" for outcome in get_args(Outcome)}
_SKIPS = {"late": "skipped_stale:late", "replaced": "skipped_stale:replaced", "overlap": "skipped_overlap"}
_RESULTS = {state: state for state in ("succeeded", "terminal_failed", "ambiguous")}
# Each counter's name, help and label, and the activity measure behind each value of that label.
_COUNTERS = (
    ("duebell_attempts", "Attempts that this node recorded", "outcome", _OUTCOMES),
    ("duebell_skips", "Occurrences that this node skipped", "reason", _SKIPS),
    ("duebell_runs", "Started occurrences that this node settled", "state", _RESULTS),
)


class Metrics:
    """Wherever a project's id is None, all projects are meant."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lateness: defaultdict[str | None, Histogram] = defaultdict(_new_lateness_histogram)
        self._process = ProcessCollector(registry=None)

    def observe_lateness(self, project_id: str, seconds: float) -> None:
        self._lateness[project_id].observe(seconds)
        self._lateness[None].observe(seconds)

    async def answer(self, request: Request, caller: Caller) -> Response:
        if caller.key.is_admin or caller.key.is_for_metrics:
            project_id, families = None, [*self._process.collect()]
        else:
            caller.require("schedules:read")
            caller.require_whole_project()
            project_id, families = caller.project_id, []
        families += await caller.read(partial(_backlog, project_id))
        families += [*self._lateness[project_id].collect(), *self._counters(project_id)]
        return Response(generate_latest(_Scrape(families)), media_type=CONTENT_TYPE_LATEST)

    def _counters(self, project_id: str | None) -> Iterator[Metric]:
        totals: Counter[str] = Counter()
        for (project, measure), count in self._database.totals.items():
            if project_id in (None, project):
                totals[measure] += count
        for name, about, label, measures in _COUNTERS:
            family = CounterMetricFamily(name, about, labels=[label])
            for value, measure in measures.items():
                family.add_metric([value], totals[measure])
            yield family


@dataclass
class _Scrape(Collector):
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


def _new_lateness_histogram() -> Histogram:
    about = "From dueAt to the start of each first attempt on this node"
    return Histogram("duebell_lateness_seconds", about, buckets=_LATENESS_BUCKETS, registry=None)


def _backlog(project_id: str | None, connection: Connection) -> list[Metric]:
    now = read_moment(connection).now
    found = backlogged_endpoints(connection, now, project_id).values()
    size = sum(each.size for each in found)
    age = (now - min((each.oldest for each in found if each.oldest is not None), default=now)) / 1000
    accepted, deserted = long_job_totals(connection, project_id)
    return [
        GaugeMetricFamily("duebell_backlog", "Calls that are due and have not started, on any node", size),
        GaugeMetricFamily("duebell_oldest_due_age_seconds", "How long the oldest of them has waited", age),
        GaugeMetricFamily("duebell_accepted_attempts", "Attempts that are waiting for a report", accepted),
        GaugeMetricFamily(
            "duebell_endpoints_without_worker", "Pull endpoints whose calls no worker claims", deserted
        ),
    ]
