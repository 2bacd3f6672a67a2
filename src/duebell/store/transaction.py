"""A write transaction. Rules change the records that it loads; `flush` writes the differences in sets."""

import random
import secrets
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import count

from msgspec.structs import astuple
from sqlalchemy import Connection

from duebell.rules import alerts as alert_rules
from duebell.rules.activity import settled_measure
from duebell.rules.context import Context
from duebell.rules.endpoints import circuit
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.limits import next_wake
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.schedule import Schedule
from duebell.store.queries import activity, agendas, alerts, queue
from duebell.store.queries.installation import read_moment
from duebell.store.queries.listings import endpoint_page
from duebell.store.rows.records import (
    ENDPOINTS,
    EVENTS,
    LABELS,
    OCCURRENCES,
    RECEIPTS,
    SCHEDULES,
    Label,
    Receipt,
)
from duebell.store.rows.sets import Row
from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

_SETTLED_AT = Occurrence.__struct_fields__.index("settled_at")
_LABELS = Schedule.__struct_fields__.index("labels")


def _id_maker(now: Instant) -> Callable[[str], str]:
    """Ids sort by time. Counting up from a random start keeps a batch in order and close in an index."""
    numbers = count(now << 56 | secrets.randbits(55))
    return lambda prefix: f"{prefix}_{next(numbers):026x}"


