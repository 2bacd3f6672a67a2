"""A key's view of itself."""

from typing_extensions import TypedDict

from duebell.service.access.keys import key_view
from duebell.service.access.projects import project_view
from duebell.service.answers.documents import KeyDocument, ProjectDocument
from duebell.service.requests.caller import Caller


class MeAnswer(TypedDict):
    key: KeyDocument
    project: ProjectDocument


async def read(caller: Caller) -> MeAnswer:
    return {"key": key_view(caller.key), "project": project_view(caller.project)}
