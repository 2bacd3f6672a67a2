"""What the admin key manages: `client.projects`, `client.keys` and `client.clock`."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Unpack

from duebell.client.answers import ClockReading, Me, NewKeyAnswer
from duebell.client.inputs import Instant, ProjectSettings
from duebell.client.models import Key, Page, Project, Scope
from duebell.client.resource import Driver, Resource, listing, operation
from duebell.client.steps import Pages, Steps, pages, send
from duebell.client.wire import fields, present, segment


class Projects(Resource[Driver]):
    @operation
    def create(self, name: str) -> Steps[Project]:
        return send("POST", "projects", Project, {"name": name}, member="project")

    @listing
    def list(self, *, limit: int | None = None) -> Pages[Project]:
        return pages("projects", Page[Project], limit)

    @operation
    def read(self, ref: str) -> Steps[Project]:
        return send("GET", f"projects/{segment(ref)}", Project, member="project")

    @operation
    def update(self, ref: str, **settings: Unpack[ProjectSettings]) -> Steps[Project]:
        """A setting or a limit that is left out stays, and None removes it."""
        return send("PATCH", f"projects/{segment(ref)}", Project, fields(settings), member="project")

    @operation
    def delete(self, ref: str) -> Steps[Project]:
        """Delete an empty project, and its keys."""
        return send("DELETE", f"projects/{segment(ref)}", Project, member="project")


class Keys(Resource[Driver]):
    @operation
    def create(
        self,
        *,
        scopes: Sequence[Scope] = (),
        metrics: bool | None = None,
        project: str | None = None,
        description: str | None = None,
        endpoint: str | None = None,
        expires_at: Instant | None = None,
        key_prefix: str | None = None,
    ) -> Steps[NewKeyAnswer]:
        """Give `scopes`, or `metrics=True` for a key that reads all projects' metrics and nothing else."""
        body = present(scopes=scopes, metrics=metrics, project=project, description=description)
        body |= present(endpoint=endpoint, expires_at=expires_at, key_prefix=key_prefix)
        return send("POST", "keys", NewKeyAnswer, body)

    @listing
    def list(self, *, project: str | None = None, limit: int | None = None) -> Pages[Key]:
        return pages("keys", Page[Key], limit, project=project)

    @operation
    def revoke(self, id: str) -> Steps[Key]:
        return send("DELETE", f"keys/{segment(id)}", Key, member="key")

    @operation
    def me(self) -> Steps[Me]:
        """The key in use, and its project. Any key may read them."""
        return send("GET", "me", Me)


class Clock(Resource[Driver]):
    @operation
    def read(self) -> Steps[ClockReading]:
        """The time by which the server schedules. Any key may read it."""
        return send("GET", "clock", ClockReading)

    @operation
    def advance(
        self, to: Instant | timedelta, *, wait: bool = True, outage: bool = False
    ) -> Steps[ClockReading]:
        """Move a test clock to an instant, or by a timedelta, making every call that comes due on the way."""
        if isinstance(to, timedelta):
            to = (yield from send("GET", "clock", ClockReading)).now + to
        body = present(advance_to=to, wait=wait, outage=outage)
        return (yield from send("POST", "clock", ClockReading, body, slow=True))
