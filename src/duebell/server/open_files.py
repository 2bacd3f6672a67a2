"""Shares the process's limit on open files between calls and API connections."""

import resource
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from duebell.server.options import Options, StartupError

WANTED = 65_536
# For the database, backups, templates and modules that are loaded late.
RESERVED = 48
FEWEST_SHARED = 16


class Shares(NamedTuple):
    calls: int
    clients: int


def raise_limit(options: Options) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = max(WANTED, 2 * options.max_open_calls)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def share_out(options: Options) -> Shares:
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY:
        limit = WANTED
    shared = limit - RESERVED - sum(1 for _ in Path("/dev/fd").glob("*"))
    if shared < FEWEST_SHARED:
        raise StartupError(f"The limit of {limit} open files is too low. Raise it (ulimit -n, LimitNOFILE).")
    clients = {"api": shared, "all": shared // 4, "worker": max(4, shared // 16)}[options.role]
    return Shares(shared - clients, clients)
