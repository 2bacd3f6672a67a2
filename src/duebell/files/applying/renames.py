"""Recognise a file that was applied before under another name."""

from collections.abc import Mapping

from duebell.client import Client, Schedule
from duebell.files.applying.definitions import TIMING, Fields, comparable_fields, differences
from duebell.files.applying.other_users import other_users, owner_of
from duebell.files.applying.server_state import ServerState
from duebell.files.format.models import Manifest
from duebell.timing.zones import Tzdata


def find_twin(
    client: Client,
    manifest: Manifest,
    state: ServerState,
    new: Mapping[str, tuple[str, Fields]],
    tzdata: Tzdata,
) -> tuple[str, Schedule] | None:
    """One of the `new` keys, each with its URL and fields, and another file's schedule that does its job.

    An import begins each key with the file's name, so a renamed crontab shares no key with its earlier self.
    """
    if any(owner_of(each) == manifest.name for each in state.schedules.values()):
        return None
    urls = {url for url, _ in new.values()}
    ids = {id for id, endpoint in state.endpoints.items() if endpoint.url in urls}
    for id, schedules in other_users(client, manifest, ids).items():
        for other in schedules:
            prefix = f"{owner_of(other)}:"
            key = f"{manifest.name}:{str(other.key).removeprefix(prefix)}"
            if key in new and str(other.key).startswith(prefix):
                url, fields = new[key]
                job = {name: fields[name] for name in (*TIMING, "data")}
                is_same_url = url == state.endpoints[id].url
                if is_same_url and not any(differences(comparable_fields(other, tzdata), job)):
                    return key, other
    return None
