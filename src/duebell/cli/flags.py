"""Flags that several commands share, and how their text is read."""

import inspect
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import printable
from duebell.definition.text import is_name
from duebell.files.format.durations import parse_duration

if TYPE_CHECKING:
    from datetime import datetime

    from duebell.client import Client

DEFAULT_LIMIT = 50


def duration(text: str) -> int:
    try:
        return parse_duration(str(text))
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def duration_flag(name: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, parser=duration, metavar="DURATION", help=help)
    return option


def adding(**annotations: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives optional flags to a command that ends in `**typed`, which gets their values."""

    def add(command: Callable[..., None]) -> Callable[..., None]:
        *own, _ = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in annotations.items()
        ]
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        return command

    return add


def _endpoint_ref(typed: str) -> str:
    if not is_name(typed.strip()):
        fail(f"No endpoint is named {typed}. `duebell endpoints list` shows them.", code=ExitCode.NOT_FOUND)
    return typed.strip()


def stripped(typed: str) -> str:
    return typed.strip()


EndpointRef = Annotated[
    str, typer.Argument(metavar="ENDPOINT", help="Its name or id.", callback=_endpoint_ref)
]
ScheduleRef = Annotated[str, typer.Argument(metavar="SCHEDULE", help="Its key or id.", callback=stripped)]
Version = Annotated[
    int | None, typer.Option(metavar="N", help="Change nothing if this or a higher one was seen for the key.")
]
Limit = Annotated[int, typer.Option(min=1, metavar="N", help="Show at most this many.")]
All = Annotated[bool, typer.Option("--all", help="Show every one, whatever --limit says.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only count what matches.")]
LabelFilter = Annotated[
    list[str] | None, typer.Option("--label", metavar="NAME=VALUE", help="Only with this label. Repeatable.")
]
EndpointFilter = Annotated[
    str | None, typer.Option("--endpoint", metavar="ENDPOINT", help="Only for this endpoint, by name or id.")
]
ScheduleFilter = Annotated[
    str | None, typer.Option("--schedule", metavar="SCHEDULE", help="Only for this schedule, by key or id.")
]
KeyPrefix = Annotated[str | None, typer.Option(metavar="TEXT", help="Only keys that begin with this.")]
TimeZone = Annotated[str | None, typer.Option(metavar="ZONE", help="UTC, or a name such as Europe/London.")]
Description = Annotated[str | None, typer.Option(metavar="TEXT", help="A note for people.")]


def pairs(typed: list[str] | None, separator: str, flag: str) -> dict[str, str] | None:
    """No message repeats a value, which may be a secret."""
    found: dict[str, str] = {}
    for text in typed or ():
        name, has_separator, value = (part.strip() for part in text.partition(separator))
        if not (name and has_separator):
            raise typer.BadParameter(f"write it as NAME{separator}VALUE.", param_hint=flag)
        if name in found:
            raise typer.BadParameter(f"{name} is given twice. Keep one.", param_hint=flag)
        found[name] = value
    return found or None


def labels(typed: list[str] | None) -> dict[str, str] | None:
    return pairs(typed, "=", "--label")


def listed(typed: list[str] | None) -> list[str]:
    """A repeatable flag's values, which may also have commas or spaces between them."""
    return [each for text in typed or () for each in text.replace(",", " ").split()]


def refuse_blank(**filters: str | None) -> None:
    """An unset shell variable must not turn a narrow change into a wide one."""
    for name, value in filters.items():
        if value is not None and not value.strip():
            raise typer.BadParameter("it is empty. Give a value.", param_hint=f"--{name.replace('_', '-')}")


def moment(
    client: "Client", text: str, flag: str, *, ago: bool, zone: str | None = None, date_at: str | None = None
) -> "datetime":
    """An instant, or a duration before or after the server's present.

    With `zone` it may be a local time, and with `date_at` too a date, which means that time of day.
    """
    from duebell.cli.terminal.wording import tzdata
    from duebell.timing import instants
    from duebell.timing.errors import TimingError

    # Commands print a time after its weekday, and people paste it back.
    text = re.sub(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)\s+", "", text.strip())
    if date_at and re.fullmatch(r"\d{4}[-/.]\d\d?[-/.]\d\d?", text):
        text += f" {date_at}"
    try:
        if re.fullmatch(r"[0-9. ]+[a-z][a-z0-9. ]*", text, re.IGNORECASE):
            span = parse_duration(text) * (-instants.SECOND if ago else instants.SECOND)
            at = instants.from_datetime(client.clock.read().now) + span
        elif zone and (written := instants.parse_date_time(text, flag))[1] is None:
            at = tzdata().resolve(zone, instants.require_in_range(written[0], flag))
        else:
            at = instants.parse_instant(text, flag)
        return instants.to_datetime(instants.require_in_range(at, flag))
    except (TimingError, ValueError) as error:
        raise typer.BadParameter(str(error), param_hint=flag) from None


def endpoint_id(client: "Client", ref: str) -> str:
    refuse_blank(endpoint=ref)
    ref = ref.strip()
    if ref.startswith("ep_"):
        return ref
    endpoint = next(client.endpoints.list(name=ref), None)
    if endpoint is None:
        fail(f"No endpoint is named {ref}. `duebell endpoints list` shows them.", code=ExitCode.NOT_FOUND)
    return endpoint.id


def optional_endpoint_id(client: "Client", ref: str | None) -> str | None:
    return None if ref is None else endpoint_id(client, ref)


def confirm(question: str, yes: bool) -> None:
    """Returns only if the answer is yes."""
    if yes:
        return
    if not sys.stdin.isatty():
        fail(f"{question} There is no terminal to ask on, so add --yes.", code=ExitCode.USAGE)
    if not typer.confirm(printable(question), err=True):
        fail("Nothing was changed.")
