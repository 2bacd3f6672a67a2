"""`client.endpoints` and `client.alerts`."""

import builtins
from collections.abc import Callable, Iterable
from typing import Unpack

from msgspec.structs import asdict

from duebell.client.answers import (
    AlertSettings,
    Call,
    EndpointResult,
    NewEndpointAnswer,
    SecretAnswer,
    UpdatedEndpoint,
)
from duebell.client.batches import EndpointChange, send_batches
from duebell.client.inputs import Duration, EndpointSettings
from duebell.client.models import Advice, Endpoint, Model, Page
from duebell.client.resource import Driver, Resource, listing, operation
from duebell.client.steps import Pages, Steps, pages, send
from duebell.client.wire import fields, present, segment


class _UpdateAnswer(Model, frozen=True):
    endpoint: Endpoint
    warnings: list[Advice]


class Endpoints(Resource[Driver]):
    """Each `id` may be the endpoint's name."""

    @operation
    def create(
        self,
        url: str | None = None,
        *,
        secret: str | None = None,
        idempotency_key: str | None = None,
        **settings: Unpack[EndpointSettings],
    ) -> Steps[NewEndpointAnswer]:
        """Create an endpoint. Its signing secret is made unless you bring one, and is shown only here."""
        body = present(url=url, secret=secret) | fields(settings)
        return send("POST", "endpoints", NewEndpointAnswer, body, idempotency_key=idempotency_key)

    @listing
    def list(
        self, *, name: str | None = None, url: str | None = None, limit: int | None = None
    ) -> Pages[Endpoint]:
        return pages("endpoints", Page[Endpoint], limit, name=name, url=url)

    @operation
    def read(self, id: str) -> Steps[Endpoint]:
        return _endpoint("GET", segment(id))

    @operation
    def update(
        self, id: str, *, url: str | None = None, merge: bool = False, **settings: Unpack[EndpointSettings]
    ) -> Steps[UpdatedEndpoint]:
        """A setting left out stays, and None restores its default.

        A map is replaced whole. With `merge`, only the names in it change, and None removes one.
        """
        body = present(url=url, merge=merge or None) | fields(settings)
        answer = yield from send("PATCH", f"endpoints/{segment(id)}", _UpdateAnswer, body)
        return UpdatedEndpoint(**asdict(answer.endpoint), warnings=answer.warnings)

    @operation
    def batch(
        self,
        changes: Iterable[EndpointChange],
        *,
        on_results: Callable[[builtins.list[EndpointResult]], object] | None = None,
    ) -> Steps[builtins.list[EndpointResult]]:
        """Any number of creates and updates, sent as `schedules.batch` sends its changes."""
        return send_batches("batch/endpoints", list[EndpointResult], changes, on_results)

    @operation
    def delete(self, id: str) -> Steps[Endpoint]:
        """Delete an endpoint that nothing uses."""
        return _endpoint("DELETE", segment(id))

    @operation
    def pause(self, id: str) -> Steps[Endpoint]:
        """Hold its calls, without spending attempts."""
        return _endpoint("POST", f"{segment(id)}/pause")

    @operation
    def resume(self, id: str) -> Steps[Endpoint]:
        return _endpoint("POST", f"{segment(id)}/resume")

    @operation
    def probe(self, id: str) -> Steps[Endpoint]:
        """Try an endpoint that is down now, rather than at its next probe."""
        return _endpoint("POST", f"{segment(id)}/probe")

    @operation
    def claim(self, id: str, *, max: int = 1, wait: Duration = 0) -> Steps[builtins.list[Call]]:
        """Take calls from a pull endpoint, waiting up to 30 seconds for the first. Report on each."""
        body = fields({"max": max, "wait_seconds": wait})
        path = f"endpoints/{segment(id)}/claim"
        return send("POST", path, list[Call], body, member="calls", extra_seconds=body["waitSeconds"])

    @operation
    def rotate_secret(
        self, id: str, *, secret: str | None = None, revoke_old: bool = False
    ) -> Steps[SecretAnswer]:
        """Each old secret signs too for its own 24 hours, unless `revoke_old` ends them all now."""
        body = present(secret=secret, revokeOld=revoke_old or None)
        return send("POST", f"endpoints/{segment(id)}/rotate-secret", SecretAnswer, body)


class Alerts(Resource[Driver]):
    @operation
    def read(self) -> Steps[AlertSettings]:
        return send("GET", "alerts", AlertSettings)

    @operation
    def configure(self, endpoint: str | None) -> Steps[AlertSettings]:
        """Send the project's alerts to the endpoint with this name or id. None turns them off."""
        return send("PUT", "alerts", AlertSettings, {"endpoint": endpoint})


def _endpoint(method: str, path: str) -> Steps[Endpoint]:
    return send(method, f"endpoints/{path}", Endpoint, member="endpoint")
