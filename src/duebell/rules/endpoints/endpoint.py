"""Where calls go, and the state that holds its limits across nodes."""

from msgspec import Struct

from duebell.timing.instants import DAY, Instant

DEFAULT_MAX_CONCURRENCY = 100


class Endpoint(Struct, array_like=True, gc=False):
    id: str
    project_id: str
    url: str
    secret: str
    created_at: Instant
    updated_at: Instant
    name: str | None = None
    description: str | None = None
    headers: str = "{}"
    secret_headers: str = "{}"
    old_secret: str | None = None
    old_secret_until: Instant | None = None
    max_concurrency: int = DEFAULT_MAX_CONCURRENCY
    max_per_second: int | None = None
    circuit_breaker: bool = True
    paused: bool = False

    wake_at: Instant | None = None  # when the worker can next do something for it
    open_calls: int = 0
    next_slot_us: int = 0  # real time, in microseconds: the earliest start that maxPerSecond allows

    failures: int = 0  # failed attempts in a row
    failed_occurrences: str = ""  # ids in that run of failures, as many as the breaker needs to count
    failed_schedules: str = ""  # ids, the most recent failure last
    down_since: Instant | None = None
    probe_at: Instant | None = None
    ramp: int | None = None  # the concurrency allowed while down or recovering

    def rotate_secret(self, secret: str, now: Instant) -> None:
        self.old_secret, self.old_secret_until = self.secret, now + DAY
        self.secret = secret

    def signing_secrets(self, now: Instant) -> tuple[str, ...]:
        if self.old_secret and self.old_secret_until and now < self.old_secret_until:
            return (self.secret, self.old_secret)
        return (self.secret,)
