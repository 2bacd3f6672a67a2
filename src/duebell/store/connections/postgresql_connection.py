"""A connection that gives up on a silent server.

TCP keepalives do not notice a frozen server, or a proxy that has lost the one behind it: the peer's kernel
goes on answering. A thread would wait on such a connection for ever.
"""

from collections.abc import Callable
from time import monotonic
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen

T = TypeVar("T")


class TimeLimitedConnection(psycopg.Connection[Any]):
    seconds_to_wait: Callable[[], float]  # for one answer; asked again and again during the wait

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        try:
            return super().wait(self._watched(gen), *arguments, **options)
        except psycopg.OperationalError as error:
            # Unless the server sent the error, a command is left half done and libpq may not know it.
            if error.sqlstate is None:
                self.pgconn.finish()  # marks it as broken, so the pool replaces it
            raise

    def _watched(self, gen: PQGen[T]) -> PQGen[T]:
        started = monotonic()
        try:
            wanted = next(gen)
            while True:
                ready = yield wanted
                if not ready and monotonic() - started > self.seconds_to_wait():
                    raise psycopg.OperationalError("the database did not answer in time")
                wanted = gen.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result
