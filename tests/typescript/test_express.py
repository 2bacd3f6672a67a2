"""examples/express."""

import socket

import httpx

from tests.support.waiting import eventually
from tests.typescript.commands import run, running


def test_the_shop_reminds_and_exports(app, environment, server):
    with socket.create_server(("127.0.0.1", 0)) as free:
        environment["PORT"] = str(free.getsockname()[1])
    run("node", "setup.js", cwd=app, env=environment)
    environment["DUEBELL_SECRET"] = run("node", "setup.js", cwd=app, env=environment).stdout

    with running("node", "app.js", cwd=app, env=environment) as process:
        url = process.stdout.readline().removeprefix("Listening on ").strip()
        with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=60) as shop:
            for booking, hour in [(7, "01"), (8, "01"), (7, "02")]:
                when = {"remindAt": f"2027-01-01T{hour}:00:00.000Z"}
                assert shop.put(f"/bookings/{booking}", json=when).json() == when
            assert shop.delete("/bookings/8").status_code == 204
            assert shop.put("/bookings/9", json={"remindAt": "soon"}).status_code == 400
            assert shop.post("/jobs", json={"data": {"job": "remind", "booking": 6}}).status_code == 401

        server.advance("2027-01-01T03:00:00Z")
        eventually(lambda: server.states("nightly-export")[0] == "succeeded")
        process.kill()
        assert process.stdout.read() == "Reminder for booking 7\n"

    [attempt] = server.attempts(server.history("nightly-export")[0]["id"])
    assert (attempt["responseStatus"], attempt["message"]) == (202, "Exported 3 of 3 parts")
