"""`duebell endpoints` and `duebell alerts`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.terminal import listings
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import Json, print_fields, print_json, print_result, say
from duebell.cli.terminal.wording import pairs_text, time_text

if TYPE_CHECKING:
    from duebell.client import Client, Endpoint
    from duebell.client.answers import AlertSettings, SecretAnswer

endpoints_app = typer.Typer(help="Manage where calls go.", no_args_is_help=True)
alerts_app = typer.Typer(help="Choose the endpoint that hears of failures.", no_args_is_help=True)

Ref = Annotated[str, typer.Argument(metavar="ENDPOINT", help="Its name or id.")]
Name = Annotated[str | None, typer.Option(help="Your name for it, unique in the project.")]
Headers = Annotated[
    list[str] | None, typer.Option("--header", metavar="NAME:VALUE", help="Sent with each call. Repeatable.")
]
SecretHeaders = Annotated[
    list[str] | None,
    typer.Option("--secret-header", metavar="NAME:VALUE", help="Likewise, but never read back."),
]
Concurrency = Annotated[int | None, typer.Option(metavar="N", help="The most calls open at once.")]
Rate = Annotated[int | None, typer.Option(metavar="N", help="The most calls started in a second.")]
Breaker = Annotated[
    bool | None, typer.Option("--circuit-breaker/--no-circuit-breaker", help="Hold calls while it is down.")
]


@endpoints_app.command("list")
@connected
def list_endpoints(
    client: "Client",
    limit: flags.Limit = flags.DEFAULT_LIMIT,
    every_one: flags.All = False,
    as_json: Json = False,
) -> None:
    """List endpoints."""
    found = listings.fetch(lambda count: client.endpoints.list(limit=count), None if every_one else limit)
    listings.show(
        found,
        "id, name, status, open calls, url",
        lambda each: (each.id, each.name, each.status, f"{each.open_calls}/{each.max_concurrency}", each.url),
        as_json,
    )


@endpoints_app.command()
@connected
def show(client: "Client", ref: Ref, as_json: Json = False) -> None:
    """Show an endpoint's settings and health."""
    endpoint = client.endpoints.read(flags.endpoint_id(client, ref))
    if as_json:
        return print_json(endpoint)
    circuit = endpoint.circuit
    return print_fields(
        {
            "Name": endpoint.name,
            "Id": endpoint.id,
            "Description": endpoint.description,
            "URL": endpoint.url,
            "Status": endpoint.status,
            "Headers": pairs_text(endpoint.headers, ": "),
            "Secret headers": ", ".join(endpoint.secret_headers),
            "Open calls": f"{endpoint.open_calls} of at most {endpoint.max_concurrency}",
            "Most per second": endpoint.max_per_second,
            "Circuit": circuit.state if endpoint.circuit_breaker else "off",
            "Failures in a row": circuit.consecutive_failures,
            "Down since": time_text(circuit.down_since),
            "Next probe": time_text(circuit.next_probe_at),
        }
    )


@endpoints_app.command()
@connected
def create(
    client: "Client",
    target: Annotated[str, typer.Argument(metavar="URL", help="The URL to call.")],
    name: Name = None,
    description: flags.Description = None,
    header: Headers = None,
    secret_header: SecretHeaders = None,
    max_concurrency: Concurrency = None,
    max_per_second: Rate = None,
    circuit_breaker: Breaker = None,
    as_json: Json = False,
) -> None:
    """Create an endpoint, and show its signing secret."""
    settings = _settings(
        name, description, header, secret_header, max_concurrency, max_per_second, circuit_breaker
    )
    _show_secret("Created", client.endpoints.create(target, **settings), as_json)


