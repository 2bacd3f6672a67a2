"""The two clients. They have the same methods, which `AsyncClient` awaits."""

import os
from typing import Generic, Self

from duebell.client.administration import Clock, Keys, Projects
from duebell.client.backups import Backups
from duebell.client.calendars import Calendars
from duebell.client.connection import Connection
from duebell.client.destinations import Destinations
from duebell.client.drivers import Awaiting, Blocking
from duebell.client.encryption import Encryption
from duebell.client.endpoints import Alerts, Endpoints
from duebell.client.errors import DuebellError
from duebell.client.forecast import Forecast
from duebell.client.history import Events, Occurrences
from duebell.client.resource import Driver
from duebell.client.schedules import Schedules
from duebell.client.tzdata import TimeZoneData
from duebell.client.usage import Usage


class _Resources(Generic[Driver]):
    _driver_type: type[Driver]

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        project: str | None = None,
        timeout: float = 30,
        retries: int = 5,
    ) -> None:
        """The defaults are DUEBELL_URL, DUEBELL_API_KEY and DUEBELL_PROJECT. `timeout` is for each try.

        `project` is where the admin key acts. An empty one means the key's own.
        """
        key = (api_key or os.environ.get("DUEBELL_API_KEY", "")).strip()
        project = os.environ.get("DUEBELL_PROJECT", "") if project is None else project
        connection = Connection(url, key, timeout, retries, project.strip() or None)
        if not key:
            raise DuebellError("unauthenticated", "There is no key. Pass api_key, or set DUEBELL_API_KEY.")
        driver = self._driver_type(connection)
        self._driver: Driver = driver
        self.url = str(connection.url)
        self.schedules: Schedules[Driver] = Schedules(driver)
        self.occurrences: Occurrences[Driver] = Occurrences(driver)
        self.events: Events[Driver] = Events(driver)
        self.forecast: Forecast[Driver] = Forecast(driver)
        self.endpoints: Endpoints[Driver] = Endpoints(driver)
        self.alerts: Alerts[Driver] = Alerts(driver)
        self.destinations: Destinations[Driver] = Destinations(driver)
        self.calendars: Calendars[Driver] = Calendars(driver)
        self.usage: Usage[Driver] = Usage(driver)
        self.encryption: Encryption[Driver] = Encryption(driver)
        self.projects: Projects[Driver] = Projects(driver)
        self.keys: Keys[Driver] = Keys(driver)
        self.backups: Backups[Driver] = Backups(driver)
        self.clock: Clock[Driver] = Clock(driver)
        self.tzdata: TimeZoneData[Driver] = TimeZoneData(driver)


class Client(_Resources[Blocking]):
    """Threads may share one."""

    _driver_type = Blocking

    def close(self) -> None:
        self._driver.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Resources[Awaiting]):
    """For asyncio. The tasks of one event loop may share one."""

    _driver_type = Awaiting

    async def close(self) -> None:
        await self._driver.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
