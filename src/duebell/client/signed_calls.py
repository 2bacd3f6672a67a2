"""Make a call as Duebell would, for a test that hands it to a receiver without a socket."""

import uuid
from datetime import UTC, datetime

from duebell.client import wire
from duebell.client.answers import Call
from duebell.client.verification import read_secret


def signed_call(
    secret: str,
    data: object = None,
    *,
    key: str | None = None,
    planned_for: datetime | None = None,
    attempt: int = 1,
) -> Call:
    """Each has a new id, and passes `verify` for five minutes."""
    id, now = f"occ_{uuid.uuid4().hex}", datetime.now(UTC)
    envelope = wire.present(type="schedule.due", timestamp=planned_for or now) | {
        "schedule": {"id": "sch_test", "key": key, "revision": 1},
        "occurrence": wire.present(id=id, planned_for=planned_for or now),
        "data": data,
    }
    body = wire.encode(envelope).decode()
    headers = {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": read_secret(secret).sign(id, now, body),
        "duebell-attempt": str(attempt),
    }
    return Call(headers, body)
