"""`duebell listen`: a local receiver that prints the calls it gets."""

from typing import Annotated, NoReturn

import typer


def listen(
    host: Annotated[str, typer.Option(help="Address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="Port to listen on; 0 picks one.")] = 8471,
    secret: Annotated[
        str | None,
        typer.Option(envvar="DUEBELL_SECRET", help="The endpoint's whsec_ secret, to verify signatures."),
    ] = None,
    status: Annotated[int, typer.Option(min=200, max=599, help="Status to answer with.")] = 200,
) -> None:
    """Receive calls on this machine, print them and verify their signatures."""
    # Imported here so that `duebell --help` does not wait for aiohttp.
    import asyncio

    from duebell.cli.receiver import parse_secret, receive

    try:
        webhook = None if secret is None else parse_secret(secret)
    except ValueError:
        _fail("The secret must be whsec_ followed by base64, as shown when the endpoint was made.")
    try:
        asyncio.run(receive(host, port, webhook, status))
    except (OSError, UnicodeError) as error:
        _fail(f"Cannot listen on {host}:{port}; choose another --port or --host. ({error})")
    except KeyboardInterrupt:
        pass


def _fail(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(1)
