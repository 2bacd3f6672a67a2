"""The schedules outside a file that call the same endpoints as it does."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain

from duebell.client import Client, Schedule
from duebell.files.format.models import OWNER_LABEL, Manifest
from duebell.rules.schedules.schedule import LIVE_STATUSES

_PAGE = 1000


def other_users(client: Client, manifest: Manifest, ids: Collection[str]) -> dict[str, list[Schedule]]:
    """By endpoint id, for those of `ids` that have any. A busy endpoint gives only its newest."""
    if not ids:
        return {}
    keys = {schedule.key for schedule in manifest.schedules}
    # Reading the whole project saves a request for each endpoint, unless it is much larger than the file.
    enough = len(keys) + 10 * len(ids)
    found = list(client.schedules.list(status=LIVE_STATUSES, include="definition", limit=enough))
    if len(found) == enough:
        lists = (
            client.schedules.list(
                endpoint=id, status=LIVE_STATUSES, include="definition", limit=len(keys) + _PAGE
            )
            for id in ids
        )
        found = list(chain.from_iterable(lists))
    users = defaultdict(list)
    for schedule in found:
        if schedule.endpoint in ids and schedule.key not in keys and owner_of(schedule) != manifest.name:
            users[schedule.endpoint].append(schedule)
    return dict(users)


def owner_of(schedule: Schedule) -> str | None:
    return schedule.labels.get(OWNER_LABEL)
