"""The flags that `duebell endpoints create` and `update` share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.secret_flags import SOURCES, read_pem, read_secret
from duebell.cli.terminal.failures import ExitCode, fail

if TYPE_CHECKING:
    from duebell.client.models import Auth

AUTH_FLAGS = ("token_url", "client_id", "client_secret", "scope", "audience")
_AS_TYPED = ("name", "description", "max_concurrency", "max_per_second", "circuit_breaker")


def _text(metavar: str, help: str) -> Any:
    return Annotated[str | None, typer.Option(metavar=metavar, help=help)]


def _repeated(metavar: str, help: str) -> Any:
    return Annotated[list[str] | None, typer.Option(metavar=metavar, help=help)]


with_setting_flags = flags.adding(
    name=_text("TEXT", "Your name for it, unique in the project."),
    description=flags.Description,
    header=_repeated("NAME:VALUE", "Sent with each call. Repeatable."),
    secret_header=_repeated("NAME:VALUE", "Likewise, but never read back."),
    secret_value=_repeated("NAME=VALUE", "Fills ${NAME} in the URL. Never read back."),
    max_concurrency=Annotated[int | None, typer.Option(metavar="N", help="The most calls open at once.")],
    max_per_second=Annotated[
        int | None, typer.Option(metavar="N", help="The most calls started in a second.")
    ],
    circuit_breaker=Annotated[
        bool | None,
        typer.Option("--circuit-breaker/--no-circuit-breaker", help="Hold calls while it is down."),
    ],
    token_url=_text("URL", "Get a bearer token here, by OAuth 2.0 client credentials."),
    client_id=_text("TEXT", "The OAuth client's id."),
    client_secret=_text("SECRET", f"The OAuth client's secret. {SOURCES}"),
    scope=_text("TEXT", "The OAuth scopes to ask for, with spaces between them."),
    audience=_text("TEXT", "The OAuth audience to ask for."),
    client_certificate=_text("PEM", f"A certificate to present, with its chain. {SOURCES}"),
    private_key=_text("PEM", "Its key, given likewise. By default, the one in the certificate's own text."),
)


def typed_settings(typed: Mapping[str, Any], stored_auth: "Auth | None" = None) -> dict[str, Any]:
    """The flags that were given, as the SDK's arguments. An OAuth flag that is left out keeps its value."""
    given = {name: typed[name] for name in _AS_TYPED} | {
        "headers": flags.pairs(typed["header"], ":", "--header"),
        "secret_headers": flags.pairs(typed["secret_header"], ":", "--secret-header"),
        "secret_values": flags.pairs(typed["secret_value"], "=", "--secret-value"),
        "auth": _auth(typed, stored_auth),
        "client_certificate": _certificate(typed["client_certificate"], typed["private_key"]),
    }
    return {setting: value for setting, value in given.items() if value is not None}


def setting_named(typed: str) -> str:
    from duebell.client.inputs import EndpointSettings

    known = {each.replace("_", "-"): each for each in EndpointSettings.__annotations__ if each != "mode"}
    name = typed.strip().lower()
    if name not in known:
        raise typer.BadParameter(f"choose from {', '.join(known)}.", param_hint="--reset")
    return known[name]


def _auth(typed: Mapping[str, Any], stored: "Auth | None") -> dict[str, Any] | None:
    from msgspec.structs import asdict

    given = {name: typed[name] for name in AUTH_FLAGS if typed[name] is not None}
    if not given:
        return None
    if "client_secret" in given:
        given["client_secret"] = read_secret(given["client_secret"], "--client-secret")
    if stored is None and not given.keys() >= {"token_url", "client_id", "client_secret"}:
        fail("OAuth needs --token-url, --client-id and --client-secret.", code=ExitCode.USAGE)
    return (asdict(stored) if stored else {}) | given


def _certificate(certificate: str | None, private_key: str | None) -> dict[str, str] | None:
    if certificate is None:
        if private_key is not None:
            fail("--private-key goes with --client-certificate. Add that.", code=ExitCode.USAGE)
        return None
    text = read_pem(certificate, "--client-certificate")
    return {
        "certificate": text,
        "private_key": text if private_key is None else read_pem(private_key, "--private-key"),
    }
