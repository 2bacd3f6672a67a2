"""A write transaction. Rules change the records that it loads, and `flushing` writes the differences.

It loads nothing of a project whose lock it does not hold.
"""

import hashlib
import random
import secrets
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import count
from typing import NamedTuple

from msgspec.structs import astuple
from sqlalchemy import Connection

from duebell.rules.calendars import calendar_id
from duebell.rules.context import Context
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.rules.occurrences.open_attempts import OpenAttempt, free_slot
from duebell.rules.projects import Project
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.schedule import Schedule
from duebell.store.queries import activity, agendas
from duebell.store.queries.erasure import erase_occurrences
from duebell.store.queries.installation import read_moment
from duebell.store.queries.queue import Entry
from duebell.store.rows.records import (
    CALENDARS,
    ENDPOINTS,
    KEY_VERSIONS,
    OCCURRENCES,
    OPEN_ATTEMPTS,
    PROJECTS,
    RECEIPTS,
    SCHEDULES,
    KeyVersion,
    Receipt,
)
from duebell.store.rows.sets import Row
from duebell.store.rows.tracked import Tracked
from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

_OPEN_CALLS = Endpoint.__struct_fields__.index("open_calls")
_FINISHED_AT = Schedule.__struct_fields__.index("finished_at")


def key_version_id(project_id: str, key: str) -> str:
    return hashlib.sha256(f"{project_id} {key}".encode()).hexdigest()


def _id_maker(now: Instant) -> Callable[[str], str]:
    """Ids sort by time. Counting up from a random start keeps a batch in order and close in an index."""
    numbers = count(now << 56 | secrets.randbits(55))
    return lambda prefix: f"{prefix}_{next(numbers):026x}"


def _open_calls_of(endpoints: dict[str, Endpoint], stored: dict[str, Row], project: Project) -> int:
    """With what the transaction has opened and closed so far."""
    own = (each for each in endpoints.values() if each.project_id == project.id)
    return project.open_calls + sum(each.open_calls - stored[each.id][_OPEN_CALLS] for each in own)


class CurrentWork(NamedTuple):
    """What a transaction was working on, should it fail."""

    project_id: str
    endpoint_id: str | None = None
    occurrence_id: str | None = None


