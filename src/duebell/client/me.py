"""The answer of `client.keys.me()`."""

from duebell.client.models import Key, Model, Project


class Me(Model, frozen=True):
    key: Key
    project: Project
