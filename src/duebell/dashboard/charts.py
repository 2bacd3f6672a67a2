"""Bar charts of a day, as numbers for a template to draw. Across is in percent, and up is in pixels."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from duebell.dashboard.clock import Clock, counted, duration
from duebell.dashboard.sentences import Tone
from duebell.rules.activity import LATENESS_BOUNDS, PASSED_OVER, PERIOD, lateness_counts
from duebell.service.endpoints.forecast import ForecastAnswer
from duebell.timing.instants import DAY, MINUTE, SECOND, Instant, parse_instant

HEIGHT = 112
# One failure among a million successes must still show.
THINNEST = 2

_LATENESS_WORDS = (*(f"within {duration(bound)}" for bound in LATENESS_BOUNDS), "over 1 h late")

Activity = Mapping[Instant, Counter[str]]


class Piece(NamedTuple):
    y: float
    height: float
    tone: Tone


class Bar(NamedTuple):
    x: float
    title: str
    pieces: list[Piece]


class Chart(NamedTuple):
    bars: list[Bar]
    bar_width: float
    levels: list[tuple[float, str]]
    hours: list[tuple[float, str]]
    height: int = HEIGHT


class Outcomes(NamedTuple):
    succeeded: int
    skipped: int
    failed: int

    @classmethod
    def of(cls, totals: Counter[str]) -> "Outcomes":
        skipped = totals["skipped_stale:late"] + totals["skipped_overlap"] + totals[PASSED_OVER]
        return cls(totals["succeeded"], skipped, totals["terminal_failed"] + totals["ambiguous"])


def on_time_share(totals: Counter[str]) -> str | None:
    """Of first attempts, those that started within a second. Rounded down, so that 100% means all."""
    counts = lateness_counts(totals)
    on_time = sum(counts[: LATENESS_BOUNDS.index(SECOND) + 1])
    return f"{on_time * 1000 // sum(counts) / 10:g}%" if any(counts) else None


def outcome_chart(activity: Activity, clock: Clock) -> Chart:
    outcomes = {start: Outcomes.of(totals) for start, totals in activity.items()}
    top = _round_up(max(map(sum, outcomes.values())))
    stacks = {
        start: (
            f"{each.succeeded:,} succeeded, {each.skipped:,} skipped, {each.failed:,} failed",
            _stack(list(zip(each, ("good", "warn", "bad"), strict=True)), top),
        )
        for start, each in outcomes.items()
        if any(each)
    }
    return _chart(list(activity), stacks, _count_levels(top), clock)


def lateness_chart(activity: Activity, clock: Clock) -> Chart:
    """Each bar reaches the band that holds the 99th percentile. The bands grow about tenfold."""
    bands, stacks = len(_LATENESS_WORDS), {}
    for start, totals in activity.items():
        counts = lateness_counts(totals)
        if total := sum(counts):
            band = next(place for place, below in enumerate(accumulate(counts)) if below >= 0.99 * total)
            tone: Tone = "busy" if band <= LATENESS_BOUNDS.index(SECOND) else "warn"
            title = f"99th percentile of {counted(total, 'start')}: {_LATENESS_WORDS[band]}"
            stacks[start] = title, _stack([(band + 1, tone)], bands)
    levels = [
        (HEIGHT * (1 - (place + 1) / bands), duration(bound))
        for place, bound in enumerate(LATENESS_BOUNDS)
        if place % 2 == 0
    ]
    return _chart(list(activity), stacks, [(HEIGHT, ""), *levels], clock)


def forecast_chart(forecast: ForecastAnswer, clock: Clock) -> Chart:
    calls = {parse_instant(each["at"], ""): each["calls"] for each in forecast["buckets"]}
    first = parse_instant(forecast["from"], "") // PERIOD * PERIOD
    top = _round_up(max(calls.values(), default=0))
    stacks = {
        start: (counted(count, "call"), _stack([(count, "busy")], top)) for start, count in calls.items()
    }
    return _chart(range(first, first + DAY + 1, PERIOD), stacks, _count_levels(top), clock)


def _chart(
    starts: Sequence[Instant],
    stacks: Mapping[Instant, tuple[str, list[Piece]]],
    levels: list[tuple[float, str]],
    clock: Clock,
) -> Chart:
    width = 100 / len(starts)
    places = {start: round((start - starts[0]) / PERIOD * width, 2) for start in (*starts, *stacks)}
    bars = [
        Bar(places[start], f"{clock.hour(start)} to {clock.hour(start + PERIOD)}: {title}", pieces)
        for start, (title, pieces) in stacks.items()
    ]
    hours = [(places[start], clock.hour(start)) for start in starts[2:-3]]
    marked = [(x, hour) for x, hour in hours if int(hour[:2]) % 4 == 0 and int(hour[3:]) * MINUTE < PERIOD]
    return Chart(bars, round(0.75 * width, 2), levels, marked)


def _stack(counts: Sequence[tuple[int, Tone]], top: int) -> list[Piece]:
    pieces, y = [], float(HEIGHT)
    for count, tone in counts:
        if count:
            height = round(max(THINNEST, HEIGHT * count / top), 1)
            y = round(y - height, 1)
            pieces.append(Piece(y, height, tone))
    return pieces


def _round_up(count: int) -> int:
    """To a round number whose half is whole and round too."""
    magnitude = int(10 ** math.floor(math.log10(max(count, 1))))
    tops = (tenths * magnitude // 10 for tenths in (10, 12, 16, 20, 30, 40, 50, 60, 80, 100))
    return next(top for top in tops if top >= max(count, 2) and top % 2 == 0)


def _count_levels(top: int) -> list[tuple[float, str]]:
    def short(count: int) -> str:
        return (
            f"{count / 10**6:g}M" if count >= 10**6 else f"{count / 1000:g}k" if count >= 1000 else str(count)
        )

    return [(HEIGHT, "0"), (HEIGHT / 2, short(top // 2)), (0, short(top))]
