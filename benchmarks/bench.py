"""What a scenario is, and what it is given to work with."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.report import Row
from benchmarks.results import Results
from benchmarks.sink import Sink, running_sink
from benchmarks.stores import Store, Stores
from benchmarks.timing import LoadPace


@dataclass
class Bench:
    databases: Sequence[str]
    rounds: int
    scale: float
    with_peers: bool
    scratch: Path
    sink: Sink
    stores: Stores
    # Closed when the run ends; for what lasts from round to round.
    cleanup: ExitStack
    results: Results = field(default_factory=Results)
    paces: defaultdict[str, LoadPace] = field(default_factory=lambda: defaultdict(LoadPace))
    shared_stores: dict[tuple[str, int], Store] = field(default_factory=dict)

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))


@dataclass(frozen=True)
class Turn:
    """One contestant's part of a round. Scenarios that ask for turns of one name share a single turn."""

    name: str
    run: Callable[[], None]


@dataclass(frozen=True)
class Scenario:
    rows: Callable[[Bench], list[Row]]
    # Does any slow preparation, and gives the turns of one round.
    turns: Callable[[Bench], list[Turn]]
    # Too long for the gaps between cron rushes, so it runs after the other scenarios.
    long: bool = False
    # Its turns run once and divide themselves into rounds.
    once: bool = False


@contextmanager
def open_bench(
    databases: Sequence[str], rounds: int, scale: float, with_peers: bool, keep: Path | None
) -> Iterator[Bench]:
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="duebell-bench-")))
        scratch.chmod(0o755)  # PostgreSQL may run as another user
        keep = keep or scratch / "kept"
        keep.mkdir(parents=True, exist_ok=True)
        sink = cleanup.enter_context(running_sink(scratch / "sink"))
        stores = Stores(scratch, keep, cleanup)
        yield Bench(databases, rounds, scale, with_peers, scratch, sink, stores, cleanup)
