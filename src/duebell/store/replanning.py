"""Replan a changed calendar's schedules, a slice at a time. The request does this, and any worker finishes.

It is not what keeps a run off a stale plan: every claim checks the calendar for itself.
"""

from duebell.rules.schedules.planning import follow_changed_calendar
from duebell.store.queries.replanning import stale_users
from duebell.store.transaction import Transaction


def replan_slice(id: str, transaction: Transaction) -> bool:
    """Says whether there may be more."""
    calendar = transaction.calendars.get(id)
    if calendar is None or not calendar.is_replanning or transaction.overtaken:
        return False
    ids = stale_users(transaction.connection, calendar)
    transaction.load_agendas(ids)
    for agenda in transaction.agendas.values():
        follow_changed_calendar(agenda, transaction.context)
    calendar.is_replanning = bool(ids)
    return calendar.is_replanning
