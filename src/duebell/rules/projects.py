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
    max_schedules: int | None = None
    max_endpoints: int | None = None
    max_per_second: int | None = None
    max_concurrency: int | None = None
    suspended: bool = False
    allowed_destinations: str | None = None  # networks separated by spaces; None leaves the server's

    wake_at: Instant | None = None  # its place in the line of projects that have work
    live_schedules: int = 0  # neither cancelled nor completed
    endpoints: int = 0
    open_calls: int = 0
    next_slot_us: int = 0  # as an endpoint's
    has_parked_endpoints: bool = False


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
    expires_at: Instant | None = None
    key_prefix: str | None = None  # it sees only the schedules whose key begins so
    last_used_at: Instant | None = None  # to the hour

    @property
    def name(self) -> str | None:
        return "admin" if self.is_admin else self.description
