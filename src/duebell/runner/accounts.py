"""The user that a command runs as."""

import os
import pwd
from typing import NamedTuple


class Identity(NamedTuple):
    user: int
    group: int
    groups: list[int]


class Account(NamedTuple):
    name: str
    home: str
    identity: Identity | None  # None for the runner's own


def find_account(name: str | None) -> Account:
    """None means the runner's own. Raises ValueError for a user that this process cannot become."""
    own = os.geteuid()
    try:
        entry = pwd.getpwuid(own) if name is None else pwd.getpwnam(name)
    except KeyError:
        if name is None:  # as in a container that was started with a bare number
            return Account(str(own), "/", None)
        raise ValueError(f"this machine has no user {name[:40]!r}.") from None
    if entry.pw_uid == own:
        return Account(entry.pw_name, entry.pw_dir, None)
    if own != 0:
        raise ValueError(f"only root can run a command as {entry.pw_name}. Start the runner as one of them.")
    groups = os.getgrouplist(entry.pw_name, entry.pw_gid)
    return Account(entry.pw_name, entry.pw_dir, Identity(entry.pw_uid, entry.pw_gid, groups))
