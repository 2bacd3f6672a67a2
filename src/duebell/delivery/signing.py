"""Standard Webhooks 1.0 signatures."""

import hmac
from base64 import b64decode, b64encode
from functools import lru_cache


def signed_headers(
    secrets: tuple[str, ...], webhook_id: str, attempt: int, now: float, body: bytes
) -> dict[str, str]:
    """`now` is Unix seconds."""
    timestamp = str(int(now))
    return {
        "webhook-id": webhook_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": sign(secrets, webhook_id, timestamp, body),
        "duebell-attempt": str(attempt),
    }


def sign(secrets: tuple[str, ...], webhook_id: str, timestamp: str, body: bytes) -> str:
    """The value of `webhook-signature`: one signature for each `whsec_` secret."""
    content = f"{webhook_id}.{timestamp}.".encode() + body
    signatures = []
    for secret in secrets:
        mac = _keyed_mac(secret).copy()
        mac.update(content)
        signatures.append("v1," + b64encode(mac.digest()).decode())
    return " ".join(signatures)


@lru_cache(maxsize=32_768)
def _keyed_mac(secret: str) -> hmac.HMAC:
    """Copying a keyed HMAC is cheaper than keying a new one."""
    return hmac.new(b64decode(secret.removeprefix("whsec_")), digestmod="sha256")