@endpoints_app.command()
@connected
def update(
    client: "Client",
    ref: Ref,
    to: Annotated[str | None, typer.Option(metavar="URL", help="The URL to call.")] = None,
    name: Name = None,
    description: flags.Description = None,
    header: Headers = None,
    secret_header: SecretHeaders = None,
    max_concurrency: Concurrency = None,
    max_per_second: Rate = None,
    circuit_breaker: Breaker = None,
    reset: Annotated[
        list[str] | None, typer.Option(metavar="SETTING", help="Restore a default, such as max-per-second.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Change some settings. Headers are replaced as a whole."""
    settings = _settings(
        name, description, header, secret_header, max_concurrency, max_per_second, circuit_breaker
    )
    for setting in reset or ():
        settings.setdefault(_setting_named(setting), None)
    if to is None and not settings:
        fail(
            "Give a setting to change. The URL to call is --to; --url names the server.", code=ExitCode.USAGE
        )
    _report("Updated", client.endpoints.update(flags.endpoint_id(client, ref), url=to, **settings), as_json)


@endpoints_app.command()
@connected
def pause(client: "Client", ref: Ref, as_json: Json = False) -> None:
    """Hold an endpoint's calls, without spending attempts."""
    _report("Paused", client.endpoints.pause(flags.endpoint_id(client, ref)), as_json)


@endpoints_app.command()
@connected
def resume(client: "Client", ref: Ref, as_json: Json = False) -> None:
    """Let an endpoint's calls go again."""
    _report("Resumed", client.endpoints.resume(flags.endpoint_id(client, ref)), as_json)


@endpoints_app.command()
@connected
def rotate_secret(client: "Client", ref: Ref, as_json: Json = False) -> None:
    """Make a new signing secret. The old one lasts 24 hours."""
    _show_secret(
        "Rotated the secret of", client.endpoints.rotate_secret(flags.endpoint_id(client, ref)), as_json
    )


@endpoints_app.command()
@connected
def delete(client: "Client", ref: Ref, yes: flags.Yes = False, as_json: Json = False) -> None:
    """Delete an endpoint that nothing uses."""
    id = flags.endpoint_id(client, ref)
    flags.confirm(f"Delete {ref}, with its secrets?", yes)
    _report("Deleted", client.endpoints.delete(id), as_json)


@alerts_app.command("show")
@connected
def show_alerts(client: "Client", as_json: Json = False) -> None:
    """Show where alerts go."""
    _report_alerts(client.alerts.read(), as_json)


@alerts_app.command("set")
@connected
def set_alerts(client: "Client", ref: Ref, as_json: Json = False) -> None:
    """Send alerts to an endpoint."""
    _report_alerts(client.alerts.configure(flags.endpoint_id(client, ref)), as_json)


@alerts_app.command("off")
@connected
def turn_alerts_off(client: "Client", as_json: Json = False) -> None:
    """Send no alerts."""
    _report_alerts(client.alerts.configure(None), as_json)


def _settings(
    name: str | None,
    description: str | None,
    headers: list[str] | None,
    secret_headers: list[str] | None,
    max_concurrency: int | None,
    max_per_second: int | None,
    circuit_breaker: bool | None,
) -> dict[str, Any]:
    given = {
        "name": name,
        "description": description,
        "headers": flags.pairs(headers, ":", "--header"),
        "secret_headers": flags.pairs(secret_headers, ":", "--secret-header"),
        "max_concurrency": max_concurrency,
        "max_per_second": max_per_second,
        "circuit_breaker": circuit_breaker,
    }
    return {setting: value for setting, value in given.items() if value is not None}


def _setting_named(typed: str) -> str:
    from duebell.client.inputs import EndpointSettings

    known = {setting.replace("_", "-"): setting for setting in EndpointSettings.__annotations__}
    name = typed.strip().lower()
    if name not in known:
        raise typer.BadParameter(f"choose from {', '.join(known)}.", param_hint="--reset")
    return known[name]


def _report(done: str, endpoint: "Endpoint", as_json: bool) -> None:
    print_result(endpoint, f"{done} {endpoint.name or endpoint.id}.", as_json)


def _show_secret(done: str, answer: "SecretAnswer", as_json: bool) -> None:
    if as_json:
        print_json(answer)
    else:
        _report(done, answer.endpoint, as_json)
        say(f"Signing secret, shown only now: {answer.secret}")


def _report_alerts(settings: "AlertSettings", as_json: bool) -> None:
    print_result(
        settings, f"Alerts go to {settings.endpoint}." if settings.endpoint else "Alerts are off.", as_json
    )
