"""The Markdown table: medians, their spread and their ratios, held against the targets."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from benchmarks.results import Results
from benchmarks.stores import POSTGRESQL, SQLITE

COMPARISONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}
HEADINGS = ("work", "database", "rounds", "median (range)", "beside", "ratio", "target", "result")


@dataclass(frozen=True)
class Target:
    """A bound on a row's ratio if the row has a baseline, and otherwise on its median."""

    comparison: str
    bound: float


@dataclass(frozen=True)
class Baseline:
    label: str
    measure: str
    # Where the baseline runs, unless on the row's own database.
    database: str | None = None


@dataclass(frozen=True)
class Row:
    work: str
    measure: str
    unit: str
    beside: Baseline | None = None
    target: Target | None = None
    databases: tuple[str, ...] = (SQLITE, POSTGRESQL)


def table(rows: Iterable[Row], databases: Sequence[str], results: Results) -> str:
    cells = [_cells(row, db, results) for row in rows for db in databases if db in row.databases]
    return "\n".join(f"| {' | '.join(line)} |" for line in [HEADINGS, ["---"] * len(HEADINGS), *cells])


def summary(results: Results) -> Iterator[str]:
    yield "; ".join(f"{name} {value}" for name, value in results.setting.items())
    took = results.seconds_by_scenario
    yield f"Took {sum(took.values()):.0f} s: " + ", ".join(f"{name} {s:.0f} s" for name, s in took.items())
    yield from (f"FAILED: {failure}" for failure in results.failures)


def _cells(row: Row, database: str, results: Results) -> list[str]:
    values = results.values(row.measure, database)
    judged = median(values) if values else None
    beside = ratio = target = result = ""
    if row.beside:
        baseline = results.values(row.beside.measure, row.beside.database or database)
        beside = f"{row.beside.label}: {_spread(baseline, row.unit)}"
        judged = median(values) / median(baseline) if values and baseline else None
        ratio = "" if judged is None else f"{judged:.2f}"
    if row.target:
        target = f"{row.target.comparison} {row.target.bound:,g} {'times' if row.beside else row.unit}"
        if judged is not None:
            result = "met" if COMPARISONS[row.target.comparison](judged, row.target.bound) else "**missed**"
    return [row.work, database, str(len(values)), _spread(values, row.unit), beside, ratio, target, result]


def _spread(values: Sequence[float], unit: str) -> str:
    if not values:
        return "not measured"
    spread = f" ({_figure(min(values))} to {_figure(max(values))})" if len(values) > 1 else ""
    return f"{_figure(median(values))} {unit}{spread}"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
