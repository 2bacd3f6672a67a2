"""PostgreSQL as the victim of faults: it restarts, its clock steps, and it fails over."""

import time
from contextlib import ExitStack

from tests.chaos.network import Network
from tests.support.clocks import SteppedClock
from tests.support.postgres import Cluster

# Long enough for the calls that were claimed before to have gone out, so that later ones show a recovery.
WITHOUT_PRIMARY_SECONDS = 1.0


class Database(ExitStack):
    """`url` always leads to the primary, as a managed database's name does."""

    def __enter__(self):
        self.failovers: list[float] = []  # when each new primary became reachable, in Unix seconds
        self._clock = self.enter_context(SteppedClock())
        self._primary = self.enter_context(Cluster(env=self._clock.env))
        self._former: Cluster | None = None
        self._network = Network(self._primary.new_database())
        self.callback(self._network.close)
        self.url = self._network.url
        return self

    def drop_connections(self) -> None:
        self._network.drop_connections()

    def restart(self, mode: str, outage_seconds: float) -> None:
        self._primary.stop(mode)
        time.sleep(outage_seconds)
        self._primary.start()

    def step_clock(self, offset_seconds: float, for_seconds: float) -> None:
        self._clock.set_offset(offset_seconds)
        time.sleep(for_seconds)
        self._clock.set_offset(0)

    def fail_over(self) -> None:
        """The old primary comes back read-only, and keeps the connections that are made to it meanwhile."""
        if self._former:
            self._former.discard()
        standby = self.enter_context(Cluster(env=self._clock.env, primary=self._primary))
        self._primary.demote("recovery")
        time.sleep(WITHOUT_PRIMARY_SECONDS)
        standby.promote()
        self._network.lead_to(standby.port)
        self._former, self._primary = self._primary, standby
        self.failovers.append(time.time())
