"""Runs that are owed, retrying or overdue, and replaying or dismissing what is owed."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple
from urllib.parse import urlencode

from duebell.dashboard.pages.endpoints import endpoint_choices, endpoint_names
from duebell.dashboard.visits import Redirect, View, Visit
from duebell.rules.occurrences.occurrence import FAILED
from duebell.rules.refusals import Refusal, invalid
from duebell.service.history import bulk
from duebell.service.history.bulk import BulkOccurrencesAnswer, BulkOccurrencesInput
from duebell.service.history.counts import read_counts
from duebell.service.history.history import OccurrenceQuery, list_occurrences
from duebell.service.history.overview import RecentQuery
from duebell.service.history.runs import read_runs
from duebell.service.requests.caller import Caller
from duebell.service.requests.validation import parse
from duebell.service.schedules import schedules
from duebell.timing.instants import DAY, HOUR, format_instant


class Tab(NamedTuple):
    figure: str  # its name among the counts
    query: dict[str, object]


TABS = {
    "owed": Tab("owed", {"owed": True}),
    "failed": Tab("owedFailed", {"owed": True, "state": list(FAILED)}),
    "skipped": Tab("owedSkipped", {"owed": True, "state": ["skipped_stale", "skipped_overlap"]}),
    "retrying": Tab("retrying", {"state": ["retry_wait"]}),
    "overdue": Tab("overdue", {"overdue": True}),
}
PERIODS = {"hour": HOUR, "day": DAY, "week": 7 * DAY}

_FILTERS = ("show", "schedule", "label", "endpoint", "within", "status")
# What a confirmation carries, so that its scope does not slide meanwhile.
_CONFIRMED = ("schedule", "keyPrefix", "label", "endpoint", "scheduleStatus", "settledSince", "asOf")


async def listing(visit: Visit) -> View:
    caller, filters, scope = visit.caller, visit.query(*_FILTERS), await _scope(visit)
    wanted = _as_request(scope)
    query = parse(OccurrenceQuery, wanted | _tab(visit).query | visit.query("cursor"))
    page = await list_occurrences(caller, query)
    context = {
        "runs": await read_runs(caller, [each["id"] for each in page["items"]]),
        "cursor": page["nextCursor"],
        "filters": filters,
        "tabs": TABS,
        "counts": await read_counts(caller, parse(RecentQuery, wanted)),
        "endpoints": await endpoint_choices(visit, filters.get("endpoint")),
    }
    return View("failures.html", context)


class BulkAction(NamedTuple):
    """Counts and asks first, and then acts on no more than it counted."""

    verb: str
    act: Callable[[Caller, BulkOccurrencesInput], Awaitable[BulkOccurrencesAnswer]]

    async def ask(self, visit: Visit) -> View:
        scope = await _scope(visit)
        counted = await self.act(visit.caller, _bulk_request(visit, scope, dry_run=True))
        context = {
            "verb": self.verb,
            "counted": counted,
            "scope": scope | {"asOf": counted["asOf"]},
            "endpoint_names": await endpoint_names(visit, list(visit.query("endpoint").values())),
            "back": _back(visit),
        }
        return View("act_on_all.html", context)

    async def confirm(self, visit: Visit) -> Redirect:
        visit.caller.require("schedules:write")
        scope = {name: visit.form[name] for name in _CONFIRMED if name in visit.form}
        if "asOf" not in scope:
            raise invalid("", "Nothing was confirmed. Open Failures again from the menu.")
        done = await self.act(visit.caller, _bulk_request(visit, scope, dry_run=False))
        return Redirect(_back(visit), f"{self.verb}-all", done["count"])


REPLAY_ALL = BulkAction("replay", bulk.replay_occurrences)
DISMISS_ALL = BulkAction("dismiss", bulk.dismiss_occurrences)


def _back(visit: Visit) -> str:
    return "failures?" + urlencode(visit.query(*_FILTERS))


def _tab(visit: Visit) -> Tab:
    return TABS[_chosen(visit, "show", *TABS) or "owed"]


def _chosen(visit: Visit, name: str, *choices: str) -> str | None:
    choice = visit.query(name).get(name)
    if choice not in (None, *choices):
        raise invalid("", "There is no such filter. Open Failures again from the menu.")
    return choice


async def _scope(visit: Visit) -> dict[str, str]:
    """The filters under the API's names. Text that is no schedule's key or id is the start of a key."""
    scope = visit.query("label", "endpoint")
    if sought := visit.query("schedule").get("schedule"):
        scope["schedule" if "," in sought or await _is_schedule(visit.caller, sought) else "keyPrefix"] = (
            sought
        )
    if within := _chosen(visit, "within", *PERIODS):
        scope["settledSince"] = format_instant(max(0, visit.clock.now - PERIODS[within]))
    if status := _chosen(visit, "status", "running", "paused"):
        scope["scheduleStatus"] = "active,completed" if status == "running" else status
    return scope


async def _is_schedule(caller: Caller, ref: str) -> bool:
    try:
        await schedules.read(caller, ref)
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        return False
    return True


def _as_request(scope: dict[str, str]) -> dict[str, object]:
    return {name: [text] if name == "label" else text for name, text in scope.items()}


def _bulk_request(visit: Visit, scope: dict[str, str], dry_run: bool) -> BulkOccurrencesInput:
    if "owed" not in (query := _tab(visit).query):
        raise invalid("", "Only runs that are owed can be replayed or dismissed.")
    return parse(BulkOccurrencesInput, _as_request(scope) | query | {"dryRun": dry_run})