class Transaction:
    def __init__(self, connection: Connection, tzdata: Tzdata) -> None:
        self.connection = connection
        self.moment = moment = read_moment(connection)
        self.context = Context(
            moment.now,
            moment.real_now,
            moment.test_clock,
            tzdata,
            _id_maker(moment.node_count.id_time),
            random.random,
        )
        # Another node has put a different tzdata release in force, so this one must not plan.
        self.overtaken = moment.tzdata_version != tzdata.version
        self.agendas: dict[str, Agenda] = {}
        self.endpoints: dict[str, Endpoint] = {}
        self.tally: activity.Tally = Counter()
        self.first_wake: Instant | None = None  # among the endpoints that were touched; set by flush
        self._stored: dict[str, Row] = {}  # each loaded record as the database has it, by id
        self._refs: dict[tuple[str, str], Agenda | None] = {}
        self._urls: dict[tuple[str, str], list[Endpoint]] = {}
        self._erased: list[Schedule] = []
        self._receipts: dict[str, Receipt | None] = {}
        self._new_receipts: list[Receipt] = []

    def load_agendas(self, ids: Iterable[str]) -> None:
        self._track(SCHEDULES.by_ids(self.connection, set(ids) - self._stored.keys()), latest=False)

    def load_refs(self, project_id: str, refs: Iterable[str]) -> None:
        if absent := {ref for ref in refs if (project_id, ref) not in self._refs}:
            self._refs.update(((project_id, ref), None) for ref in absent)
            found = agendas.schedules_by_refs(self.connection, project_id, absent)
            self._track([each for each in found if each.id not in self._stored], latest=True)
            for schedule in found:
                self._index(schedule, self.agendas[schedule.id])

    def find(self, project_id: str, ref: str) -> Agenda | None:
        if (project_id, ref) not in self._refs:
            self.load_refs(project_id, [ref])
        return self._refs[project_id, ref]

    def add(self, agenda: Agenda) -> None:
        self.agendas[agenda.schedule.id] = agenda
        self._index(agenda.schedule, agenda)

    def attach(self, agenda: Agenda, occurrence: Occurrence) -> Occurrence:
        """The tracked record for an occurrence that was read separately."""
        if tracked := agenda.find(occurrence.id):
            return tracked
        agenda.occurrences.append(occurrence)
        self._stored[occurrence.id] = astuple(occurrence)
        return occurrence

    def erase(self, agenda: Agenda) -> None:
        schedule = agenda.schedule
        del self.agendas[schedule.id]
        self._index(schedule, None)
        self.context.events[:] = [event for event in self.context.events if event.schedule_id != schedule.id]
        if stored := self._stored.get(schedule.id):
            self._erased.append(Schedule(*stored))
        self.load_endpoints(each.endpoint_id for each in agenda.occurrences)

    def load_endpoints(self, ids: Iterable[str]) -> None:
        self.track_endpoints(ENDPOINTS.by_ids(self.connection, set(ids) - self.endpoints.keys()))

    def track_endpoints(self, found: Collection[Endpoint]) -> list[Endpoint]:
        for endpoint in found:
            if endpoint.id not in self.endpoints:
                self.endpoints[endpoint.id] = endpoint
                self._stored[endpoint.id] = astuple(endpoint)
        return [self.endpoints[endpoint.id] for endpoint in found]

    def endpoint(self, project_id: str, id: str) -> Endpoint | None:
        if id not in self.endpoints:
            self.load_endpoints([id])
        found = self.endpoints.get(id)
        return found if found and found.project_id == project_id else None

    def endpoints_at(self, project_id: str, url: str) -> list[Endpoint]:
        if (project_id, url) not in self._urls:
            self._urls[project_id, url] = self.track_endpoints(
                endpoint_page(self.connection, project_id, url=url)
            )
        return self._urls[project_id, url]

    def add_endpoint(self, endpoint: Endpoint) -> None:
        ENDPOINTS.insert(self.connection, [endpoint])
        self.track_endpoints([endpoint])
        self._urls.pop((endpoint.project_id, endpoint.url), None)

    def load_receipts(self, ids: Iterable[str]) -> None:
        if absent := set(ids) - self._receipts.keys():
            self._receipts.update(dict.fromkeys(absent))
            found = RECEIPTS.by_ids(self.connection, absent)
            cutoff = self.moment.real_now if self.moment.node_count.allows_pruning else 0
            RECEIPTS.delete(self.connection, [each for each in found if each.expires_at <= cutoff])
            self._receipts.update((each.id, each) for each in found if each.expires_at > cutoff)

    def receipt(self, id: str) -> Receipt | None:
        self.load_receipts([id])
        return self._receipts[id]

    def add_receipt(self, receipt: Receipt) -> None:
        self._receipts[receipt.id] = receipt
        self._new_receipts.append(receipt)

    def flush(self) -> None:
        """Called once, just before the commit."""
        connection, now = self.connection, self.context.now
        agendas.erase(connection, self._erased)
        self._write_schedules()
        causes = self._write_occurrences()
        self._write_endpoints()
        for event in self.context.events:
            if cause := alert_rules.cause_in_event(event, self.agendas.get(event.schedule_id or "")):
                causes.append(cause)
        alerts.note(connection, causes, now)
        activity.add(connection, self.tally, now)
        EVENTS.insert(connection, self.context.events)
        RECEIPTS.insert(connection, self._new_receipts)

    def _track(self, found: list[Schedule], latest: bool) -> None:
        stored = self._stored
        for agenda in agendas.with_occurrences(self.connection, found, latest):
            self.agendas[agenda.schedule.id] = agenda
            stored[agenda.schedule.id] = astuple(agenda.schedule)
            for occurrence in agenda.occurrences:
                stored[occurrence.id] = astuple(occurrence)

    def _index(self, schedule: Schedule, agenda: Agenda | None) -> None:
        self._refs[schedule.project_id, schedule.id] = agenda
        if schedule.key:
            self._refs[schedule.project_id, schedule.key] = agenda

    def _write_schedules(self) -> None:
        new, changes = [], []
        old_labels: set[Label] = set()
        new_labels: set[Label] = set()
        for agenda in self.agendas.values():
            schedule = agenda.schedule
            before = self._stored.get(schedule.id)
            if before is None:
                new.append(schedule)
                new_labels |= agendas.label_rows(schedule)
            elif (after := astuple(schedule)) != before:
                changes.append((before, after))
                if before[_LABELS] != schedule.labels:
                    old_labels |= agendas.label_rows(Schedule(*before))
                    new_labels |= agendas.label_rows(schedule)
        SCHEDULES.insert(self.connection, new)
        SCHEDULES.update(self.connection, changes)
        LABELS.delete(self.connection, list(old_labels - new_labels))
        LABELS.insert(self.connection, list(new_labels - old_labels))

    def _write_occurrences(self) -> list[alert_rules.AlertCause]:
        new, changes, causes = [], [], []
        endpoint_ids = set()
        for agenda in self.agendas.values():
            for occurrence in agenda.occurrences:
                before = self._stored.get(occurrence.id)
                if before is None:
                    new.append(occurrence)
                elif (after := astuple(occurrence)) != before:
                    changes.append((before, after))
                else:
                    continue
                endpoint_ids.add(occurrence.endpoint_id)
                if occurrence.settled_at is not None and (before is None or before[_SETTLED_AT] is None):
                    self.tally[occurrence.project_id, settled_measure(occurrence)] += 1
                    if cause := alert_rules.cause_in_occurrence(agenda, occurrence):
                        causes.append(cause)
        OCCURRENCES.insert(self.connection, new)
        OCCURRENCES.update(self.connection, changes)
        self.load_endpoints(endpoint_ids)
        return causes

    def _write_endpoints(self) -> None:
        """Each endpoint that was touched gets its wake time afresh from its queue."""
        planned, waiting = queue.first_wakes(self.connection, self.endpoints)
        changes = []
        for id, endpoint in self.endpoints.items():
            circuit.note_queue(endpoint, (planned.get(id), waiting.get(id)), self.context.now)
            endpoint.wake_at = next_wake(endpoint, planned.get(id), waiting.get(id), self.context)
            if (after := astuple(endpoint)) != self._stored[id]:
                changes.append((self._stored[id], after))
        ENDPOINTS.update(self.connection, changes)
        wakes = (each.wake_at for each in self.endpoints.values() if each.wake_at is not None)
        self.first_wake = min(wakes, default=None)
