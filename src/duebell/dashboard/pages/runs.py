"""One run, and replaying or dismissing it."""

from duebell.dashboard.visits import Redirect, View, Visit
from duebell.definition.text import is_name
from duebell.service.history import history
from duebell.service.history.history import ReplayInput
from duebell.service.history.runs import read_runs
from duebell.service.requests.caller import not_found
from duebell.service.requests.validation import parse


async def detail(visit: Visit) -> View:
    found = await read_runs(visit.caller, [visit.ref] if is_name(visit.ref) else [])
    if not found:
        raise not_found("occurrence")
    return View("occurrence.html", {"run": found[0]})


async def control(visit: Visit) -> Redirect:
    action = visit.form.get("action")
    if action == "dismiss":
        answer = await history.dismiss(visit.caller, visit.ref)
        return Redirect(f"occurrences/{answer['occurrence']['id']}", "dismiss")
    # The page may be older than someone else's replay, so only a confirmed repeat may run a time twice.
    request = parse(ReplayInput, {"ifOwed": action != "repeat"})
    answer = await history.replay(visit.caller, visit.ref, request)
    return Redirect(f"occurrences/{answer['occurrence']['id']}", "replay")
