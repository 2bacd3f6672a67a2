"""Finish a cancel, replace, delete or clock repair that one transaction could not hold, a slice at a time.

The request spends a few seconds on this before it answers. Each slice records how far it got, so any worker
can take over.
"""

from collections.abc import Collection

from msgspec.structs import astuple

from duebell.rules.clock.waits import pull_back_occurrences
from duebell.rules.occurrences.occurrence import WAITING
from duebell.rules.schedules.follow_up import follow_up
from duebell.rules.schedules.sweeps import Sweep, follow_schedule
from duebell.store.queries import agendas
from duebell.store.queries.erasure import erase_history_slice
from duebell.store.rows.records import SCHEDULES, SWEEPS
from duebell.store.transaction import Transaction

SLICE = 250


def sweep_slice(schedule_ids: Collection[str], transaction: Transaction) -> list[str]:
    """Gives the schedules that have more to sweep."""
    connection = transaction.connection
    sweeps = [each for each in SWEEPS.by_ids(connection, schedule_ids) if transaction.holds(each.project_id)]
    live = {each.id for each in SCHEDULES.by_ids(connection, [sweep.schedule_id for sweep in sweeps])}
    if deleted := [sweep for sweep in sweeps if sweep.schedule_id not in live]:
        done = deleted if erase_history_slice(connection, [sweep.schedule_id for sweep in deleted]) else []
    else:
        done = [sweep for sweep in sweeps[:1] if _follow_slice(sweep, transaction)]
    SWEEPS.delete(connection, done)
    return [] if done == sweeps else [sweep.schedule_id for sweep in sweeps]


def _follow_slice(sweep: Sweep, transaction: Transaction) -> bool:
    """Says whether it has reached the end."""
    found = agendas.next_to_sweep(transaction.connection, sweep, SLICE)
    transaction.load_occurrences((sweep.schedule_id, id) for _, id in found)
    if agenda := transaction.agendas.get(sweep.schedule_id):
        now, step = transaction.context.now, transaction.moment.clock.step_back
        follow_schedule(agenda, now)
        if step and now < step.to + step.size and not transaction.moment.test_clock:
            pull_back_occurrences(agenda, step.size, now)
        follow_up(agenda, now)
    if len(found) == SLICE:
        moved = Sweep(sweep.schedule_id, sweep.project_id, sweep.state, *found[-1])
    elif sweep.state != WAITING[-1]:
        moved = Sweep(sweep.schedule_id, sweep.project_id, WAITING[-1])
    else:
        return True
    SWEEPS.save(transaction.connection, astuple(sweep), moved)
    return False
