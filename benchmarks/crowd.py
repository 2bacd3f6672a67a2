"""Stores crowded with schedules that never come due."""

from collections.abc import Mapping
from dataclasses import dataclass

from benchmarks.bench import Bench
from benchmarks.loader import FAR_FUTURE, ZONES, Definition, load
from benchmarks.server import Server, serving
from benchmarks.stores import Store

LARGE = 1_000_000
SMALL = 10_000
SCHEDULES_PER_TENANT = 100
PAUSED_TENANT = 0
TENANT_WITH_OWN_ENDPOINT = 1


@dataclass(frozen=True)
class Crowd:
    """Daily crons and one-shots in equal parts, dealt out to tenants.

    A tenant has as many schedules in a small store as in a large one, scattered all through it. So a
    filtered page is as long in both, and is cheap in the large one only if an index finds it.
    """

    size: int

    @classmethod
    def scaled(cls, bench: Bench, size: int) -> "Crowd":
        # Large and small stay apart, and have enough tenants, at any scale.
        return cls(max(bench.scaled(size), size // 200, 10 * SCHEDULES_PER_TENANT))

    def tenant(self, number: int) -> int:
        return number % (self.size // SCHEDULES_PER_TENANT)

    def key(self, number: int) -> str:
        return f"tenant-{self.tenant(number)}:{number}"

    def definition(self, number: int, endpoint: str) -> Definition:
        daily = {"cron": f"{number % 60} {number % 24} * * *", "timeZone": ZONES[number // 2 % len(ZONES)]}
        return {
            **({**daily, "startsAt": FAR_FUTURE} if number % 2 else {"at": FAR_FUTURE}),
            "endpoint": endpoint,
            "labels": {"tenant": str(self.tenant(number))},
            "paused": self.tenant(number) == PAUSED_TENANT,
            "data": {"user": number},
        }

    def endpoint_of(self, server: Server, number: int) -> str:
        return str(server.request("GET", f"/v1/schedules/{self.key(number)}")["schedule"]["endpoint"])

    def store(self, bench: Bench, database: str) -> Store:
        """This run's one copy of the kept store. Scenarios add to it, which can only make it slower."""
        if (database, self.size) not in bench.shared_stores:
            name = f"crowd_{self.size}"
            bench.stores.keep(name, database, lambda store: self.fill(bench, store))
            copy = bench.stores.copy_of(name, database)
            bench.shared_stores[database, self.size] = bench.cleanup.enter_context(copy)
        return bench.shared_stores[database, self.size]

    def fill(self, bench: Bench, store: Store, variables: Mapping[str, str] | None = None) -> None:
        with serving(store, variables=variables) as server:
            common, own = (server.add_endpoint(bench.sink.route().url) for _ in range(2))

            def schedule(number: int) -> tuple[str, Definition]:
                endpoint = own if self.tenant(number) == TENANT_WITH_OWN_ENDPOINT else common
                return self.key(number), self.definition(number, endpoint)

            load(server, self.size, schedule)
