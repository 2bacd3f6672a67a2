"""The only code that is written twice: carry out an operation's steps, by blocking or by awaiting."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from io import BytesIO
from itertools import count
from typing import BinaryIO, TypeVar, cast

import httpx
from socksio import SOCKSError

from duebell.client.connection import Connection
from duebell.client.steps import Pages, Request, Steps

T = TypeVar("T")

# httpx lets the second through when a proxy does not speak SOCKS.
_NO_ANSWER = (httpx.RequestError, SOCKSError)


class Blocking:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.http = httpx.Client(**connection.http_settings())

    def run(self, steps: Steps[T]) -> T:
        try:
            request = next(steps)
            while True:
                request = steps.send(self._exchange(request))
        except StopIteration as end:
            return cast(T, end.value)

    def iterate(self, fetch: Pages[T]) -> Iterator[T]:
        page = self.run(fetch(None))
        yield from page.items
        while page.next_cursor:
            page = self.run(fetch(page.next_cursor))
            yield from page.items

    def _exchange(self, request: Request) -> bytes:
        arguments, tries = self._connection.arguments(request), count(1)
        while True:
            failure: httpx.Response | Exception
            try:
                with self.http.stream(**arguments) as response:
                    if response.is_success:
                        body = _Body(request)
                        for chunk in response.iter_bytes():
                            body.write(chunk)
                        return body.content()
                    response.read()
                    failure = response
            except _NO_ANSWER as error:
                failure = error
            time.sleep(self._connection.pause_after(failure, next(tries)))


class Awaiting:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.http = httpx.AsyncClient(**connection.http_settings())

    async def run(self, steps: Steps[T]) -> T:
        try:
            request = next(steps)
            while True:
                request = steps.send(await self._exchange(request))
        except StopIteration as end:
            return cast(T, end.value)

    async def iterate(self, fetch: Pages[T]) -> AsyncIterator[T]:
        cursor = None
        while True:
            page = await self.run(fetch(cursor))
            for item in page.items:
                yield item
            if not (cursor := page.next_cursor):
                return

    async def _exchange(self, request: Request) -> bytes:
        arguments, tries = self._connection.arguments(request), count(1)
        while True:
            failure: httpx.Response | Exception
            try:
                async with self.http.stream(**arguments) as response:
                    if response.is_success:
                        body = _Body(request)
                        async for chunk in response.aiter_bytes():
                            body.write(chunk)
                        return body.content()
                    await response.aread()
                    failure = response
            except _NO_ANSWER as error:
                failure = error
            await asyncio.sleep(self._connection.pause_after(failure, next(tries)))


class _Body:
    """An answer as it arrives: in memory, or in the request's file, which a new try starts afresh."""

    def __init__(self, request: Request) -> None:
        self._memory = BytesIO()
        target: BinaryIO = request.into or self._memory
        target.seek(0)
        target.truncate()
        self.write = target.write

    def content(self) -> bytes:
        return self._memory.getvalue()
