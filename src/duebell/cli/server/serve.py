"""`duebell serve`. Every flag is also a DUEBELL_* variable."""

import gc
import math
import os
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Any

import typer

from duebell.server.options import LogFormat, Options, Role

_SHORTEST_ENCRYPTION_KEY = 32


def _flag(name: str, help: str, **settings: Any) -> Any:
    return typer.Option(
        f"--{name}", envvar=f"DUEBELL_{name.upper().replace('-', '_')}", help=help, **settings
    )


def _finite(number: float | None) -> float | None:
    if number is not None and math.isnan(number):
        raise typer.BadParameter("give a number.")
    return number


def _port(given: str | int) -> int:
    text = str(given).strip()
    # Kubernetes sets DUEBELL_PORT to this in every pod, once a Service is named duebell.
    if text.startswith("tcp://"):
        return Options.port
    if not (text.isdecimal() and len(text) <= 5 and int(text) <= 65535):
        raise typer.BadParameter("give a number from 0 to 65535.")
    return int(text)


DataDir = Annotated[Path, _flag("data-dir", "Folder for the SQLite file and the admin key.", metavar="DIR")]
DatabaseUrl = Annotated[
    str | None, _flag("database", "A postgresql:// URL, to use in place of SQLite.", metavar="URL")
]


def serve(
    host: Annotated[str, _flag("host", "Address to listen on.")] = Options.host,
    port: Annotated[
        int, _flag("port", "Port to listen on; 0 picks one.", parser=_port, metavar="PORT")
    ] = Options.port,
    public_url: Annotated[
        str | None,
        _flag(
            "public-url", "Where jobs and people reach Duebell. By default, its own address.", metavar="URL"
        ),
    ] = None,
    data_dir: DataDir = Options.data_dir,
    database: DatabaseUrl = None,
    allow_destination: Annotated[
        list[str] | None,
        _flag("allow-destination", "A private network that may be called. Repeatable.", metavar="CIDR"),
    ] = None,
    role: Annotated[Role, _flag("role", "What this node does.", case_sensitive=False)] = Options.role,
    ca_file: Annotated[
        Path | None, _flag("ca-file", "Extra certificate authorities to trust, in PEM.", metavar="FILE")
    ] = None,
    proxy: Annotated[
        str | None, _flag("proxy", "An HTTP proxy to send calls through.", metavar="URL")
    ] = None,
    no_proxy: Annotated[
        list[str] | None,
        _flag("no-proxy", "A domain or network that is called directly. Repeatable.", metavar="HOST"),
    ] = None,
    smtp_url: Annotated[str | None, _flag("smtp-url", "The mail server for alerts.", metavar="URL")] = None,
    mail_from: Annotated[
        str | None, _flag("mail-from", "The address that alerts come from.", metavar="ADDRESS")
    ] = None,
    test_clock: Annotated[
        str | None, _flag("test-clock", "Freeze scheduling time here, for tests.", metavar="INSTANT")
    ] = None,
    tzdata: Annotated[
        Path | None, _flag("tzdata", "Use the tzdata release that pip installed here.", metavar="DIR")
    ] = None,
    allow_tzdata_downgrade: Annotated[
        bool, _flag("allow-tzdata-downgrade", "Start even if the database is on a newer tzdata release.")
    ] = False,
    retention_days: Annotated[
        float | None,
        _flag(
            "retention-days",
            "Set how long all nodes keep history. Until it is set, 30 days.",
            min=0,
            max=36_500,
            callback=_finite,
        ),
    ] = Options.retention_days,
    rate_limit: Annotated[
        int, _flag("rate-limit", "Requests a second that each key may make to this node.", min=1, max=10**9)
    ] = Options.rate_limit,
    max_open_calls: Annotated[
        int, _flag("max-open-calls", "Calls that this node may have open at once.", min=1, max=50_000)
    ] = Options.max_open_calls,
    shutdown_grace_seconds: Annotated[
        float | None,
        _flag(
            "shutdown-grace-seconds",
            "Cut off open calls this long after SIGTERM. By default each has its own time limit.",
            min=0,
            max=86_400,
            callback=_finite,
        ),
    ] = Options.shutdown_grace_seconds,
    log_format: Annotated[
        LogFormat, _flag("log-format", "How logs are written.", case_sensitive=False)
    ] = Options.log_format,
) -> None:
    """Run the API, the dashboard and the worker. DUEBELL_ADMIN_KEY sets the admin key."""
    options = Options(
        host=host.strip(),
        port=port,
        public_url=_public_url(public_url),
        data_dir=data_dir.expanduser(),
        database=database,
        admin_key=_admin_key(),
        role=role,
        allowed_destinations=_networks(allow_destination or []),
        ca_file=ca_file,
        proxy=proxy,
        no_proxy=tuple(each for text in no_proxy or () for each in text.replace(",", " ").split()),
        smtp_url=smtp_url,
        mail_from=mail_from,
        encryption_keys=_encryption_keys(),
        test_clock=_instant(test_clock),
        tzdata=tzdata,
        allow_tzdata_downgrade=allow_tzdata_downgrade,
        retention_days=retention_days,
        rate_limit=rate_limit,
        max_open_calls=max_open_calls,
        shutdown_grace_seconds=shutdown_grace_seconds,
        log_format=log_format,
    )
    gc.set_threshold(50_000)  # the imports below, and a rush, make many objects without cycles
    from duebell.server import process  # not at the top, so that other commands start quickly

    raise typer.Exit(process.serve(options))


def _admin_key() -> str | None:
    key = os.environ.get("DUEBELL_ADMIN_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise typer.BadParameter(
            "it travels in a header, so use printable ASCII.", param_hint="DUEBELL_ADMIN_KEY"
        )
    return key or None


def _encryption_keys() -> tuple[str, ...]:
    keys = tuple(os.environ.get("DUEBELL_ENCRYPTION_KEY", "").replace(",", " ").split())
    if any(len(key) < _SHORTEST_ENCRYPTION_KEY for key in keys):
        raise typer.BadParameter(
            f"a key needs {_SHORTEST_ENCRYPTION_KEY} characters or more. Try `openssl rand -base64 32`.",
            param_hint="DUEBELL_ENCRYPTION_KEY",
        )
    return keys


def _public_url(text: str | None) -> str | None:
    from duebell.definition.http_fields import check_plain_url

    if not (text and text.strip()):
        return None
    try:
        if "?" in text:
            raise ValueError("Remove the query.")
        return check_plain_url(text).rstrip("/")
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--public-url") from None


def _networks(given: list[str]) -> tuple[IPv4Network | IPv6Network, ...]:
    try:
        return tuple(ip_network(each) for text in given for each in text.replace(",", " ").split())
    except ValueError as error:
        raise typer.BadParameter(
            f"{error}. Write a network such as 10.0.0.0/8, or one address.", param_hint="--allow-destination"
        ) from None


def _instant(text: str | None) -> int | None:
    from duebell.timing.errors import TimingError
    from duebell.timing.instants import parse_instant

    try:
        return None if text is None else parse_instant(text, "--test-clock")
    except TimingError as error:
        raise typer.BadParameter(error.detail, param_hint="--test-clock") from None
