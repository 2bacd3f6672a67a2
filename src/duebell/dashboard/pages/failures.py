"""Runs that failed, are retrying, are waiting or were skipped, and replaying them together."""

from urllib.parse import urlencode

from duebell.dashboard.pages.endpoints import endpoint_choices, endpoint_names
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.occurrences.holds import OVERDUE_AFTER
from duebell.rules.occurrences.occurrence import FAILED
from duebell.rules.refusals import invalid
from duebell.service.history.bulk import BulkOccurrencesInput, replay_occurrences
from duebell.service.history.history import OccurrenceQuery, list_occurrences
from duebell.service.history.runs import read_runs
from duebell.service.requests.validation import parse
from duebell.timing.instants import DAY, HOUR, format_instant

GROUPS = {
    "failed": FAILED,
    "retrying": ("retry_wait",),
    "waiting": ("due",),
    "skipped": ("skipped_stale", "skipped_overlap"),
}
PERIODS = {"hour": HOUR, "day": DAY, "week": 7 * DAY}

_FILTERS = ("show", "schedule", "endpoint", "within")


async def listing(visit: Visit) -> View:
    query = parse(OccurrenceQuery, _wanted(visit) | visit.query("cursor"))
    page = await list_occurrences(visit.caller, query)
    filters = visit.query(*_FILTERS)
    unnoticed = await _unnoticed(visit) if filters.get("show") == "waiting" and not query.cursor else []
    context = {
        "runs": await read_runs(visit.caller, unnoticed + [each["id"] for each in page["items"]]),
        "cursor": page["nextCursor"],
        "filters": filters,
        "groups": GROUPS,
        "endpoints": await endpoint_choices(visit, filters.get("endpoint")),
    }
    return View("failures.html", context)


async def before_replaying_all(visit: Visit) -> View:
    """The confirmation carries the counted period, so that it does not slide meanwhile."""
    wanted = _wanted(visit) | {"to": format_instant(visit.clock.now)}
    counted = await replay_occurrences(visit.caller, parse(BulkOccurrencesInput, wanted | {"dryRun": True}))
    names = await endpoint_names(visit, list(visit.query("endpoint").values()))
    context = {"count": counted["count"], "wanted": wanted, "endpoint_names": names, "back": _back(visit)}
    return View("replay_all.html", context)


async def replay_all(visit: Visit) -> Redirect:
    period = {name: visit.form[name] for name in ("from", "to") if name in visit.form}
    if "to" not in period:
        raise invalid("", "Nothing was confirmed. Open Failures again from the menu.")
    replayed = await replay_occurrences(visit.caller, parse(BulkOccurrencesInput, _wanted(visit) | period))
    return Redirect(_back(visit), "replay-all", replayed["count"])


def _back(visit: Visit) -> str:
    return "failures?" + urlencode(visit.query(*_FILTERS))


async def _unnoticed(visit: Visit) -> list[str]:
    """Overdue runs that are still `planned`, because it takes a worker to make them `due`."""
    overdue = format_instant(max(0, visit.clock.now - OVERDUE_AFTER))
    query = parse(OccurrenceQuery, _wanted(visit) | {"state": "planned", "to": overdue})
    page = await list_occurrences(visit.caller, query)
    return [each["id"] for each in page["items"] if each["dueAt"] <= overdue]


def _wanted(visit: Visit) -> dict[str, object]:
    filters = visit.query(*_FILTERS)
    group, within = filters.get("show", "failed"), filters.get("within")
    if group not in GROUPS or (within and within not in PERIODS):
        raise invalid("", "There is no such filter. Open Failures again from the menu.")
    wanted: dict[str, object] = {"state": list(GROUPS[group]), **visit.query("schedule", "endpoint")}
    return wanted | ({"from": format_instant(max(0, visit.clock.now - PERIODS[within]))} if within else {})
