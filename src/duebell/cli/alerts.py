"""`duebell alerts`."""

from typing import TYPE_CHECKING, Annotated

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.secret_flags import SOURCES, read_secret
from duebell.cli.terminal import listings
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import Json, print_fields, print_json, print_result, progress, say
from duebell.cli.terminal.wording import time_text

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.answers import AlertSettings
    from duebell.client.destinations import Destination, Format

alerts_app = typer.Typer(help="Choose who hears of failures.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The destination's name.", callback=flags.stripped)]


@alerts_app.command("list")
@connected
def list_destinations(client: "Client", as_json: Json = False) -> None:
    """List where alerts go."""
    listings.show(
        client.destinations.list(),
        "name, format, to, labels, last delivery",
        lambda each: (each.name, each.format, _target(each), ", ".join(each.label), _last_delivery(each)),
        as_json,
    )


@alerts_app.command()
@connected
def show(
    client: "Client",
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="One destination's name.")] = None,
    as_json: Json = False,
) -> None:
    """Show where alerts go, or one destination."""
    if name is None:
        return _report(client, client.alerts.read(), as_json)
    destination = client.destinations.read(name.strip())
    if as_json:
        return print_json(destination)
    return print_fields(
        {
            "Name": destination.name,
            "Format": destination.format,
            "To": _target(destination),
            "Labels": ", ".join(destination.label),
            "Last delivery": _last_delivery(destination),
        }
    )


@alerts_app.command()
@connected
def put(
    client: "Client",
    name: Name,
    endpoint: Annotated[
        str | None, typer.Option("--endpoint", metavar="ENDPOINT", help="Send signed JSON to this endpoint.")
    ] = None,
    slack: Annotated[str | None, typer.Option(metavar="URL", help=f"Post to this webhook. {SOURCES}")] = None,
    email: Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="Send mail. Repeatable.")] = None,
    label: flags.LabelFilter = None,
    as_json: Json = False,
) -> None:
    """Create or replace a destination."""
    from duebell.client import DuebellError

    targets: dict[Format, object] = {"json": endpoint, "slack": slack, "email": email or None}
    formats = [format for format, target in targets.items() if target is not None]
    if len(formats) != 1:
        fail("Say where alerts go with exactly one of --endpoint, --slack and --email.", code=ExitCode.USAGE)
    try:
        destination = client.destinations.put(
            name,
            format=formats[0],
            endpoint=flags.optional_endpoint_id(client, endpoint),
            url=None if slack is None else read_secret(slack, "--slack"),
            to=email or None,
            labels=flags.labels(label),
        )
    except DuebellError as error:
        for fault in error.errors:
            if flag := {"url": "--slack", "to": "--email"}.get(fault.pointer.partition("/")[2]):
                raise typer.BadParameter(fault.detail, param_hint=flag) from None
        raise
    print_result(destination, _sentence(destination), as_json)


@alerts_app.command()
@connected
def test(client: "Client", name: Name = "default", as_json: Json = False) -> None:
    """Send a test alert now, and say whether it arrived."""
    before = client.destinations.read(name).last_delivery
    with progress("Sending"):
        destination = client.destinations.test(name)
    if as_json:
        print_json(destination)
    last = destination.last_delivery
    if last is None or last == before:
        fail(f"The test has not been answered yet. `duebell alerts show {name}` will say how it went.")
    if last.outcome != "succeeded":
        fail(f"The test to {_target(destination)} did not succeed: {last.detail or last.outcome}")
    if not as_json:
        say(f"The test reached {_target(destination)}.")


@alerts_app.command()
@connected
def delete(client: "Client", name: Name, yes: flags.Yes = False, as_json: Json = False) -> None:
    """Delete a destination."""
    flags.confirm(f"Stop sending alerts to {_target(client.destinations.read(name))}?", yes)
    print_result(client.destinations.delete(name), f"Deleted {name}.", as_json)


@alerts_app.command("set")
@connected
def set_default(client: "Client", ref: flags.EndpointRef, as_json: Json = False) -> None:
    """Send alerts to an endpoint, as the destination named default."""
    _report(client, client.alerts.configure(ref), as_json, with_others=False)


@alerts_app.command()
@connected
def off(client: "Client", as_json: Json = False) -> None:
    """Delete the destination named default."""
    _report(client, client.alerts.configure(None), as_json)


def _report(client: "Client", settings: "AlertSettings", as_json: bool, with_others: bool = True) -> None:
    from duebell.client import DuebellError

    if as_json:
        return print_json(settings)
    lines = [f"Alerts go to {settings.endpoint}."] if settings.endpoint else []
    try:
        listed = client.destinations.list() if with_others else []
    except DuebellError as error:
        if error.code != "forbidden":
            raise
        return say("The alerts named default are off.")  # all that a key which cannot read may know
    lines += [_sentence(each) for each in listed if (each.name, each.format) != ("default", "json")]
    for line in lines or ["Alerts are off."]:
        say(line)
    return None


def _sentence(destination: "Destination") -> str:
    only = f", for schedules with {', '.join(destination.label)}" if destination.label else ""
    return f"Alerts named {destination.name} go to {_target(destination)}{only}."


def _target(destination: "Destination") -> str:
    return destination.endpoint or destination.url or ", ".join(destination.to)


def _last_delivery(destination: "Destination") -> str | None:
    if (last := destination.last_delivery) is None:
        return None
    return f"{time_text(last.at)}, {last.outcome}" + (f": {last.detail}" if last.detail else "")
