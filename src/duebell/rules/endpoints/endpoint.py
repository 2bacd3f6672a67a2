"""Where calls go, and the state that holds its limits across nodes."""

import msgspec
from msgspec import Struct

from duebell.definition.stored_json import read_or
from duebell.rules.occurrences.occurrence import Hold
from duebell.rules.refusals import Refusal
from duebell.timing.instants import DAY, Instant, format_instant

DEFAULT_MAX_CONCURRENCY = 100
MOST_OLD_SECRETS = 5


class Endpoint(Struct, array_like=True, gc=False):
    id: str
    project_id: str
    url: str
    normal_url: str  # what look-ups by URL compare
    secret: str
    created_at: Instant
    updated_at: Instant
    name: str | None = None
    description: str | None = None
    headers: str = "{}"
    secret_headers: str = "{}"
    secret_values: str = "{}"  # for each ${NAME} in the url
    old_secrets: str = "{}"  # each rotated secret, with the instant at which it stops signing
    max_concurrency: int = DEFAULT_MAX_CONCURRENCY
    max_per_second: int | None = None
    circuit_breaker: bool = True
    paused: bool = False
    owner: str | None = None  # the name of the schedules file that declares it

    wake_at: Instant | None = None  # when the worker can next do something for it
    open_calls: int = 0
    next_slot_us: int = 0  # real time, in microseconds: the earliest start that maxPerSecond allows

    failures: int = 0  # failed attempts in a row
    failed_occurrences: str = ""  # ids in that run of failures, as many as the breaker needs to count
    failed_schedules: str = ""  # ids, the most recent failure last
    down_since: Instant | None = None
    probe_at: Instant | None = None
    ramp: int | None = None  # the concurrency allowed while down or recovering
    awaited_reports: int = 0  # open attempts that are to be reported on
    accepted_calls: int = 0  # those of them that hold no connection; `open_calls` counts them too
    is_pull: bool = False  # then it has no url
    last_claim_at: Instant | None = None
    unclaimed_since: Instant | None = None  # a call has waited since then, with no worker asking
    parked_at: Instant | None = None  # since then its calls wait for their project to have room
    # What holds its calls, and the last halt and the last limit that did.
    hold: Hold | None = None
    last_halt: Hold | None = None
    halt_ended_at: Instant | None = None
    last_limit: Hold | None = None
    limit_ended_at: Instant | None = None
    auth: str | None = None  # JSON: OAuth client credentials
    client_certificate: str | None = None  # JSON: the certificate and its private key
    alert_name: str | None = None  # of the Slack or mail destination that owns it, and hides it from users

    @property
    def connected_calls(self) -> int:
        """What a probe or a ramp counts."""
        return self.open_calls - self.accepted_calls

    def old_secrets_in_use(self, now: Instant) -> dict[str, Instant]:
        """Each secret that still signs beside the current one, with when it stops. Newest first."""
        ends = read_or(self.old_secrets, dict[str, int], {})
        return {secret: until for secret, until in ends.items() if now < until}

    def signing_secrets(self, now: Instant) -> tuple[str, ...]:
        if self.old_secrets == "{}":  # spares most calls the decoding
            return (self.secret,)
        return (self.secret, *self.old_secrets_in_use(now))

    def rotate_secret(self, secret: str, revoke_old: bool, now: Instant) -> None:
        """One rotation too many is refused, since ending the oldest secret would cut its receiver off."""
        old = {} if revoke_old else {self.secret: now + DAY} | self.old_secrets_in_use(now)
        old.pop(secret, None)
        if len(old) > MOST_OLD_SECRETS:
            raise Refusal(
                "state_conflict",
                f"{MOST_OLD_SECRETS} old secrets still sign, which is the most. Rotate after "
                f"{format_instant(min(old.values()))}, when the first ends, or revoke them with revokeOld.",
            )
        self.secret, self.old_secrets = secret, msgspec.json.encode(old).decode()
