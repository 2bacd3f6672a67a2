import contextlib
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx

from tests.scheduling.january import at
from tests.support.waiting import eventually


def test_every_acknowledged_schedule_runs_after_kill_9(spawn_server, start_server, receiver):
    doomed = spawn_server()
    endpoint = doomed.add_endpoint(receiver.url())
    acknowledged, numbers = [], count()

    def create_until_killed():
        with contextlib.suppress(httpx.TransportError):
            for number in numbers:
                acknowledged.append(
                    doomed.put(f"job{number}", at=at("01:00"), endpoint=endpoint, data=number)
                )

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(create_until_killed) for _ in range(4)]
        try:
            eventually(lambda: len(acknowledged) >= 60)
        finally:
            doomed.kill()
    for writer in writers:
        writer.result()

    server = start_server()
    stored = {each["id"]: each for each in server.items("/v1/schedules", include="definition")}
    assert all(stored[each["schedule"]["id"]] == each["schedule"] for each in acknowledged)
    server.advance(at("02:00"))
    assert sorted(call.json["schedule"]["id"] for call in receiver.calls) == sorted(stored)
