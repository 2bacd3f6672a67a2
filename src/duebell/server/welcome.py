"""What a node says once it is serving."""

import logging
import shlex
import sys
from contextlib import suppress
from functools import partial

from duebell.dashboard.routes import sign_in_link
from duebell.rules.refusals import Refusal
from duebell.server.admin_key import saved_admin_key
from duebell.server.node import Node
from duebell.server.options import Options
from duebell.service.installation.joining import is_admin_key
from duebell.store.errors import Unavailable
from duebell.store.queries.sessions import LINK_LIFE
from duebell.timing.instants import MINUTE

log = logging.getLogger("duebell.server")


async def welcome(node: Node, options: Options) -> None:
    database = node.database
    log.info(
        "Duebell is serving at %s (role %s, tzdata %s, %s)",
        node.url,
        options.role,
        database.tzdata.version,
        database.backend.name,
    )
    if options.test_clock is not None:
        log.warning("Scheduling time is frozen by --test-clock; POST /v1/clock moves it")
    if options.role != "all" and not options.database:
        log.warning("No other node can share a SQLite file, so --role %s leaves work undone", options.role)
    if options.log_format == "text" and options.role != "worker":
        with suppress(Refusal, Unavailable):  # a full disk or an outage costs the hints, not the node
            hints = f"{await _dashboard(node)}\n\n{await _first_steps(node, options)}"
            print(f"\n{hints}\n", file=sys.stderr, flush=True)


async def _dashboard(node: Node) -> str:
    if not sys.stderr.isatty():  # the link is a secret, and must not reach a log
        return f"The dashboard is at {node.url}/"
    link = await sign_in_link(node.database, node.url)
    return f"Open the dashboard (the link works once, within {LINK_LIFE // MINUTE} minutes):\n\n  {link}"


async def _first_steps(node: Node, options: Options) -> str:
    path = options.admin_key_file.resolve()
    saved = None if options.admin_key else saved_admin_key(path)
    if options.admin_key:
        where, key = "The admin key is the one in DUEBELL_ADMIN_KEY.", "$DUEBELL_ADMIN_KEY"
    elif await node.database.read(partial(is_admin_key, token=saved or "")):
        where, key = f"The admin key is in {path}", f"$(cat {shlex.quote(str(path))})"
    else:
        return "The admin key was set elsewhere. If it is lost, run: duebell reset-admin-key"
    body = '{"delaySeconds": 5, "url": "http://127.0.0.1:8471/hello", "data": {"hello": "world"}}'
    return (
        f"{where}\nRun `duebell listen` to see calls arrive, then schedule one:\n\n"
        f"  curl {node.url}/v1/schedules -H \"Authorization: Bearer {key}\" -d '{body}'"
    )
