"""Projects, and the keys that act in them."""

from typing import Literal

from msgspec import Struct

from duebell.timing.instants import Instant

Scope = Literal["schedules:read", "schedules:write", "endpoints:read", "endpoints:write", "endpoints:claim"]

DEFAULT_PROJECT = "default"


class Project(Struct, array_like=True, gc=False):
    id: str
    name: str
    created_at: Instant
    alert_endpoint_id: str | None = None


class ApiKey(Struct, array_like=True, gc=False):
    id: str
    project_id: str
    hash: str
    scopes: str  # separated by spaces
    description: str | None
    is_admin: bool
    created_at: Instant
    is_for_metrics: bool = False  # it reads every project's metrics, and has no scopes
    endpoint_id: str | None = None  # the only one whose calls it may claim
