"""One transaction that records results, moves plans on and claims calls, for the projects that it holds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from sqlalchemy import Connection

from duebell.rules.endpoints.node_slots import NodeSlots
from duebell.store.queries import queue
from duebell.store.queries.installation import Moment
from duebell.store.transaction import CurrentWork, Transaction
from duebell.timing.instants import Instant
from duebell.worker.claiming import PER_SCHEDULE, TURN_SIZE, Claiming
from duebell.worker.claims import Claim
from duebell.worker.recording import Report, record

REPORTS_PER_TURN = 2 * TURN_SIZE
HELD_ELSEWHERE = 100  # how many projects at the head of the line other nodes may hold, and this one look past


@dataclass
class Turn:
    """It keeps what it did where that can be found if its commit fails."""

    reports: Mapping[str, list[Report]]  # by project, each oldest first
    slots: NodeSlots | None  # None claims nothing
    leases_sure_until: float  # by this node's timer. Later, another node may have taken some of them over
    lead_ms: int
    most_claimed: int
    # It is given the turn, since a closure over the turn would make a cycle.
    on_locks_taken: Callable[["Turn"], object] = lambda turn: None
    most_projects: int = 1
    wanted: list[str] = field(default_factory=list)  # the projects that it tried for, in order
    held: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # their locks were taken
    recorded: list[Report] = field(default_factory=list)
    claiming: Claiming | None = None
    moment: Moment = field(init=False)
    _transaction: Transaction | None = None

    @property
    def claims(self) -> list[Claim]:
        return self.claiming.claims if self.claiming else []

    @property
    def suspect(self) -> CurrentWork | None:
        """After a failure: the narrowest thing that is known to have caused it."""
        if self._transaction and self._transaction.current_work:
            return self._transaction.current_work
        return CurrentWork(self.held[0]) if len(self.held) == 1 and not self.recorded else None

    @property
    def size(self) -> int:
        return max(len(self.recorded), self.claiming.handled if self.claiming else 0)

    @property
    def calls(self) -> int:
        """Unlike `size`, it leaves out the occurrences that only joined a queue or were skipped."""
        return max(len(self.recorded), len(self.claims))

    def choose_projects(self, until: Instant, left_out: Collection[str], connection: Connection) -> list[str]:
        """In turn from those that have results and from the line, so that neither starves the other."""
        length = 3 * self.most_projects + HELD_ELSEWHERE
        line = queue.ready_projects(connection, until, length) if self.slots else []
        both = dict.fromkeys(chain.from_iterable(zip_longest(self.reports, line)))
        self.wanted = [id for id in both if id is not None and id not in left_out]
        return self.wanted

    def take(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self.moment = moment = transaction.moment
        self.held = list(transaction.project_ids or ())
        self._hand_on_locked_projects()
        with_reports = [id for id in self.held if id in self.reports]
        for id in with_reports:
            self.recorded += _oldest(self.reports[id], max(1, REPORTS_PER_TURN // len(with_reports)))
        freed = record(transaction, self.recorded)
        if self.slots is None or not self.held or transaction.overtaken or moment.is_restored:
            return
        durations: defaultdict[str, list[int]] = defaultdict(list)
        for lease, reply in self.recorded:
            if reply is not None:
                durations[lease.endpoint_id].append(reply.duration_ms)
        own_leases = dict(self.slots.by_endpoint) if moment.answered_at < self.leases_sure_until else {}
        lead_ms = 0 if moment.test_clock else self.lead_ms
        self.claiming = Claiming(transaction, self.slots, own_leases, durations, lead_ms, self.most_claimed)
        self.claiming.serve(self.held, freed)

    def _hand_on_locked_projects(self) -> None:
        """At once, so that they do not wait for this turn too. Their turn may take half of the slots."""
        has_enough = len(self.held) == self.most_projects and self.wanted
        tried = self.wanted[: self.wanted.index(self.held[-1])] if has_enough else self.wanted
        held = set(self.held)
        self.passed_over = [id for id in tried if id not in held]
        if self.passed_over and self.slots:
            self.slots.most_taken //= 2
        self.on_locks_taken(self)


def _oldest(reports: list[Report], most: int) -> list[Report]:
    counts: Counter[str] = Counter()
    for place, report in enumerate(reports[:most]):
        counts[report.lease.schedule_id] += 1
        if counts[report.lease.schedule_id] > 2 * PER_SCHEDULE:
            return reports[:place]
    return reports[:most]
