"""The key that asks, and its project. Any key may read them."""

from duebell.service.access.accounts import KeyAnswer, ProjectAnswer, _key_view, _project, _project_view
from duebell.service.requests.caller import Caller


class MeAnswer(KeyAnswer, ProjectAnswer):
    """The key that made this request, and its project."""


async def read(caller: Caller) -> MeAnswer:
    project = await caller.read(lambda connection: _project(connection, caller.project_id))
    return {"key": _key_view(caller.key), "project": _project_view(project)}
