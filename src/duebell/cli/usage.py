"""`duebell usage`."""

from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli.connection import connected
from duebell.cli.terminal import listings
from duebell.cli.terminal.output import Json, print_fields, print_json, print_table, say

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.usage import ProjectUsage


@connected
def usage(
    client: "Client",
    every_project: Annotated[
        bool, typer.Option("--all", help="Every project's, with the admin key.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show what a project holds against its limits, and its calls by day."""
    if every_project:
        headings = "project, schedules, endpoints, open calls, overdue, calls, failed"
        return listings.show(list(client.usage.list()), headings, _row, as_json)
    found = client.usage.read()
    if as_json:
        return print_json(found)
    print_fields(_fields(found) | {"Most per second": found.project.limits.max_calls_per_second})
    say()
    rows = [(day.date, f"{day.calls:,}", f"{day.failed_calls:,}") for day in found.days if day.calls]
    return print_table(("day", "calls", "failed"), rows, if_empty="No calls have been made.")


def _fields(found: "ProjectUsage") -> dict[str, object]:
    project, limits = found.project, found.project.limits
    return {
        "Project": project.name + (" (suspended)" if project.suspended else ""),
        "Schedules": _against(found.schedules, limits.max_schedules),
        "Endpoints": _against(found.endpoints, limits.max_endpoints),
        "Open calls": _against(found.open_calls, limits.max_concurrency),
        "Overdue": f"{found.overdue:,}",
    }


def _row(found: "ProjectUsage") -> tuple[object, ...]:
    calls, failed = sum(day.calls for day in found.days), sum(day.failed_calls for day in found.days)
    return *_fields(found).values(), f"{calls:,}", f"{failed:,}"


def _against(count: int, limit: int | None) -> str:
    return f"{count:,}" if limit is None else f"{count:,} of {limit:,}"
