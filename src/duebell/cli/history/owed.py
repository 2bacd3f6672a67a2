"""`duebell owed`: the planned times that failed or were skipped, and have not been made good."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.history.filters import typed_filters, with_filters, with_schedule_filters
from duebell.cli.history.in_bulk import Action, act_on_matches
from duebell.cli.history.occurrences import show_matches
from duebell.cli.terminal.failures import ExitCode, fail
from duebell.cli.terminal.output import Json, note, print_fields, print_json, print_result

if TYPE_CHECKING:
    from duebell.client import Client

owed_app = typer.Typer(help="See the runs that are still owed, and settle them.", no_args_is_help=True)


@owed_app.command("list")
@connected
@with_filters
def list_owed(
    client: "Client",
    limit: flags.Limit = flags.DEFAULT_LIMIT,
    every_one: flags.All = False,
    as_json: Json = False,
    **typed: Any,
) -> None:
    """List the runs that failed or were skipped, and have not been made good."""
    show_matches(client, typed_filters(client, typed) | {"owed": True}, None if every_one else limit, as_json)


@owed_app.command()
@connected
@with_schedule_filters
def counts(client: "Client", as_json: Json = False, **typed: Any) -> None:
    """Count what is owed, retrying and overdue."""
    found = client.occurrences.counts(**typed_filters(client, typed))
    if as_json:
        print_json(found)
        return
    print_fields(
        {
            "Owed": f"{found.owed:,} ({found.owed_failed:,} failed, {found.owed_skipped:,} skipped)",
            "Retrying": f"{found.retrying:,}",
            "Overdue": f"{found.overdue:,}",
        }
    )
    if found.capped:
        note("The counting stopped early, so there may be more. Narrow it with a filter.")


@connected
@with_filters
def _settle(
    client: "Client",
    context: typer.Context,
    id: Annotated[str | None, typer.Argument(metavar="[ID]", help="One occurrence.")] = None,
    dry_run: flags.DryRun = False,
    yes: flags.Yes = False,
    as_json: Json = False,
    **typed: Any,
) -> None:
    action: Action = "replay" if context.info_name == "replay" else "dismiss"
    filters = typed_filters(client, typed)
    if id is None:
        act_on_matches(
            client, action, typed, filters | {"owed": True}, dry_run=dry_run, yes=yes, as_json=as_json
        )
    elif filters or dry_run:
        fail("Either give one id, or filters and --dry-run.", code=ExitCode.USAGE)
    elif action == "replay":
        replayed = client.occurrences.replay(id.strip(), if_owed=True)
        print_result(replayed, f"Replayed {id} as {replayed.id}.", as_json)
    else:
        print_result(client.occurrences.dismiss(id.strip()), f"Dismissed {id}.", as_json)


owed_app.command("replay", help="Run one owed occurrence again, or all that match.")(_settle)
owed_app.command("dismiss", help="Write off one owed occurrence, or all that match.")(_settle)
