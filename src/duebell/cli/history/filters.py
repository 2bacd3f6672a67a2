"""The flags that choose occurrences, and the same choice in words."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.history.lookups import schedule_id
from duebell.cli.terminal.wording import pairs_text, time_text

if TYPE_CHECKING:
    from duebell.client import Client


def _time(what: str) -> Any:
    return Annotated[str | None, typer.Option(metavar="TIME", help=f"{what} this instant, or this long ago.")]


_OF_SCHEDULES = {
    "schedule": flags.ScheduleFilter,
    "endpoint": flags.EndpointFilter,
    "label": flags.LabelFilter,
    "key_prefix": flags.KeyPrefix,
    "schedule_status": Annotated[
        list[str] | None, typer.Option(metavar="STATUS", help="Only of schedules that are, say, active.")
    ],
}
_TIMES = {"since": "Planned from", "until": "Planned up to", "settled_since": "Settled from"}

with_schedule_filters = flags.adding(**_OF_SCHEDULES)
with_filters = flags.adding(
    **_OF_SCHEDULES,
    state=Annotated[list[str] | None, typer.Option(help="Such as terminal_failed. Repeatable.")],
    **{name: _time(what) for name, what in _TIMES.items()},
)


def typed_filters(client: "Client", typed: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were given, as the SDK's arguments. "6h ago" is fixed here, before any question."""
    flags.refuse_blank(schedule=typed["schedule"], key_prefix=typed["key_prefix"])
    for name in ("state", "schedule_status"):
        for each in typed.get(name) or ():
            flags.refuse_blank(**{name: each.replace(",", "")})
    filters = {
        "schedule": schedule_id(client, typed["schedule"]),
        "endpoint": flags.optional_endpoint_id(client, typed["endpoint"]),
        "labels": flags.labels(typed["label"]),
        "key_prefix": typed["key_prefix"],
        "schedule_status": typed["schedule_status"],
        "state": typed.get("state"),
    }
    for name in _TIMES:
        if typed.get(name) is not None:
            filters[name] = flags.moment(client, typed[name], f"--{name.replace('_', '-')}", ago=True)
    return {name: value for name, value in filters.items() if value}


def scope_text(client: "Client", typed: Mapping[str, Any], filters: Mapping[str, Any]) -> str:
    states = " or ".join(filters.get("state", ()))
    parts = [
        " and ".join(filter(None, ["owed" if filters.get("owed") else "", states])) or "failed or ambiguous",
        typed["schedule"] and f"of {typed['schedule']}",
        typed["endpoint"] and f"to {typed['endpoint']}",
        typed["label"] and f"with {pairs_text(filters['labels'])}",
        typed["key_prefix"] and f"with keys that begin {typed['key_prefix']}",
        typed["schedule_status"] and f"of {' or '.join(typed['schedule_status'])} schedules",
        *(f"{what.lower()} {time_text(filters[name])}" for name, what in _TIMES.items() if name in filters),
        f"in the project {client.keys.me().project.name}",
    ]
    return ", ".join(filter(None, parts))
