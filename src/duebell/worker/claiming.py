"""Serve the endpoints that have work: move their plans on, and claim the calls that they have room for."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import msgspec

from duebell.delivery.sender import Call
from duebell.rules.activity import lateness_measure
from duebell.rules.endpoints import circuit, limits
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.masking import Secrets
from duebell.rules.endpoints.urls import fill_url
from duebell.rules.occurrences.attempts import LEASE, Lease
from duebell.rules.occurrences.call_body import call_body
from duebell.rules.occurrences.dispatch import start_attempt
from duebell.rules.occurrences.occurrence import WAITING, Occurrence
from duebell.rules.occurrences.retry import has_retry_to_spare
from duebell.rules.schedules.agenda import Agenda
from duebell.rules.schedules.planning import bring_up_to_date
from duebell.store.queries import queue
from duebell.store.rows.records import LEASES
from duebell.store.transaction import Transaction

TURN_SIZE = 500
ENDPOINTS_PER_TURN = 250
# Occurrences a turn that come due with no slot to start in. Few, so that a held backlog keeps turns short.
HELD_PER_TURN = 100
# An endpoint's share of a turn grows from this as it answers. Opening hundreds of connections to a hung one
# in a single turn would make the other endpoints' calls late.
OPENING_SHARE = 50
PROBE_CANDIDATES = 100


class Claim(NamedTuple):
    project_id: str
    lease: Lease
    call: Call
    wait_ms: int  # for its due instant, or its slot under the endpoint's rate limit
    lateness_ms: int | None  # of a first attempt


class Capacity(NamedTuple):
    """What this node can take on."""

    free: int
    open_by_endpoint: Mapping[str, int]
    finished_by_endpoint: Mapping[str, int]  # since the last turn


class Claiming:
    def __init__(self, transaction: Transaction, capacity: Capacity) -> None:
        self.claims: list[Claim] = []
        self.found_work = False
        self.lacks_slots = False
        self._transaction = transaction
        self._context = transaction.context
        self._capacity = capacity

    def serve_ready_endpoints(self, freed: list[Endpoint]) -> None:
        """`freed` were asleep for want of room until this transaction gave them some."""
        transaction, now = self._transaction, self._context.now
        connection = transaction.connection
        ready = transaction.track_endpoints(queue.ready_endpoints(connection, now, ENDPOINTS_PER_TURN))
        endpoints = {each.id: each for each in (*ready, *freed)}
        share = max(1, TURN_SIZE // max(1, len(endpoints)))
        quotas = {id: min(share, self._quota(endpoint)) for id, endpoint in endpoints.items()}
        with_free_slots = [id for id, quota in quotas.items() if quota]
        waiting = queue.heads(connection, with_free_slots, WAITING, now, max(quotas.values(), default=0))
        for id in with_free_slots:
            entries = waiting[id] if endpoints[id].down_since is None else self._probe_order(endpoints[id])
            waiting[id] = entries[: quotas[id]]
        wanted = {
            each.id: min(share, quotas[each.id] - len(waiting[each.id]) + HELD_PER_TURN) for each in ready
        }
        planned = queue.heads(connection, wanted, ("planned",), now, max(wanted.values(), default=0))
        for id, count in wanted.items():
            del planned[id][count:]
        transaction.load_agendas(
            entry.schedule_id
            for heads in (waiting, planned)
            for entries in heads.values()
            for entry in entries
        )
        for id, endpoint in endpoints.items():
            claimed = len(self.claims)
            self._serve(endpoint, waiting[id], planned[id], quotas[id])
            if waiting[id] and quotas[id] < share and claimed == len(self.claims) < self._capacity.free:
                self._serve_deeper(endpoint, share, quotas[id])
        LEASES.insert(connection, [claim.lease for claim in self.claims])

    def _serve_deeper(self, endpoint: Endpoint, share: int, quota: int) -> None:
        """The head was all skipped. Skips use no slot, so a tight limit must not slow them."""
        connection, now = self._transaction.connection, self._context.now
        if endpoint.down_since is None:
            entries = queue.heads(connection, [endpoint.id], WAITING, now, share)[endpoint.id][:share]
        else:
            entries = self._probe_order(endpoint)[:share]
        self._transaction.load_agendas(entry.schedule_id for entry in entries)
        self._serve(endpoint, entries, [], quota)

    def _quota(self, endpoint: Endpoint) -> int:
        """No endpoint holds more of the node's slots than stay free, so hung ones cannot take them all."""
        fair = (self._capacity.free - self._capacity.open_by_endpoint.get(endpoint.id, 0) + 1) // 2
        earned = OPENING_SHARE + 2 * self._capacity.finished_by_endpoint.get(endpoint.id, 0)
        allowance = limits.allowance(endpoint, self._context)
        self.lacks_slots |= fair <= 0 < allowance
        return max(0, min(fair, earned, allowance))

    def _probe_order(self, endpoint: Endpoint) -> list[queue.Entry]:
        """From both ends of the queue, since the schedules that keep failing may fill either."""
        connection, now = self._transaction.connection, self._context.now
        ranks = circuit.probe_ranks(endpoint)
        candidates = [
            entry
            for newest in (False, True)
            for entry in queue.heads(connection, [endpoint.id], WAITING, now, PROBE_CANDIDATES, newest)[
                endpoint.id
            ]
        ]
        return sorted(candidates, key=lambda entry: ranks.get(entry.schedule_id, 0))

    def _serve(
        self, endpoint: Endpoint, waiting: list[queue.Entry], planned: list[queue.Entry], quota: int
    ) -> None:
        context, agendas, claims = self._context, self._transaction.agendas, self.claims
        endpoint.wake_at = None  # to the back of the line
        self.found_work |= bool(waiting or planned)
        most = min(len(claims) + quota, self._capacity.free)
        # A probe is chosen among the waiting, so what comes due at a down endpoint only joins them.
        may_start_new = endpoint.down_since is None
        for entries, may_start in ((waiting, True), (planned, may_start_new)):
            for _, occurrence_id, schedule_id in entries:
                agenda = agendas[schedule_id]
                bring_up_to_date(agenda, context)
                if may_start and len(claims) < most:
                    occurrence = agenda.find(occurrence_id)
                    if (
                        occurrence
                        and occurrence.state in WAITING
                        and start_attempt(agenda, occurrence, context)
                    ):
                        claims.append(self._claim(endpoint, agenda, occurrence))

    def _claim(self, endpoint: Endpoint, agenda: Agenda, occurrence: Occurrence) -> Claim:
        context = self._context
        wait_ms = limits.take_slot(endpoint, context)
        circuit.note_probe(endpoint, context.now)
        started_at = context.now
        if not context.test_clock:
            started_at = max(context.now, context.real_now + wait_ms)
            wait_ms = started_at - context.real_now
        lateness_ms = None
        if occurrence.attempt_count == 1:
            lateness_ms = started_at - occurrence.due_at
            self._transaction.tally[occurrence.project_id, lateness_measure(lateness_ms)] += 1
        settings = agenda.settings_of(occurrence)
        call = Call(
            _url(endpoint.url, endpoint.secret_values),
            settings.method,
            _headers(endpoint.headers, endpoint.secret_headers),
            Secrets.of(endpoint, endpoint.signing_secrets(context.now)),
            occurrence.id,
            occurrence.attempt_count,
            call_body(agenda, occurrence, settings),
            settings.max_duration_seconds,
            has_retry_to_spare(settings, occurrence, started_at),
        )
        expires_at = context.real_now + LEASE
        lease = Lease(
            context.new_id("att"), occurrence.id, occurrence.schedule_id, endpoint.id, started_at, expires_at
        )
        return Claim(endpoint.project_id, lease, call, wait_ms, lateness_ms)


@lru_cache(maxsize=1024)
def _url(url: str, secret_values: str) -> str:
    return fill_url(url, msgspec.json.decode(secret_values))


@lru_cache(maxsize=1024)
def _headers(plain: str, secret: str) -> tuple[tuple[str, str], ...]:
    return (*msgspec.json.decode(plain).items(), *msgspec.json.decode(secret).items())
