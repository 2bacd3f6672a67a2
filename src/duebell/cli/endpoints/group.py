"""`duebell endpoints`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.endpoints.setting_flags import AUTH_FLAGS, setting_named, typed_settings, with_setting_flags
from duebell.cli.terminal import listings
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import Json, print_fields, print_json, print_result, say
from duebell.cli.terminal.wording import pairs_text, time_text, warn

if TYPE_CHECKING:
    from duebell.client import Client, Endpoint
    from duebell.client.answers import SecretAnswer
    from duebell.client.models import Auth

endpoints_app = typer.Typer(help="Manage where calls go.", no_args_is_help=True)

Secret = Annotated[
    str | None, typer.Option(metavar="whsec_…", help="Your own signing secret, in place of a random one.")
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
def show(client: "Client", ref: flags.EndpointRef, as_json: Json = False) -> None:
    """Show an endpoint's settings and health."""
    endpoint = client.endpoints.read(ref)
    if as_json:
        return print_json(endpoint)
    circuit, certificate = endpoint.circuit, endpoint.client_certificate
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
            "OAuth client": endpoint.auth and _auth_text(endpoint.auth),
            "Certificate": certificate
            and f"{certificate.subject}, until {time_text(certificate.expires_at)}",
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
@with_setting_flags
def create(
    client: "Client",
    target: Annotated[str | None, typer.Argument(metavar="[URL]", help="The URL to call.")] = None,
    pull: Annotated[bool, typer.Option("--pull", help="In place of a URL: workers claim its calls.")] = False,
    secret: Secret = None,
    as_json: Json = False,
    **typed: Any,
) -> None:
    """Create an endpoint, and show its signing secret."""
    settings = typed_settings(typed)
    if pull == (target is not None):
        fail("Give the URL to call, or else --pull.", code=ExitCode.USAGE)
    answer = client.endpoints.create(target, secret=secret, mode="pull" if pull else None, **settings)
    warn(answer.warnings)
    _show_secret("Created", answer, as_json)


@endpoints_app.command()
@connected
@with_setting_flags
def update(
    client: "Client",
    ref: flags.EndpointRef,
    to: Annotated[str | None, typer.Option(metavar="URL", help="The URL to call.")] = None,
    reset: Annotated[
        list[str] | None, typer.Option(metavar="SETTING", help="Restore a default, such as max-per-second.")
    ] = None,
    merge: Annotated[
        bool, typer.Option("--merge", help="Keep the headers and secret values that are not given.")
    ] = False,
    as_json: Json = False,
    **typed: Any,
) -> None:
    """Change some settings. Headers that are given replace all of their kind, unless you --merge."""
    changes_auth = any(typed[name] is not None for name in AUTH_FLAGS)
    resets_auth = "auth" in map(setting_named, reset or ())
    settings = typed_settings(
        typed, client.endpoints.read(ref).auth if changes_auth and not resets_auth else None
    )
    for setting in reset or ():
        settings.setdefault(setting_named(setting), None)
    if to is None and not settings:
        fail(
            "Give a setting to change. The URL to call is --to; --url names the server.", code=ExitCode.USAGE
        )
    updated = client.endpoints.update(ref, url=to, merge=merge, **settings)
    warn(updated.warnings)
    _report("Updated", updated, as_json)


@endpoints_app.command()
@connected
def pause(client: "Client", ref: flags.EndpointRef, as_json: Json = False) -> None:
    """Hold an endpoint's calls, without spending attempts."""
    _report("Paused", client.endpoints.pause(ref), as_json)


@endpoints_app.command()
@connected
def resume(client: "Client", ref: flags.EndpointRef, as_json: Json = False) -> None:
    """Let an endpoint's calls go again."""
    _report("Resumed", client.endpoints.resume(ref), as_json)


@endpoints_app.command()
@connected
def probe(client: "Client", ref: flags.EndpointRef, as_json: Json = False) -> None:
    """Try an endpoint that is down now, rather than at its next probe."""
    endpoint = client.endpoints.probe(ref)
    _report("Probing" if endpoint.status == "down" else "No probe is needed for", endpoint, as_json)


@endpoints_app.command()
@connected
def claim(
    client: "Client",
    ref: flags.EndpointRef,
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
    ref: flags.EndpointRef,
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
def delete(client: "Client", ref: flags.EndpointRef, yes: flags.Yes = False, as_json: Json = False) -> None:
    """Delete an endpoint that nothing uses."""
    flags.confirm(f"Delete {ref}, with its secrets?", yes)
    _report("Deleted", client.endpoints.delete(ref), as_json)


def _auth_text(auth: "Auth") -> str:
    asked = (
        f"{name} {value}" for name, value in (("scope", auth.scope), ("audience", auth.audience)) if value
    )
    return ", ".join([f"{auth.client_id} at {auth.token_url}", *asked])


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
