"""`client.destinations`: where a project's alerts go."""

import builtins
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Literal

from duebell.client.models import Model
from duebell.client.resource import Driver, Resource, operation
from duebell.client.steps import Steps, send
from duebell.client.wire import label_pairs, one_or_more, present, segment

Format = Literal["json", "slack", "email"]

_TEST_SECONDS = 10  # that the server waits for a test's outcome


class LastDelivery(Model, frozen=True):
    at: datetime
    outcome: str
    detail: str | None
    occurrence: str


class Destination(Model, frozen=True):
    name: str
    format: str
    endpoint: str | None
    url: str | None  # only the origin of a Slack webhook
    to: list[str]
    label: list[str]
    last_delivery: LastDelivery | None
    created_at: datetime
    updated_at: datetime


class Destinations(Resource[Driver]):
    @operation
    def put(
        self,
        name: str,
        *,
        format: Format = "json",
        endpoint: str | None = None,
        url: str | None = None,
        to: str | Iterable[str] | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> Steps[Destination]:
        """`json` needs an `endpoint`, and `email` needs `to`. `slack` needs a `url`, or keeps its own."""
        body = present(
            format=format, endpoint=endpoint, url=url, to=one_or_more(to), label=label_pairs(labels)
        )
        return send("PUT", _path(name), Destination, body, member="alert")

    @operation
    def list(self) -> Steps[builtins.list[Destination]]:
        return send("GET", "alert-destinations", list[Destination], member="alerts")

    @operation
    def read(self, name: str) -> Steps[Destination]:
        return send("GET", _path(name), Destination, member="alert")

    @operation
    def delete(self, name: str) -> Steps[Destination]:
        return send("DELETE", _path(name), Destination, member="alert")

    @operation
    def test(self, name: str) -> Steps[Destination]:
        """Send one now. If it has not gone within ten seconds, `last_delivery` is still the one before."""
        return send("POST", f"{_path(name)}/test", Destination, member="alert", extra_seconds=_TEST_SECONDS)


def _path(name: str) -> str:
    return f"alerts/{segment(name)}"
