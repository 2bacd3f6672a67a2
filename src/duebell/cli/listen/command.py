"""`duebell listen`: a local receiver that prints the calls it gets."""

from typing import Annotated

import typer

from duebell.cli.terminal.failures import fail


def listen(
    host: Annotated[str, typer.Option(help="Address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="Port to listen on; 0 picks one.")] = 8471,
    secret: Annotated[
        str | None,
        typer.Option(envvar="DUEBELL_SECRET", help="The endpoint's whsec_ secret, to verify signatures."),
    ] = None,
    status: Annotated[int, typer.Option(min=200, max=599, help="Status to answer with.")] = 200,
) -> None:
    """Receive calls here, print them and verify them."""
    # Imported here so that `duebell --help` does not wait for aiohttp.
    import asyncio

    from duebell.cli.listen.receiver import receive
    from duebell.client.verification import read_secret

    try:
        webhook = None if secret is None else read_secret(secret)
    except ValueError as error:
        fail(error)
    try:
        asyncio.run(receive(host, port, webhook, status))
    except (OSError, UnicodeError) as error:
        fail(f"Cannot listen on {host}:{port}; choose another --port or --host. ({error})")
    except KeyboardInterrupt:
        pass
