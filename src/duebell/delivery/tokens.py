"""The node's OAuth tokens: one for each client, fetched once however many calls want it."""

import asyncio
from collections import OrderedDict
from functools import partial
from time import monotonic

from duebell.delivery.pool import Pool
from duebell.delivery.token_requests import OAuthClient, Token, fetch_token, token_failure

_KEPT_TOKENS = 16_384


class Tokens:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._tokens: OrderedDict[OAuthClient, Token] = OrderedDict()  # oldest first
        self._fetches: dict[OAuthClient, asyncio.Task[Token]] = {}

    async def get(self, client: OAuthClient, timeout_seconds: float, refused: Token | None) -> Token:
        """Never `refused`, which a receiver has just answered with 401."""
        token = self._tokens.get(client)
        if token and token is refused:
            token.renew_at = 0
        if token and monotonic() < token.renew_at:
            return token
        if client not in self._fetches:
            # A task of its own, so that it outlives a call that is given up or runs out of time.
            fetch = asyncio.create_task(fetch_token(self._pool, client, token.login if token else None))
            fetch.add_done_callback(partial(self._keep, client))
            self._fetches[client] = fetch
        try:
            async with asyncio.timeout(timeout_seconds):
                return await asyncio.shield(self._fetches[client])
        except TimeoutError:
            raise token_failure("gave no token in time; check it, or raise maxDurationSeconds.") from None

    async def close(self) -> None:
        for fetch in self._fetches.values():
            fetch.cancel()
        await asyncio.gather(*self._fetches.values(), return_exceptions=True)

    def _keep(self, client: OAuthClient, fetch: asyncio.Task[Token]) -> None:
        del self._fetches[client]
        if not fetch.cancelled() and not fetch.exception():
            self._tokens[client] = fetch.result()
            self._tokens.move_to_end(client)
            if len(self._tokens) > _KEPT_TOKENS:
                self._tokens.popitem(last=False)
