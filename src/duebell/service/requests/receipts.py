"""The answer that is kept for a repeated request.

It holds none of a schedule's own text, so that deleting the schedule leaves none behind. A repeat takes that
text from the schedule, and undoes the edits made since.
"""

import base64
import zlib
from typing import Any

from duebell.rules.events import EventType
from duebell.rules.schedules.history import definition_of
from duebell.rules.schedules.schedule import Schedule
from duebell.service.requests.json_values import decode_json, encode_json
from duebell.store.listings.events import event_page
from duebell.store.transaction import Transaction

Json = dict[str, Any]

_TEXT_FIELDS = ("description", "labels", "data")
_MOST_EDITS_UNDONE = 100


def kept_answer(answer: Any) -> str:
    kept = _without_text(answer)
    if "results" in kept:
        kept["results"] = list(map(_without_text, kept["results"]))
    return base64.b64encode(zlib.compress(encode_json(kept), 1)).decode()


def repeated_answer(transaction: Transaction, project_id: str, text: str) -> Json:
    answer: Json = decode_json(zlib.decompress(base64.b64decode(text)))
    views = [view for each in (answer, *answer.get("results", ())) if (view := each.get("schedule"))]
    transaction.load_refs(project_id, [view["id"] for view in views])
    for view in views:
        agenda = transaction.find(project_id, view["id"])
        own = _text_at(transaction, agenda.schedule, view["revision"]) if agenda else {}
        view |= {"description": None, "labels": {}, "data": None} | own
        if "definition" in view:
            fields = (view["definition"] | own).items()
            view["definition"] = {
                name: each for name, each in fields if name in own or name not in _TEXT_FIELDS
            }
    return answer


def _without_text(answer: Json) -> Json:
    kept = dict(answer)
    if view := answer.get("schedule"):
        kept["schedule"] = _without_text_fields(view)
        if "definition" in view:
            kept["schedule"]["definition"] = _without_text_fields(view["definition"])
    if (occurrence := answer.get("occurrence")) and occurrence["openAttempt"]:
        kept["occurrence"] = occurrence | {"openAttempt": occurrence["openAttempt"] | {"message": None}}
    return kept


def _without_text_fields(fields: Json) -> Json:
    """Their places are kept, so that a repeat has the same bytes."""
    return fields | {name: None for name in _TEXT_FIELDS if name in fields}


def _text_at(transaction: Transaction, schedule: Schedule, revision: int) -> Json:
    own = {name: value for name, value in definition_of(schedule).items() if name in _TEXT_FIELDS}
    if schedule.revision == revision:
        return own
    types: list[EventType] = ["schedule.replaced"]
    for event in event_page(
        transaction.connection, schedule.project_id, types, schedule.id, None, _MOST_EDITS_UNDONE
    ):
        edit = decode_json(event.data)
        for change in edit["changes"] if "changes" in edit and edit["revision"] > revision else ():
            _undo(own, change["pointer"], change["before"])
    return own if own.get("labels") else {name: value for name, value in own.items() if name != "labels"}


def _undo(own: Json, pointer: str, before: Any) -> None:
    name, _, label = pointer[1:].partition("/")
    if name == "labels":
        own, name = own.setdefault("labels", {}), label.replace("~1", "/").replace("~0", "~")
    elif name not in _TEXT_FIELDS:
        return
    if before is None:
        own.pop(name, None)
    else:
        own[name] = before
