"""Serve the endpoints that have work: move their plans on, and claim the calls that they have room for."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from duebell.rules.endpoints import circuit, limits
from duebell.rules.endpoints.damage import pause_if_damaged
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.node_slots import NodeSlots
from duebell.rules.occurrences.dispatch import may_start_early, start_attempt
from duebell.rules.occurrences.occurrence import WAITING, State
from duebell.rules.occurrences.retry import may_be_claimed_ahead
from duebell.rules.schedules.planning import bring_up_to_date
from duebell.store.queries import queue
from duebell.store.queries.queue import Entry
from duebell.store.rows.records import LEASES
from duebell.store.transaction import CurrentWork, Transaction
from duebell.worker.claims import Claim, make_claim

TURN_SIZE = 500
PER_SCHEDULE = 100  # each of a schedule's occurrences costs a look at the others in the turn
# An endpoint's calls in a turn grow from this as it answers, and a project's from twice this. Opening
# hundreds of connections to hung receivers in a single turn would make the others' calls late.
OPENING_SHARE = 50
PROBE_CANDIDATES = 100
# Or a steady stream of triggers or retries would keep planned runs out of a fast endpoint's queue.
FEWEST_PLANNED = 10

log = logging.getLogger("duebell.worker")


@dataclass(slots=True)
class _Visit:
    """What a turn may do for one endpoint."""

    endpoint: Endpoint
    share: int  # occurrences to look at
    quota: int  # calls to claim
    is_claimed_ahead: bool
    waiting: list[Entry] = field(default_factory=list)
    planned: list[Entry] = field(default_factory=list)

    @property
    def planned_wanted(self) -> int:
        if not self.is_claimed_ahead:
            return self.share
        # What would only join the queue of a fast endpoint is claimed by the next turns anyway.
        return max(self.quota - len(self.waiting), min(self.share, FEWEST_PLANNED))


class Claiming:
    def __init__(
        self,
        transaction: Transaction,
        slots: NodeSlots,
        own_leases: Mapping[str, int],
        durations_ms: Mapping[str, Sequence[int]],
        lead_ms: int,
        size: int,
    ) -> None:
        """`own_leases`, and `durations_ms` of the calls just answered, are by endpoint."""
        self.claims: list[Claim] = []
        self.handled = 0  # occurrences that were claimed or moved on
        self.lacks_slots = False
        self._transaction = transaction
        self._context = transaction.context
        self._slots = slots
        self._size = size
        self._own_leases = own_leases
        self._durations_ms = durations_ms
        self._now = self._context.now
        self._horizon = self._now + lead_ms

    def serve(self, project_ids: Collection[str], freed: list[Endpoint]) -> None:
        """`freed` were asleep for want of room until this transaction gave them some."""
        transaction = self._transaction
        limit = max(1, self._size // 2 // len(project_ids))
        ready = queue.ready_endpoints(transaction.connection, project_ids, self._horizon, limit)
        found = transaction.track_endpoints([*ready, *self._parked(project_ids, limit)])
        endpoints = {each.id: each for each in (*found, *freed)}.values()
        visits = self._plan_visits(sorted(endpoints, key=partial(limits.last_turn_us, context=self._context)))
        waiting = self._heads(WAITING, {each.endpoint.id: each.quota for each in visits})
        for visit in visits:
            if visit.quota:
                is_down = visit.endpoint.down_since is not None
                visit.waiting = (
                    self._probe_order(visit.endpoint)[: visit.quota]
                    if is_down
                    else waiting[visit.endpoint.id]
                )
        planned = self._heads(("planned",), {each.endpoint.id: each.planned_wanted for each in visits})
        for visit in visits:
            visit.planned = planned[visit.endpoint.id]
        self._load([entry for visit in visits for entry in (*visit.waiting, *visit.planned)])
        for visit in visits:
            claimed, handled = len(self.claims), self.handled
            self._serve(visit)
            if (
                visit.waiting
                and visit.quota < visit.share
                and claimed == len(self.claims)
                and handled < self.handled
            ):
                self._serve_deeper(visit)
        transaction.served.update(project_ids)
        LEASES.insert(transaction.connection, [claim.lease for claim in self.claims])

    def _parked(self, project_ids: Collection[str], limit: int) -> Iterator[Endpoint]:
        """Those that wait for the room just made, which the endpoint that made it would otherwise keep."""
        transaction = self._transaction
        transaction.projects.load(project_ids)
        for project in filter(None, map(transaction.projects.get, project_ids)):
            if project.has_parked_endpoints and (room := limits.project_room(project, self._context)):
                yield from queue.parked_endpoints(transaction.connection, project.id, int(min(room, limit)))

    def _plan_visits(self, endpoints: Collection[Endpoint]) -> list[_Visit]:
        """The turn is shared between projects, and each project's part between its endpoints."""
        counts = Counter(endpoint.project_id for endpoint in endpoints)
        answers: Counter[str] = Counter()
        for id, endpoint in self._transaction.endpoints.items():
            answers[endpoint.project_id] += len(self._durations_ms.get(id, ()))
        unspent = {project_id: 2 * (OPENING_SHARE + answers[project_id]) for project_id in counts}
        visits = []
        for endpoint in endpoints:
            self._transaction.current_work = CurrentWork(endpoint.project_id, endpoint.id)
            if pause_if_damaged(endpoint, self._context):
                log.error("The endpoint %s is paused, since its stored settings cannot be read", endpoint.id)
            durations = self._durations_ms.get(endpoint.id, ())
            share = share_of(
                self._size // len(counts),
                counts[endpoint.project_id],
                len(durations),
                answers[endpoint.project_id],
            )
            ahead = limits.allowance_ahead(
                endpoint, self._own_leases.get(endpoint.id, 0), durations, self._context
            )
            allowance = 0 if endpoint.is_pull else ahead or limits.allowance(endpoint, self._context)
            room = self._slots.room_for(endpoint)
            self.lacks_slots |= not room and allowance > 0
            quota = min(share, room, allowance, OPENING_SHARE + 2 * len(durations))
            if quota > 0 and unspent[endpoint.project_id] <= 0:
                continue  # it keeps its place for the next turn
            unspent[endpoint.project_id] -= quota
            visits.append(_Visit(endpoint, share, quota, ahead > 0))
        self._transaction.current_work = None
        return visits

    def _heads(self, states: tuple[State, ...], wanted: Mapping[str, int]) -> defaultdict[str, list[Entry]]:
        """By endpoint. Those that want about as many share a query, so none reads far more than it wants."""
        alike: defaultdict[int, list[str]] = defaultdict(list)
        for id, count in wanted.items():
            if count > 0:
                alike[count.bit_length() // 3].append(id)
        found: defaultdict[str, list[Entry]] = defaultdict(list)
        for ids in alike.values():
            limit = max(wanted[id] for id in ids)
            for id, entries in queue.heads(
                self._transaction.connection, ids, states, self._horizon, limit
            ).items():
                found[id] = _few_of_each_schedule(entries[: wanted[id]])
        return found

    def _load(self, entries: list[Entry]) -> None:
        self.handled += self._transaction.load_queued(entries)

    def _serve_deeper(self, visit: _Visit) -> None:
        """The head was all skipped. Skips use no slot, so a tight limit must not slow them."""
        endpoint = visit.endpoint
        if endpoint.down_since is None:
            visit.waiting = self._heads(WAITING, {endpoint.id: visit.share})[endpoint.id]
        else:
            visit.waiting = self._probe_order(endpoint)[: visit.share]
        visit.planned = []
        self._load(visit.waiting)
        self._serve(visit)

    def _probe_order(self, endpoint: Endpoint) -> list[Entry]:
        """From both ends of the queue, since the schedules that keep failing may fill either."""
        connection, id = self._transaction.connection, endpoint.id
        ranks = circuit.probe_ranks(endpoint)
        candidates = [
            entry
            for newest in (False, True)
            for entry in queue.heads(connection, [id], WAITING, self._now, PROBE_CANDIDATES, newest)[id]
        ]
        return sorted(candidates, key=lambda entry: ranks.get(entry.schedule_id, 0))

    def _serve(self, visit: _Visit) -> None:
        transaction, context, endpoint = self._transaction, self._context, visit.endpoint
        endpoint.wake_at = None  # to the back of the line
        if endpoint.parked_at is not None and limits.has_project_room(endpoint, context):
            endpoint.parked_at = None  # it has had its chance, so it is the last to be unparked
        own_limit = limits.own_limit(endpoint, self._own_leases.get(endpoint.id, 0))
        quota, claimed = min(visit.quota, self._slots.room_for(endpoint)), 0
        quota = limits.within_project_and_pace(quota, endpoint, context)  # after its neighbours' claims
        # A probe is chosen among the waiting, so what comes due at a down endpoint only joins them.
        entries = [(entry, True) for entry in visit.waiting]
        entries += ((entry, endpoint.down_since is None) for entry in visit.planned)
        for (wake_at, occurrence_id, schedule_id), may_start in sorted(entries, key=self._is_early):
            agenda = transaction.agendas.get(schedule_id)
            occurrence = agenda.find(occurrence_id) if agenda else None
            if agenda is None or occurrence is None:
                continue
            transaction.current_work = CurrentWork(endpoint.project_id, endpoint.id, occurrence_id)
            may_start = may_start and claimed < quota
            context.now = max(self._now, wake_at)
            if wake_at > self._now and not (
                may_start and may_start_early(agenda, occurrence, endpoint, context)
            ):
                continue
            before = occurrence.state, occurrence.wake_at, occurrence.endpoint_id
            bring_up_to_date(agenda, context)
            if may_start and occurrence.state in WAITING and occurrence.endpoint_id == endpoint.id:
                is_ahead = endpoint.open_calls >= endpoint.max_concurrency
                if is_ahead and (
                    endpoint.awaited_reports
                    or not may_be_claimed_ahead(agenda.settings_of(occurrence), occurrence)
                ):
                    quota = 0  # or those behind it would keep the slots full, and it would never start
                elif start_attempt(agenda, occurrence, context):
                    self.claims.append(make_claim(transaction, endpoint, agenda, occurrence, own_limit))
                    claimed += 1
            self.handled += before != (occurrence.state, occurrence.wake_at, occurrence.endpoint_id)
        context.now, transaction.current_work = self._now, None
        self._slots.take(endpoint, claimed)

    def _is_early(self, choice: tuple[Entry, bool]) -> bool:
        return choice[0].wake_at > self._now


def share_of(part: int, endpoints: int, own_answers: int, all_answers: int) -> int:
    """Of its project's part: an equal share, or more if it gave more than its share of the answers."""
    return max(1, part // endpoints, part * own_answers // max(1, all_answers))


def _few_of_each_schedule(entries: list[Entry]) -> list[Entry]:
    if len({entry.schedule_id for entry in entries}) > len(entries) - PER_SCHEDULE:
        return entries
    counts: Counter[str] = Counter()
    kept = []
    for entry in entries:
        counts[entry.schedule_id] += 1
        if counts[entry.schedule_id] <= PER_SCHEDULE:
            kept.append(entry)
    return kept
