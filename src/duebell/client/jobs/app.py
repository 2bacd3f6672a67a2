"""An app's jobs: where they are declared, served and synced."""

import os
import re
from collections.abc import Callable
from datetime import tzinfo
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar, Unpack, overload
from wsgiref.types import WSGIApplication

from duebell.client.clients import Client
from duebell.client.definition import Timing
from duebell.client.errors import DuebellError, invalid
from duebell.client.inputs import Duration
from duebell.client.jobs import receiving
from duebell.client.jobs.job import Job, JobOptions, RepeatingJob, Task
from duebell.client.jobs.running import Running
from duebell.client.jobs.sync import SyncResult, sync
from duebell.client.verification import Headers, read_secret

P = ParamSpec("P")
R = TypeVar("R")
AnyJob = TypeVar("AnyJob", bound=Job[..., Any])

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")  # with no dot or colon, which end it in its keys


class Jobs:
    """`name` is the app's, and is unique in its project.

    `client` defaults to one for DUEBELL_URL and DUEBELL_API_KEY, and `secret` to DUEBELL_SECRET. The
    variables are read at each use, so declaring jobs needs none of them.
    """

    def __init__(self, name: str, *, client: Client | None = None, secret: str | None = None) -> None:
        if not _NAME.fullmatch(name):
            raise ValueError(f"{name!r} cannot name an app. Use up to 50 letters, digits, _ and -.")
        self.name = name
        self.by_name: dict[str, Job[..., Any]] = {}
        self.running = Running(self)
        self._client = client
        self._secret = secret

    def cron(
        self, expression: str, *, time_zone: str | tzinfo | None = None, **options: Unpack[JobOptions]
    ) -> Callable[[Callable[P, R]], RepeatingJob[P, R]]:
        """Run the function at these times: five fields, or a nickname like @daily."""
        return self._repeating({"cron": expression, "time_zone": time_zone}, options)

    def every(
        self, interval: Duration, **options: Unpack[JobOptions]
    ) -> Callable[[Callable[P, R]], RepeatingJob[P, R]]:
        """Run the function at this interval, of a minute or more, counted from its first sync."""
        return self._repeating({"every": interval}, options)

    @overload
    def task(self, function: Callable[P, R], /) -> Task[P, R]: ...
    @overload
    def task(self, /, **options: Unpack[JobOptions]) -> Callable[[Callable[P, R]], Task[P, R]]: ...
    def task(self, function: Callable[P, R] | None = None, /, **options: Unpack[JobOptions]) -> object:
        """Let the app schedule the function, with arguments."""

        def declare(function: Callable[P, R]) -> Task[P, R]:
            return self._add(Task(self, function, options))

        return declare if function is None else declare(function)

    def asgi(self) -> receiving.AsgiApp:
        """An app to mount, as in `app.mount("/jobs", jobs.asgi())`."""
        return receiving.AsgiApp(self)

    def wsgi(self, app: WSGIApplication | None = None, path: str = "/jobs") -> receiving.WsgiApp:
        """`app` with the jobs at `path`, or the jobs alone at every path."""
        return receiving.WsgiApp(self, app, path)

    def answer(self, body: bytes | str, headers: Headers) -> receiving.Answer:
        """Verify a call and run its job, for a view of your own or a test. It blocks."""
        return receiving.answer(self, body, headers)

    def sync(self, url: str | None = None, *, pull: bool = False, dry_run: bool = False) -> SyncResult:
        """Make the server match the code. `url` is where the app serves its jobs; `pull` is for workers."""
        return sync(self, url, pull, dry_run)

    @property
    def client(self) -> Client:
        variables = os.environ.get("DUEBELL_URL"), os.environ.get("DUEBELL_API_KEY")
        return self._client or _shared_client(*variables, os.getpid())

    @client.setter
    def client(self, client: Client) -> None:
        self._client = client

    @property
    def server_url(self) -> str | None:
        """Reports need no key, and so no client. None stands for DUEBELL_URL."""
        return self._client.url if self._client else None

    @property
    def secret(self) -> str | None:
        secret = (self._secret or os.environ.get("DUEBELL_SECRET", "")).strip()
        if not secret:
            return None
        try:
            read_secret(secret)
        except ValueError:
            raise invalid(f"The signing secret is not whsec_ followed by base64. {_MAKE_A_SECRET}") from None
        return secret

    def required_secret(self) -> str:
        if (secret := self.secret) is None:
            raise invalid(f"Calls to the app are signed, and it has no secret. {_MAKE_A_SECRET}")
        return secret

    def not_synced(self) -> DuebellError:
        detail = f"The server does not know the app {self.name}. Run `duebell sync` first."
        return DuebellError("not_found", detail, 404)

    def _repeating(
        self, timing: Timing, options: JobOptions
    ) -> Callable[[Callable[P, R]], RepeatingJob[P, R]]:
        if any(map(callable, timing.values())):
            raise TypeError('Say when it runs, as in @jobs.cron("0 9 * * MON") or @jobs.every(3600).')
        return lambda function: self._add(RepeatingJob(self, function, options, timing))

    def _add(self, job: AnyJob) -> AnyJob:
        if self.by_name.setdefault(job.name, job) is not job:
            raise ValueError(f"The app {self.name} has two jobs named {job.name}. Pass name= to one.")
        return job


_MAKE_A_SECRET = (
    "Set DUEBELL_SECRET, for the app and for sync, to the output of: echo whsec_$(openssl rand -base64 32)"
)


@lru_cache(maxsize=4)
def _shared_client(url: str | None, key: str | None, _process: int) -> Client:
    """A forked process must not use its parent's connections."""
    return Client(url, key)
