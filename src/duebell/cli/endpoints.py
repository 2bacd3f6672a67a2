"""`duebell endpoints` and `duebell alerts`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.terminal import listings
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import Json, print_fields, print_json, print_result, say
from duebell.cli.terminal.wording import pairs_text, time_text, warn
from duebell.definition.text import is_name

if TYPE_CHECKING:
    from duebell.client import Client, Endpoint
    from duebell.client.answers import AlertSettings, SecretAnswer

endpoints_app = typer.Typer(help="Manage where calls go.", no_args_is_help=True)
alerts_app = typer.Typer(help="Choose the endpoint that hears of failures.", no_args_is_help=True)


def _ref(typed: str) -> str:
    if not is_name(typed.strip()):
        fail(f"No endpoint is named {typed}. `duebell endpoints list` shows them.", code=ExitCode.NOT_FOUND)
    return typed.strip()


Ref = Annotated[str, typer.Argument(metavar="ENDPOINT", help="Its name or id.", callback=_ref)]
Name = Annotated[str | None, typer.Option(help="Your name for it, unique in the project.")]
Headers = Annotated[
    list[str] | None, typer.Option("--header", metavar="NAME:VALUE", help="Sent with each call. Repeatable.")
]
SecretHeaders = Annotated[
    list[str] | None,
    typer.Option("--secret-header", metavar="NAME:VALUE", help="Likewise, but never read back."),
]
SecretValues = Annotated[
    list[str] | None,
    typer.Option("--secret-value", metavar="NAME=VALUE", help="Fills ${NAME} in the URL. Never read back."),
]
Secret = Annotated[
    str | None, typer.Option(metavar="whsec_…", help="Your own signing secret, in place of a random one.")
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
        lambda each: (
            each.id,
            each.name,
            each.status,
            f"{each.open_calls}/{each.max_concurrency}",
            _url_text(each),
        ),
        as_json,
    )


@endpoints_app.command()
@connected
def show(client: "Client", ref: Ref, as_json: Json = False) -> None:
    """Show an endpoint's settings and health."""
    endpoint = client.endpoints.read(ref)
    if as_json:
        return print_json(endpoint)
    circuit = endpoint.circuit
    return print_fields(
        {
            "Name": endpoint.name,
            "Id": endpoint.id,
            "Description": endpoint.description,
            "URL": _url_text(endpoint),
            "Status": endpoint.status,
            "Mode": endpoint.mode,
            "Last claim": time_text(endpoint.last_claim_at),
            "Headers": pairs_text(endpoint.headers, ": "),
            "Secret headers": ", ".join(endpoint.secret_headers),
            "Secret values": ", ".join(endpoint.secret_values),
            "Old secrets end": ", ".join(str(time_text(each)) for each in endpoint.old_secrets_end_at),
            "Open calls": f"{endpoint.open_calls} of at most {endpoint.max_concurrency}",
            "Awaiting a report": endpoint.accepted_calls or None,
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
    target: Annotated[str | None, typer.Argument(metavar="[URL]", help="The URL to call.")] = None,
    pull: Annotated[bool, typer.Option("--pull", help="In place of a URL: workers claim its calls.")] = False,
    name: Name = None,
    description: flags.Description = None,
    header: Headers = None,
    secret_header: SecretHeaders = None,
    secret_value: SecretValues = None,
    max_concurrency: Concurrency = None,
    max_per_second: Rate = None,
    circuit_breaker: Breaker = None,
    secret: Secret = None,
    as_json: Json = False,
) -> None:
    """Create an endpoint, and show its signing secret."""
    settings = _settings(
        name,
        description,
        header,
        secret_header,
        secret_value,
        max_concurrency,
        max_per_second,
        circuit_breaker,
    )
    if pull == (target is not None):
        fail("Give the URL to call, or else --pull.", code=ExitCode.USAGE)
    answer = client.endpoints.create(target, secret=secret, mode="pull" if pull else None, **settings)
    warn(answer.warnings)
    _show_secret("Created", answer, as_json)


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
    secret_value: SecretValues = None,
    max_concurrency: Concurrency = None,
    max_per_second: Rate = None,
    circuit_breaker: Breaker = None,
    reset: Annotated[
        list[str] | None, typer.Option(metavar="SETTING", help="Restore a default, such as max-per-second.")
    ] = None,
    merge: Annotated[
        bool, typer.Option("--merge", help="Keep the headers and secret values that are not given.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Change some settings. Headers that are given replace all of their kind, unless you --merge."""
    settings = _settings(
        name,
        description,
        header,
        secret_header,
        secret_value,
        max_concurrency,
        max_per_second,
        circuit_breaker,
    )
    for setting in reset or ():
        settings.setdefault(_setting_named(setting), None)
    if to is None and not settings:
        fail(
            "Give a setting to change. The URL to call is --to; --url names the server.", code=ExitCode.USAGE
        )
    updated = client.endpoints.update(ref, url=to, merge=merge, **settings)
    warn(updated.warnings)
    _report("Updated", updated, as_json)


@endpoints_app.command()
@connected
def pause(client: "Client", ref: Ref, as_json: Json = False) -> None:
    """Hold an endpoint's calls, without spending attempts."""
    _report("Paused", client.endpoints.pause(ref), as_json)


@endpoints_app.command()
@connected
def resume(client: "Client", ref: Ref, as_json: Json = False) -> None:
    """Let an endpoint's calls go again."""
    _report("Resumed", client.endpoints.resume(ref), as_json)


@endpoints_app.command()
@connected
def probe(client: "Client", ref: Ref, as_json: Json = False) -> None:
    """Try an endpoint that is down now, rather than at its next probe."""
    endpoint = client.endpoints.probe(ref)
    _report("Probing" if endpoint.status == "down" else "No probe is needed for", endpoint, as_json)


@endpoints_app.command()
@connected
def claim(
    client: "Client",
    ref: Ref,
    most: Annotated[
        int, typer.Option("--max", min=1, max=100, metavar="N", help="The most calls to take.")
    ] = 1,
    wait: Annotated[int | None, flags.duration_flag("--wait", "How long to wait for one, up to 30s.")] = None,
) -> None:
    """Take calls from a pull endpoint, and print them as JSON. Each then needs a report."""
    print_json(client.endpoints.claim(ref, max=most, wait=wait or 0))


@endpoints_app.command()
@connected
def rotate_secret(
    client: "Client",
    ref: Ref,
    secret: Secret = None,
    revoke_old: Annotated[
        bool, typer.Option("--revoke-old", help="End every old secret now, as after a leak.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Make a new signing secret. Each old one signs too for its own 24 hours."""
    answer = client.endpoints.rotate_secret(ref, secret=secret, revoke_old=revoke_old)
    _show_secret("Rotated the secret of", answer, as_json)


@endpoints_app.command()
@connected
def delete(client: "Client", ref: Ref, yes: flags.Yes = False, as_json: Json = False) -> None:
    """Delete an endpoint that nothing uses."""
    flags.confirm(f"Delete {ref}, with its secrets?", yes)
    _report("Deleted", client.endpoints.delete(ref), as_json)


@alerts_app.command("show")
@connected
def show_alerts(client: "Client", as_json: Json = False) -> None:
    """Show where alerts go."""
    _report_alerts(client.alerts.read(), as_json)


@alerts_app.command("set")
@connected
def set_alerts(client: "Client", ref: Ref, as_json: Json = False) -> None:
    """Send alerts to an endpoint."""
    _report_alerts(client.alerts.configure(ref), as_json)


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
    secret_values: list[str] | None,
    max_concurrency: int | None,
    max_per_second: int | None,
    circuit_breaker: bool | None,
) -> dict[str, Any]:
    given = {
        "name": name,
        "description": description,
        "headers": flags.pairs(headers, ":", "--header"),
        "secret_headers": flags.pairs(secret_headers, ":", "--secret-header"),
        "secret_values": flags.pairs(secret_values, "=", "--secret-value"),
        "max_concurrency": max_concurrency,
        "max_per_second": max_per_second,
        "circuit_breaker": circuit_breaker,
    }
    return {setting: value for setting, value in given.items() if value is not None}


def _setting_named(typed: str) -> str:
    from duebell.client.inputs import EndpointSettings

    known = {
        setting.replace("_", "-"): setting
        for setting in EndpointSettings.__annotations__
        if setting != "mode"
    }
    name = typed.strip().lower()
    if name not in known:
        raise typer.BadParameter(f"choose from {', '.join(known)}.", param_hint="--reset")
    return known[name]


def _url_text(endpoint: "Endpoint") -> str:
    return f"{endpoint.url} (path hidden)" if endpoint.url_hidden else endpoint.url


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
