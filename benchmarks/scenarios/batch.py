"""A node's peak memory through the largest batches: one that creates, and one that then replaces."""

import uuid
from functools import partial

import msgspec

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.report import Row, Target
from benchmarks.server import exchange, serving
from benchmarks.timing import RoundFailed

OPERATIONS = 1000
# About 15 kB each. Small values cost the most to decode, and one emoji makes Python's text four times wider.
DATA = {
    "text": "x" * 15_000,
    "text with an emoji": "\N{BELL}" + "x" * 15_000,
    "small objects": [{"a": 1}] * 1875,
    "fractions": [0.5] * 3750,
}


def _batches(bench: Bench, database: str, shape: str) -> None:
    with bench.stores.empty(database) as store, serving(store) as server:
        endpoint = server.add_endpoint("http://127.0.0.1/never-called")
        for description, expected in (("first", "created"), ("second", "replaced")):
            schedule = {"at": "2999-01-01T00:00:00Z", "endpoint": endpoint, "description": description}
            operations = [
                {"op": "put", "ref": f"job-{number}", "schedule": schedule | {"data": DATA[shape]}}
                for number in range(bench.scaled(OPERATIONS))
            ]
            # As the SDK sends it. The node then also keeps the answer.
            headers = {"Idempotency-Key": uuid.uuid4().hex}
            status, answer = exchange(server.port, "POST", "/v1/batch", {"operations": operations}, headers)
            results = msgspec.json.decode(answer)["results"] if status == 200 else []
            if [each.get("result") for each in results] != [expected] * len(operations):
                raise RoundFailed(f"the batch answered {status}: {answer[:500]!r}")
        bench.results.record(f"batch of {shape}", database, server.peak_resident_megabytes())


def turns(bench: Bench) -> list[Turn]:
    return [
        Turn(f"batch of {shape}/{database}", partial(_batches, bench, database, shape))
        for database in bench.databases
        for shape in DATA
    ]


def rows(bench: Bench) -> list[Row]:
    work = f"peak memory in a {15 * bench.scale:g} MB batch of"
    return [Row(f"{work} {shape}", f"batch of {shape}", "MB", target=Target("under", 300)) for shape in DATA]


BATCH = Scenario(rows, turns)
