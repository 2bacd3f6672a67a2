"""`duebell encryption`, which needs the admin key."""

from typing import TYPE_CHECKING

import typer

from duebell.cli import flags
from duebell.cli.connection import connected
from duebell.cli.terminal.output import Json, print_fields, print_json, progress, say

if TYPE_CHECKING:
    from duebell.client import Client
    from duebell.client.encryption import EncryptionStatus

encryption_app = typer.Typer(help="See and rotate the keys that encrypt secrets.", no_args_is_help=True)


@encryption_app.command()
@connected
def status(client: "Client", as_json: Json = False) -> None:
    """Show, by fingerprint, which keys the stored secrets are under."""
    _report(client.encryption.status(), as_json)


@encryption_app.command()
@connected
def rotate(client: "Client", yes: flags.Yes = False, as_json: Json = False) -> None:
    """Put every stored secret under the first key of the server's DUEBELL_ENCRYPTION_KEY."""
    if key := client.encryption.status().writes_with:
        question = f"A node whose first key is not {key} can store no secret after this. Rotate?"
        flags.confirm(question, yes)
    with progress("Encrypting"):
        rotated = client.encryption.rotate()
    _report(rotated, as_json)


def _report(found: "EncryptionStatus", as_json: bool) -> None:
    if as_json:
        return print_json(found)
    if found.writes_with is None:
        return say(
            "Secrets are stored in the clear. Start the server with DUEBELL_ENCRYPTION_KEY to encrypt them."
        )
    print_fields({"Writes with": found.writes_with, "In use": ", ".join(found.in_use)})
    if needed := [each for each in found.in_use if each != found.writes_with]:
        say(f"Keep {', '.join(needed)} until `duebell encryption rotate` has finished.")
    if spare := [each for each in found.unused if each != found.writes_with]:
        say(
            f"Nothing is stored under {', '.join(spare)}, which can now go from DUEBELL_ENCRYPTION_KEY. "
            "Keep a copy for as long as you keep backups from before the rotation."
        )
    return None
