"""`duebell keys`, `duebell projects` and `duebell clock`. All but reading the clock need the admin key."""

from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.terminal import listings
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import Json, print_json, print_result, progress, say
from duebell.cli.terminal.wording import time_text

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.answers import ClockReading
    from duebell.client.models import Project

keys_app = typer.Typer(help="Manage API keys.", no_args_is_help=True)
projects_app = typer.Typer(help="Manage projects.", no_args_is_help=True)
clock_app = typer.Typer(help="Read the clock, and move a test clock.", no_args_is_help=True)

_LIMITS = {
    "max_schedules": "The most that are neither cancelled nor completed.",
    "max_endpoints": "The most endpoints.",
    "max_calls_per_second": "The most calls started in a second.",
    "max_concurrency": "The most calls open at once.",
}

ProjectRef = Annotated[str, typer.Argument(metavar="PROJECT", help="Its name or id.")]


@keys_app.command("list")
@connected
def list_keys(client: "Client", project: str | None = None, as_json: Json = False) -> None:
    """List keys. Their secrets are not stored."""
    names = {each.id: each.name for each in client.projects.list()}
    listings.show(
        list(client.keys.list(project=project)),
        "id, project, scopes, key prefix, created, expires, last used, description",
        lambda key: (
            key.id,
            names.get(key.project, key.project),
            "admin" if key.admin else "metrics" if key.metrics else ",".join(key.scopes),
            key.key_prefix,
            time_text(key.created_at),
            time_text(key.expires_at),
            time_text(key.last_used_at),
            key.description,
        ),
        as_json,
    )


@keys_app.command("create")
@connected
def create_key(
    client: "Client",
    scope: Annotated[
        list[str] | None,
        typer.Option(help="schedules:read or :write, or endpoints:read, :write or :claim. Repeatable."),
    ] = None,
    metrics: Annotated[
        bool, typer.Option("--metrics", help="In place of scopes: read all projects' metrics.")
    ] = False,
    project: str | None = None,
    endpoint: Annotated[
        str | None,
        typer.Option("--endpoint", metavar="ENDPOINT", help="The only one that it may claim from."),
    ] = None,
    expires: Annotated[
        str | None, typer.Option(metavar="TIME", help="At this instant or UTC date, or after this long.")
    ] = None,
    key_prefix: Annotated[
        str | None, typer.Option(metavar="TEXT", help="It sees only schedules whose keys begin with this.")
    ] = None,
    description: flags.Description = None,
    as_json: Json = False,
) -> None:
    """Create a key, and show its secret."""
    flags.refuse_blank(expires=expires, key_prefix=key_prefix)
    answer = client.keys.create(
        scopes=cast(Any, flags.listed(scope)),
        metrics=metrics or None,
        project=project,
        description=description,
        endpoint=endpoint,
        expires_at=expires
        and flags.moment(client, expires, "--expires", ago=False, zone="UTC", date_at="00:00"),
        key_prefix=key_prefix,
    )
    if answer.secret is None:
        client.keys.revoke(answer.key.id)
        fail("The answer with the secret was lost on the way, so that key has been revoked. Try again.")
    if as_json:
        print_json(answer)
    else:
        say(f"Created {answer.key.id}.")
        say(f"Its secret, for DUEBELL_API_KEY, shown only now: {answer.secret}")


@keys_app.command()
@connected
def revoke(
    client: "Client",
    id: Annotated[str, typer.Argument(metavar="ID")],
    yes: flags.Yes = False,
    as_json: Json = False,
) -> None:
    """Revoke a key for good."""
    flags.confirm("Revoke this key?", yes)
    key = client.keys.revoke(id.strip())
    print_result(key, f"Revoked {key.id}.", as_json)


@projects_app.command("list")
@connected
def list_projects(client: "Client", as_json: Json = False) -> None:
    """List projects."""
    found = list(client.projects.list())
    listings.show(
        found,
        "id, name, created, settings",
        lambda each: (each.id, each.name, time_text(each.created_at), _settings_text(each)),
        as_json,
    )


