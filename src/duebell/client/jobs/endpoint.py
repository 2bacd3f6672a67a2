"""The one endpoint that an app owns. It has the app's name."""

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from duebell.client.batches import EndpointChange
from duebell.client.connection import server_url
from duebell.client.errors import DuebellError, invalid
from duebell.client.models import Endpoint

if TYPE_CHECKING:
    from duebell.client.jobs.app import Jobs


@dataclass(frozen=True)
class EndpointPlan:
    stored: Endpoint | None
    settings: dict[str, Any]  # all of them for a new endpoint, and otherwise those that differ
    secret: str | None  # if the server does not have it yet

    def differences(self) -> list[str]:
        lines = []
        if "url" in self.settings:
            before = f"{self.stored.url} -> " if self.stored else ""
            lines.append(f"url: {before}{self.settings['url']}")
        if "mode" in self.settings:
            lines.append("mode: pull")
        if self.secret and self.stored:
            lines.append("secret: changed; the old one signs too, for 24 hours")
        return lines


def plan_endpoint(jobs: "Jobs", url: str | None, pull: bool) -> EndpointPlan:
    """With neither `url` nor `pull`, one that exists stays where it is."""
    if url is not None and pull:
        raise invalid("Give the app's URL or choose pull, not both: workers are not called.")
    url = None if url is None else _mount_url(jobs, url)
    stored = next(jobs.client.endpoints.list(name=jobs.name), None)
    if stored is None:
        if pull:
            return EndpointPlan(None, {"mode": "pull"}, None)
        if url is None:
            raise invalid(
                "Say where the jobs run: give the URL at which the app serves them, or choose pull."
            )
        secret = jobs.required_secret()
        return EndpointPlan(None, {"url": url, "description": _description(secret)}, secret)
    _refuse_if_unfit(jobs, stored, "pull" if pull else "push" if url else stored.mode)
    settings = {"url": url} if url and url != stored.url else {}
    if stored.mode == "push" and jobs.secret and stored.description != _description(jobs.secret):
        return EndpointPlan(stored, settings | {"description": _description(jobs.secret)}, jobs.secret)
    return EndpointPlan(stored, settings, None)


def apply_endpoint(jobs: "Jobs", plan: EndpointPlan) -> None:
    endpoints, owner = jobs.client.endpoints, _owner(jobs)
    if plan.stored is None:
        settings: dict[str, Any] = plan.settings | {"name": jobs.name, "secret": plan.secret}
        change = EndpointChange.create(file=owner, **settings)
    else:
        if plan.secret:  # first, since the description records that this was done
            endpoints.rotate_secret(plan.stored.id, secret=plan.secret)
        change = EndpointChange.update(plan.stored.id, file=owner, **plan.settings)
    [result] = endpoints.batch([change])
    if problem := result.problem:
        raise DuebellError(problem.code, f"The endpoint {jobs.name}: {problem.detail}", problem.status)


def _refuse_if_unfit(jobs: "Jobs", stored: Endpoint, mode: str) -> None:
    if stored.owner != _owner(jobs):
        detail = f"The endpoint named {jobs.name} was not made by sync. Rename it, or the app."
    elif stored.mode != mode:
        detail = (
            f"The endpoint {jobs.name} has the mode {stored.mode}, which cannot change. "
            f"Run `duebell endpoints update {jobs.name} --name {jobs.name}-old` and sync again. "
            "Tasks that wait stay on the old one."
        )
    else:
        return
    raise DuebellError("state_conflict", detail, 409)


def _mount_url(jobs: "Jobs", given: str) -> str:
    """With a final slash: Starlette redirects a mount's bare path, and Duebell follows no redirect."""
    try:
        parts = urlsplit(given.strip())
        origin = server_url(f"{parts.scheme}://{parts.netloc}")
    except (ValueError, DuebellError):
        raise invalid(
            "The app's URL must be like https://shop.example.com/jobs, with no credentials."
        ) from None
    path = parts.path.rstrip("/")
    if f"{origin}{path}" == jobs.client.url:
        raise invalid("That is Duebell's own URL. Give the one at which the app serves its jobs.")
    return parts._replace(path=f"{path}/").geturl()


def _owner(jobs: "Jobs") -> str:
    """An owner also keeps a schedules file from changing the endpoint."""
    return f"app:{jobs.name}"


def _description(secret: str) -> str:
    """A secret cannot be read back, so its fingerprint tells sync when it has changed."""
    fingerprint = hashlib.sha256(secret.encode()).hexdigest()[:12]
    return f"Kept by duebell sync. The secret's fingerprint is {fingerprint}."
