"""Read the part of a server's project that a file concerns."""

from dataclasses import dataclass
from datetime import datetime
from os.path import commonprefix

from duebell.client import Client, Endpoint, Schedule
from duebell.files.format.models import OWNER_LABEL, Manifest


@dataclass(frozen=True)
class ServerState:
    now: datetime
    endpoints: dict[str, Endpoint]  # all of them, by id
    schedules: dict[str, Schedule]  # those that the file owns or names, by key


def read_state(client: Client, manifest: Manifest) -> ServerState:
    owned = client.schedules.list(labels={OWNER_LABEL: manifest.name}, include="definition")
    schedules = {schedule.key: schedule for schedule in owned if schedule.key}
    schedules |= _find(client, sorted({schedule.key for schedule in manifest.schedules} - schedules.keys()))
    endpoints = {endpoint.id: endpoint for endpoint in client.endpoints.list()}
    return ServerState(client.clock.read().now, endpoints, schedules)


def _find(client: Client, keys: list[str]) -> dict[str, Schedule]:
    """Search by prefix, and halve the keys while it matches too many others. A project may hold millions."""
    if not keys:
        return {}
    enough = 2 * len(keys)
    prefix = commonprefix(keys) or None  # noqa: RUF071
    found = list(client.schedules.list(key_prefix=prefix, limit=enough, include="definition"))
    # A list by prefix is in order of key, so a single key comes first if it is there at all.
    if len(found) < enough or len(keys) == 1:
        wanted = set(keys)
        return {schedule.key: schedule for schedule in found if schedule.key in wanted}
    middle = len(keys) // 2
    return _find(client, keys[:middle]) | _find(client, keys[middle:])