class Transaction:
    def __init__(
        self, connection: Connection, tzdata: Tzdata, public_url: str, project_ids: list[str] | None
    ) -> None:
        """`project_ids` are those whose locks are held. None stands for all."""
        self.connection = connection
        self.project_ids = None if project_ids is None else dict.fromkeys(project_ids).keys()
        self.moment = moment = read_moment(connection)
        self.projects = Tracked(connection, PROJECTS)
        self.calendars = calendars = Tracked(connection, CALENDARS)
        self.key_versions = Tracked(connection, KEY_VERSIONS)
        self.endpoints: dict[str, Endpoint] = {}
        self.stored: dict[str, Row] = {}  # each loaded record as the database has it, by id
        # The context must not refer to `self`, or all that is loaded would wait for the garbage collector.
        self.context = Context(
            moment.now,
            moment.real_now,
            moment.test_clock,
            tzdata,
            _id_maker(moment.node_count.id_time),
            random.random,
            secrets.token_urlsafe,
            public_url,
            lambda project_id, name: calendars.get(calendar_id(project_id, name)),
            self.projects.get,
            partial(_open_calls_of, self.endpoints, self.stored),
        )
        # Another node has put a different tzdata release in force, so this one must not plan.
        self.overtaken = moment.tzdata_version != tzdata.version
        self.agendas: dict[str, Agenda] = {}
        self.open_attempts = Tracked(connection, OPEN_ATTEMPTS)  # by occurrence
        self.tally: activity.Tally = Counter()
        self.erased: list[Schedule] = []
        self.new_receipts: list[Receipt] = []
        self.served: set[str] = set()  # the projects that have had their turn, and go to the back of the line
        self.first_wake: Instant | None = None  # among the endpoints that were touched; set by flush
        self.unswept: set[str] = set()  # the schedules whose sweep is left for later; set by flush
        self.current_work: CurrentWork | None = None
        self._refs: dict[tuple[str, str], Agenda | None] = {}
        self._receipts: dict[str, Receipt | None] = {}

    def holds(self, project_id: str) -> bool:
        return self.project_ids is None or project_id in self.project_ids

    def live_schedule_changes(self) -> Counter[str]:
        """By project: how many more schedules are unfinished than when this transaction began."""
        changes: Counter[str] = Counter()
        for id, agenda in self.agendas.items():
            was_live = id in self.stored and self.stored[id][_FINISHED_AT] is None
            if was_live != (agenda.schedule.finished_at is None):
                changes[agenda.schedule.project_id] += -1 if was_live else 1
        changes.subtract(each.project_id for each in self.erased if each.finished_at is None)
        return changes

    def key_version(self, project_id: str, key: str) -> int | None:
        noted = self.key_versions.get(key_version_id(project_id, key))
        return noted.version if noted else None

    def note_key_version(self, project_id: str, key: str, version: int) -> None:
        """For a key that has no schedule to remember it."""
        version = max(version, self.key_version(project_id, key) or 0)
        self.key_versions.put(KeyVersion(key_version_id(project_id, key), version, self.context.now))

    def load_agendas(self, ids: Iterable[str]) -> None:
        """For changes to schedules."""
        self._load_open(self._track(SCHEDULES.by_ids(self.connection, set(ids) - self.stored.keys())))

    def load_occurrences(self, wanted: Iterable[tuple[str, str]]) -> None:
        """For changes to these unsettled occurrences, each given by its schedule's id and its own."""
        pairs, connection = list(wanted), self.connection
        schedule_ids = {schedule_id for schedule_id, _ in pairs}
        self._track(SCHEDULES.by_ids(connection, schedule_ids - self.stored.keys()))
        if lacking := {id: each for id in schedule_ids if (each := self.agendas.get(id)) and each.is_partial}:
            absent = [id for schedule_id, id in pairs if schedule_id in lacking and id not in self.stored]
            self._attach_all(OCCURRENCES.by_ids(connection, absent))
            # The step may settle all that the agenda holds, so it needs others to show that more remain.
            self._attach_all(agendas.samples(connection, lacking.values()))

    def load_queued(self, entries: Collection[Entry]) -> int:
        """Load the heads of queues. Gives how many were erased instead, since their schedule is deleted."""
        self.load_occurrences((entry.schedule_id, entry.occurrence_id) for entry in entries)
        orphans = [entry.occurrence_id for entry in entries if entry.schedule_id not in self.agendas]
        erase_occurrences(self.connection, orphans)
        return len(orphans)

    def load_refs(self, project_id: str, refs: Iterable[str]) -> None:
        if absent := {ref for ref in refs if (project_id, ref) not in self._refs}:
            self._refs.update(((project_id, ref), None) for ref in absent)
            found = agendas.schedules_by_refs(self.connection, project_id, absent)
            self._load_open(self._track([each for each in found if each.id not in self.stored], latest=True))
            for schedule in found:
                self._index(schedule, self.agendas[schedule.id])

    def find(self, project_id: str, ref: str) -> Agenda | None:
        if (project_id, ref) not in self._refs:
            self.load_refs(project_id, [ref])
        return self._refs[project_id, ref]

    def add(self, agenda: Agenda) -> None:
        assert self.holds(agenda.schedule.project_id)
        self.agendas[agenda.schedule.id] = agenda
        self._index(agenda.schedule, agenda)

    def attach(self, agenda: Agenda, occurrence: Occurrence) -> Occurrence:
        """The tracked record for an occurrence that was read separately."""
        if tracked := agenda.find(occurrence.id):
            return tracked
        agenda.occurrences.append(occurrence)
        self.stored[occurrence.id] = astuple(occurrence)
        return occurrence

    def erase(self, agenda: Agenda) -> None:
        schedule = agenda.schedule
        del self.agendas[schedule.id]
        self._index(schedule, None)
        if schedule.key and schedule.version is not None:
            self.note_key_version(schedule.project_id, schedule.key, schedule.version)
        self.context.events[:] = [event for event in self.context.events if event.schedule_id != schedule.id]
        if stored := self.stored.get(schedule.id):
            self.erased.append(Schedule(*stored))
            self.context.sweeps.append(schedule.id)
        self.load_endpoints(each.endpoint_id for each in agenda.occurrences)
        in_flight = [each.id for each in agenda.in_states("dispatching")]
        self.open_attempts.load(in_flight)
        for attempt in filter(None, map(self.open_attempts.get, in_flight)):
            self.remove_open_attempt(attempt)

    def remove_open_attempt(self, attempt: OpenAttempt) -> None:
        self.open_attempts.remove(attempt)
        if endpoint := self.endpoint(attempt.project_id, attempt.endpoint_id):
            free_slot(attempt, endpoint)

    def load_endpoints(self, ids: Iterable[str]) -> None:
        self.track_endpoints(ENDPOINTS.by_ids(self.connection, set(ids) - self.endpoints.keys()))

    def track_endpoints(self, found: Collection[Endpoint]) -> list[Endpoint]:
        found = [endpoint for endpoint in found if self.holds(endpoint.project_id)]
        for endpoint in found:
            if endpoint.id not in self.endpoints:
                self.endpoints[endpoint.id] = endpoint
                self.stored[endpoint.id] = astuple(endpoint)
        return [self.endpoints[endpoint.id] for endpoint in found]

    def endpoint(self, project_id: str, id: str) -> Endpoint | None:
        if id not in self.endpoints:
            self.load_endpoints([id])
        found = self.endpoints.get(id)
        return found if found and found.project_id == project_id else None

    def add_endpoint(self, endpoint: Endpoint) -> None:
        assert self.holds(endpoint.project_id)
        ENDPOINTS.insert(self.connection, [endpoint])
        self.track_endpoints([endpoint])

    def remove_endpoint(self, endpoint: Endpoint) -> None:
        ENDPOINTS.delete(self.connection, [endpoint])
        endpoint.open_calls = 0  # those of deleted schedules, which its project must stop counting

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
        self.new_receipts.append(receipt)

    def _track(self, found: list[Schedule], latest: bool = False) -> list[Agenda]:
        stored = self.stored
        held = [schedule for schedule in found if self.holds(schedule.project_id)]
        loaded = agendas.with_occurrences(self.connection, held, latest)
        for agenda in loaded:
            self.agendas[agenda.schedule.id] = agenda
            stored[agenda.schedule.id] = astuple(agenda.schedule)
            for occurrence in agenda.occurrences:
                stored[occurrence.id] = astuple(occurrence)
        return loaded

    def _load_open(self, loaded: list[Agenda]) -> None:
        """A cancel or replace must reach every open attempt, and lists them in its answer."""
        lacking = [agenda.schedule.id for agenda in loaded if agenda.is_partial]
        self._attach_all(agendas.open_occurrences(self.connection, lacking))

    def _attach_all(self, found: list[Occurrence]) -> None:
        for occurrence in found:
            if occurrence.id not in self.stored:
                self.agendas[occurrence.schedule_id].occurrences.append(occurrence)
                self.stored[occurrence.id] = astuple(occurrence)

    def _index(self, schedule: Schedule, agenda: Agenda | None) -> None:
        self._refs[schedule.project_id, schedule.id] = agenda
        if schedule.key:
            self._refs[schedule.project_id, schedule.key] = agenda
