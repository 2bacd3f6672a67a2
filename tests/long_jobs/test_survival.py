"""On the real clock, with a real proxy and a real kill."""

import threading

from duebell.client import LongJob, read_call
from tests.long_jobs.jobs import endings
from tests.support.marks import only_sqlite
from tests.support.nginx import nginx
from tests.support.postgres import free_port
from tests.support.waiting import eventually


@only_sqlite
def test_a_job_outlives_a_proxys_idle_limit_and_a_kill_of_the_node(spawn_server, receiver, tmp_path):
    port = str(free_port())
    server, finish = spawn_server("--port", port, clock=None), threading.Event()

    def work(call) -> None:
        with LongJob(read_call(call.body, call.headers), server.url) as job:
            finish.wait()
            job.message = "done"

    def answer(call) -> int:
        if call.path == "/plain":
            return finish.wait() and 200
        threading.Thread(target=work, args=(call,), daemon=True).start()
        return 202

    receiver.answer = answer
    with nginx(
        tmp_path, f"location / {{ proxy_pass {receiver.url('')}; proxy_read_timeout 500ms; }}"
    ) as proxy:
        server.put("job", url=f"{proxy}/job", delaySeconds=0, delivery={"completion": "callback"})
        eventually(lambda: (server.history("job")[0]["openAttempt"] or {}).get("acceptedAt"))
        server.put("plain", url=f"{proxy}/plain", delaySeconds=0, retry={"maxAttempts": 1})
        eventually(lambda: server.states("plain") == ["terminal_failed"])  # so the proxy does cut calls

        server.kill()
        finish.set()
        restarted = spawn_server("--port", port, clock=None)
        eventually(lambda: restarted.states("job") == ["succeeded"])

    assert [call.path for call in receiver.calls] == ["/job", "/plain"]
    assert endings(restarted, "job") == [("succeeded", None)]
    assert "/v1/reports" not in server.log() + restarted.log()
