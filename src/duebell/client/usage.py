"""`client.usage`."""

from datetime import date

from duebell.client.models import Model, Page, Project
from duebell.client.resource import Driver, Resource, listing, operation
from duebell.client.steps import Pages, Steps, pages, send


class Day(Model, frozen=True):
    date: date
    calls: int
    failed_calls: int


class ProjectUsage(Model, frozen=True):
    project: Project
    schedules: int
    endpoints: int
    open_calls: int
    overdue: int
    days: list[Day]


class Usage(Resource[Driver]):
    @operation
    def read(self) -> Steps[ProjectUsage]:
        """What the project holds, and its calls by day."""
        return send("GET", "usage", ProjectUsage)

    @listing
    def list(self, *, limit: int | None = None) -> Pages[ProjectUsage]:
        """Every project's, for the admin key."""
        return pages("usage/projects", Page[ProjectUsage], limit)
