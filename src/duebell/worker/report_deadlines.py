"""End the attempts whose job has fallen silent, or has run out of time.

Only nodes that take reports run this, so each knows when it could not take them.
"""

from functools import partial

from sqlalchemy import Connection

from duebell.rules.occurrences.open_attempts import pass_deadline
from duebell.store.closing import close_attempts
from duebell.store.database import Database
from duebell.store.queries import open_attempts
from duebell.store.queries.installation import Moment, read_moment
from duebell.store.transaction import Transaction
from duebell.timing.instants import SECOND, Instant

CHECK_SECONDS = 2.0
# A longer gap between two checks is an outage: of this node, of the database, or by a leap of the clock.
LONGEST_GAP = 6 * SECOND


class ReportDeadlines:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._checked: Moment | None = None

    async def run_once(self) -> float:
        checked, self._checked = self._checked, None  # so that a failure counts as an outage
        moment, overdue = await self._database.read_promptly(_overdue)
        if checked is None or has_gap(checked, moment):
            await self._database.write(_note_end_of_outage)
        elif overdue:
            await self._database.write(partial(_pass_deadlines, list(overdue), moment.now), *overdue.values())
        self._checked = moment
        return 0.01 if overdue else CHECK_SECONDS


def has_gap(earlier: Moment, later: Moment) -> bool:
    # The clock may have gone back and returned between the two, and left deadlines that were set meanwhile.
    # This node may have missed that, or all may have been kept from noting it by a frozen node's lock.
    if (
        later.clock.gone_back != earlier.clock.gone_back
        or later.node_count.stepped_at != earlier.node_count.stepped_at
    ):
        return True
    return not later.test_clock and abs(later.now - earlier.now) > LONGEST_GAP


def _overdue(connection: Connection) -> tuple[Moment, dict[str, str]]:
    moment = read_moment(connection)
    return moment, open_attempts.overdue(connection, moment.now)


def _note_end_of_outage(transaction: Transaction) -> None:
    open_attempts.note_end_of_outage(transaction.connection, transaction.context.now)


def _pass_deadlines(occurrence_ids: list[str], found_at: Instant, transaction: Transaction) -> None:
    # This write may itself have waited out an outage, or the clock may have gone back since the read.
    now = transaction.context.now
    judged_at = min(found_at, now)
    outage_ended_at = min(open_attempts.outage_ended_at(transaction.connection), now)
    transaction.open_attempts.load(occurrence_ids)
    endings = []
    for attempt in filter(None, map(transaction.open_attempts.get, occurrence_ids)):
        is_overdue = attempt.deadline_at is not None and attempt.deadline_at <= judged_at
        if not (is_overdue and transaction.holds(attempt.project_id)):
            continue
        if reply := pass_deadline(attempt, outage_ended_at, judged_at):
            endings.append((attempt, reply))
    close_attempts(transaction, endings)
