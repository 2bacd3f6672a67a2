"""`client.endpoints` and `client.alerts`."""

from typing import Unpack

from duebell.client.answers import AlertSettings, SecretAnswer
from duebell.client.inputs import EndpointSettings
from duebell.client.models import Endpoint, Page
from duebell.client.resource import Driver, Resource, listing, operation
from duebell.client.steps import Pages, Steps, pages, send
from duebell.client.wire import fields, present, segment


class Endpoints(Resource[Driver]):
    @operation
    def create(
        self, url: str, *, idempotency_key: str | None = None, **settings: Unpack[EndpointSettings]
    ) -> Steps[SecretAnswer]:
        """Create an endpoint. Its signing secret is shown only here."""
        body = {"url": url} | fields(settings)
        return send("POST", "endpoints", SecretAnswer, body, idempotency_key=idempotency_key)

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
        self, id: str, *, url: str | None = None, **settings: Unpack[EndpointSettings]
    ) -> Steps[Endpoint]:
        """A setting left out stays, and None restores its default. Header maps are replaced whole."""
        return _endpoint("PATCH", segment(id), present(url=url) | fields(settings))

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
    def rotate_secret(self, id: str) -> Steps[SecretAnswer]:
        """Calls carry the old signature too for 24 hours."""
        return send("POST", f"endpoints/{segment(id)}/rotate-secret", SecretAnswer)


class Alerts(Resource[Driver]):
    @operation
    def read(self) -> Steps[AlertSettings]:
        return send("GET", "alerts", AlertSettings)

    @operation
    def configure(self, endpoint: str | None) -> Steps[AlertSettings]:
        """Send the project's alerts to the endpoint with this id. None turns them off."""
        return send("PUT", "alerts", AlertSettings, {"endpoint": endpoint})


def _endpoint(method: str, path: str, body: object = None) -> Steps[Endpoint]:
    return send(method, f"endpoints/{path}", Endpoint, body, member="endpoint")
