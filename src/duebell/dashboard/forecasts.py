"""Keep each project's latest forecast, since making one can take seconds and no page may wait for that."""

import asyncio
from dataclasses import dataclass
from time import monotonic

from duebell.rules.activity import PERIOD
from duebell.rules.refusals import Refusal
from duebell.service.endpoints.forecast import ForecastAnswer, ForecastQuery, forecast
from duebell.service.requests.caller import Caller
from duebell.timing.instants import SECOND

LONGEST_WAIT_SECONDS = 0.05
# After a slow forecast comes a rest this many times as long, so that an open page costs calls very little.
REST_FACTOR = 50

_QUERY = {"bucketSeconds": PERIOD // SECOND, "limit": 4}


@dataclass
class KeptForecast:
    answer: ForecastAnswer | None = None
    problem: str | None = None
    is_slow: bool = False
    rests_until: float = 0
    task: asyncio.Task[None] | None = None


class Forecasts:
    def __init__(self) -> None:
        # By project and key prefix, which together decide what a caller sees.
        self._kept: dict[tuple[str, str | None], KeptForecast] = {}

    async def latest(self, caller: Caller) -> KeptForecast:
        """Fresh in a small project. In a large one it is the last that was made, or at first none."""
        caller.require("schedules:read")
        kept = self._kept.setdefault((caller.project_id, caller.key.key_prefix), KeptForecast())
        if (kept.task is None or kept.task.done()) and monotonic() >= kept.rests_until:
            kept.task = asyncio.create_task(_refresh(kept, caller))
            if not kept.is_slow:
                await asyncio.wait([kept.task], timeout=LONGEST_WAIT_SECONDS)
        return kept


async def _refresh(kept: KeptForecast, caller: Caller) -> None:
    started = monotonic()
    try:
        kept.answer, kept.problem = await forecast(caller, ForecastQuery.model_validate(_QUERY)), None
    except Refusal as refusal:
        kept.answer, kept.problem = None, refusal.detail
    took = monotonic() - started
    kept.is_slow = took > LONGEST_WAIT_SECONDS
    kept.rests_until = monotonic() + REST_FACTOR * took if kept.is_slow else 0
