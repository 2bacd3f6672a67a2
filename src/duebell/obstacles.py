"""Whatever keeps this node from making calls that are due. /readyz and the log both tell of it from here."""

import logging
from typing import NamedTuple

log = logging.getLogger("duebell.node")


class _Obstacle(NamedTuple):
    why: str
    stays_ready: bool


class Obstacles:
    """Use it only on the event loop."""

    def __init__(self) -> None:
        self._by_subject: dict[str, _Obstacle] = {}

    def note(self, subject: str, why: str | None, *, stays_ready: bool = False, for_log: str = "") -> None:
        """Say how `subject` stands, as often as you like: None is all clear, and only a change is logged.

        `why` is a sentence that anyone may read, since /readyz needs no key. Names of hosts and files go in
        `for_log`. With `stays_ready`, /readyz gives the reason and still answers 200.
        """
        before = self._by_subject.get(subject)
        if why is not None:
            self._by_subject[subject] = _Obstacle(why, stays_ready)
            if before is None or before.why != why:
                log.warning("%s", why if for_log in why else f"{why} ({for_log})")
        elif before is not None:
            del self._by_subject[subject]
            log.info("The trouble with the %s is over", subject)

    @property
    def reasons(self) -> str:
        return " ".join(dict.fromkeys(each.why for each in self._by_subject.values()))

    @property
    def is_ready(self) -> bool:
        return all(each.stays_ready for each in self._by_subject.values())