@projects_app.command("create")
@connected
def create_project(
    client: "Client", name: Annotated[str, typer.Argument(metavar="NAME")], as_json: Json = False
) -> None:
    """Create a project. Work in it with a key of its own."""
    project = client.projects.create(name.strip())
    print_result(project, f"Created {project.name}.", as_json)


@projects_app.command("update")
@connected
@flags.adding(
    **{name: Annotated[int | None, typer.Option(metavar="N", help=help)] for name, help in _LIMITS.items()}
)
def update_project(
    client: "Client",
    ref: ProjectRef,
    suspended: Annotated[
        bool | None, typer.Option("--suspend/--unsuspend", help="Hold its calls, and let its keys only read.")
    ] = None,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="CIDR", help="The private networks that it may call, in place of the server's."),
    ] = None,
    reset: Annotated[
        list[str] | None,
        typer.Option(metavar="SETTING", help="Remove a limit, such as max-schedules, or allow."),
    ] = None,
    as_json: Json = False,
    **typed: int | None,
) -> None:
    """Limit or suspend a project. What you leave out stays."""
    removed = {each.lower().replace("-", "_") for each in flags.listed(reset)}
    if removed - {*_LIMITS, "allow"}:
        choices = ", ".join([*_LIMITS, "allow"]).replace("_", "-")
        raise typer.BadParameter(f"choose from {choices}.", param_hint="--reset")
    settings: dict[str, Any] = {} if suspended is None else {"suspended": suspended}
    if limits := {name: value for name, value in typed.items() if value is not None or name in removed}:
        settings["limits"] = limits
    if allow or "allow" in removed:
        settings["allowed_destinations"] = flags.listed(allow) if allow else None
    if not settings:
        fail("Give a setting to change, such as --max-schedules or --suspend.", code=ExitCode.USAGE)
    project = client.projects.update(ref.strip(), **settings)
    print_result(project, f"Updated {project.name}: {_settings_text(project) or 'no limits'}.", as_json)


@projects_app.command("delete")
@connected
def delete_project(client: "Client", ref: ProjectRef, yes: flags.Yes = False, as_json: Json = False) -> None:
    """Delete an empty project, and its keys."""
    project = client.projects.read(ref.strip())
    flags.confirm(f"Delete {project.name}, with its keys?", yes)
    print_result(client.projects.delete(project.id), f"Deleted {project.name}.", as_json)


@clock_app.command("show")
@connected
def show_clock(client: "Client", as_json: Json = False) -> None:
    """Show the time by which the server schedules."""
    _report_clock(client.clock.read(), as_json)


@clock_app.command()
@connected
def advance(
    client: "Client",
    to: Annotated[str, typer.Argument(metavar="TIME", help="An instant, or a duration such as 2d.")],
    wait: Annotated[bool, typer.Option(help="Wait for each call's answer.")] = True,
    outage: Annotated[bool, typer.Option("--outage", help="Jump, as if the server had been down.")] = False,
    as_json: Json = False,
) -> None:
    """Move a test clock, making the calls that come due."""
    target = flags.moment(client, to, "TIME", ago=False)
    with progress(f"Advancing to {time_text(target)}"):
        reading = client.clock.advance(target, wait=wait, outage=outage)
    _report_clock(reading, as_json)


def _settings_text(project: "Project") -> str:
    limits = ((name.replace("_", "-"), getattr(project.limits, name)) for name in _LIMITS)
    parts = ["suspended"] if project.suspended else []
    parts += [f"{name} {value:,}" for name, value in limits if value is not None]
    if project.allowed_destinations is not None:
        parts.append(f"allow {' '.join(project.allowed_destinations) or 'no private network'}")
    return ", ".join(parts)


def _report_clock(reading: "ClockReading", as_json: bool) -> None:
    print_result(reading, f"{time_text(reading.now)}{' (test clock)' if reading.test_clock else ''}", as_json)
