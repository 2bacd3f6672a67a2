"""The signed call that every peer makes, with a body of the same shape as Duebell's."""

import base64
import hmac
import os
import time

import aiohttp
import msgspec
from yarl import URL

# Neither pgqueuer nor bare aiohttp gains from more.
CONNECTIONS = 100


class Caller:
    def __init__(self, url: str) -> None:
        self._url = URL(url)
        self._secret = os.urandom(32)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=CONNECTIONS), cookie_jar=aiohttp.DummyCookieJar()
        )

    async def call(self, number: int, planned_for: str) -> None:
        call_id = f"occ_{number:026}"
        body = msgspec.json.encode(
            {
                "type": "schedule.due",
                "timestamp": planned_for,
                "schedule": {"id": f"sch_{number:026}", "key": f"peer:{number}", "revision": 1},
                "occurrence": {"id": call_id, "plannedFor": planned_for},
                "data": {"user": number},
            }
        )
        timestamp = str(int(time.time()))
        digest = hmac.digest(self._secret, f"{call_id}.{timestamp}.".encode() + body, "sha256")
        headers = {
            "content-type": "application/json",
            "webhook-id": call_id,
            "webhook-timestamp": timestamp,
            "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
        }
        async with self._session.post(self._url, data=body, headers=headers) as response:
            await response.read()
            response.raise_for_status()
