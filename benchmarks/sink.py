"""The receiver: nginx on loopback, whose log says when each call arrived."""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import trustme

from benchmarks.process import accepts_connections, running
from benchmarks.timing import RoundFailed
from tests.support.postgres import free_port

# From the package libnginx-mod-http-echo. It lets nginx answer slowly.
ECHO_MODULE = "/usr/lib/nginx/modules/ngx_http_echo_module.so"
FLUSH_MS = 50
STALL_SECONDS = 60

CONFIGURATION = """
load_module {echo_module};
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {{ worker_connections 16000; }}
http {{
    log_format calls '$uri $msec $request_time $status $http_webhook_id $http_webhook_signature';
    access_log calls.log calls buffer=256k flush={flush_ms}ms;
    keepalive_requests 100000000;
    keepalive_timeout 600s;
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    uwsgi_temp_path temp;
    scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port} backlog=4096;
        listen 127.0.0.1:{tls_port} backlog=4096 ssl;
        ssl_certificate server.pem;
        ssl_certificate_key server.pem;
        ssl_protocols TLSv1.2 TLSv1.3;
        location /prompt/ {{ return 200 "ok"; }}
        location /accepting/ {{ return 202; }}
        location /slow/ {{ echo_read_request_body; echo_sleep $arg_seconds; echo ok; }}
    }}
}}
"""


class Route:
    """One URL of the sink, and the calls made to it."""

    def __init__(self, origin: str, number: int, answer_after_seconds: float, log: Path) -> None:
        # The same route without its delay, for a receiver that recovers.
        self.prompt_url = f"{origin}/prompt/{number}"
        self.accepting_url = f"{origin}/accepting/{number}"  # answers 202, and never reports
        slow_url = f"{origin}/slow/{number}?seconds={answer_after_seconds:.3f}"
        self.url = slow_url if answer_after_seconds else self.prompt_url
        self._mark = f"/{number} ".encode()
        self._log = log
        self._offset = log.stat().st_size
        self._unparsed = bytearray()
        self._seen = 0

    def wait_for(self, count: int) -> None:
        """Wait until `count` calls were answered. It only counts lines, which costs little."""
        progressed = time.monotonic()
        while self._seen < count:
            time.sleep(FLUSH_MS / 1000)
            if self.read_log():
                progressed = time.monotonic()
            elif time.monotonic() - progressed > STALL_SECONDS:
                raise RoundFailed(f"only {self._seen} of {count} calls arrived")

    def take_arrivals(self) -> dict[str, int]:
        """When each call since the last take began to arrive, by its id. Each must come once, signed."""
        time.sleep(2 * FLUSH_MS / 1000)
        self.read_log()
        lines, self._unparsed, self._seen = self._unparsed.splitlines(), bytearray(), 0
        arrivals: dict[str, int] = {}
        for line in lines:
            if self._mark not in line:
                continue
            _, answered, took, status, call, signature = line.decode().split(" ", 5)
            if status != "200" or not signature.startswith("v1,"):
                raise RoundFailed(f"a call was refused or unsigned: {line.decode()}")
            if call in arrivals:
                raise RoundFailed(f"{call} arrived twice")
            arrivals[call] = round(1000 * (float(answered) - float(took)))
        return arrivals

    def read_log(self) -> int:
        """Catch up with the log, and return how many of its new lines are calls to this route."""
        with self._log.open("rb") as log:
            log.seek(self._offset)
            chunk = log.read()
        whole_lines = chunk[: chunk.rfind(b"\n") + 1]
        self._offset += len(whole_lines)
        if found := whole_lines.count(self._mark):
            self._unparsed += whole_lines
            self._seen += found
        return found


class Sink:
    def __init__(self, folder: Path) -> None:
        self.ca_file = folder / "ca.pem"
        self.port = free_port()
        self.tls_port = free_port()
        self._log = folder / "calls.log"
        self._numbers = itertools.count()

    def route(self, answer_after_seconds: float = 0, https: bool = False) -> Route:
        """A URL that nobody has called yet."""
        origin = f"https://127.0.0.1:{self.tls_port}" if https else f"http://127.0.0.1:{self.port}"
        return Route(origin, next(self._numbers), answer_after_seconds, self._log)


@contextmanager
def running_sink(folder: Path) -> Iterator[Sink]:
    folder.mkdir()
    sink = Sink(folder)
    authority = trustme.CA()
    authority.cert_pem.write_to_path(sink.ca_file)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    (folder / "nginx.conf").write_text(
        CONFIGURATION.format(
            echo_module=ECHO_MODULE, flush_ms=FLUSH_MS, port=sink.port, tls_port=sink.tls_port
        )
    )
    command = ["nginx", "-p", str(folder), "-c", "nginx.conf"]
    with running(command, folder / "nginx.log", lambda: accepts_connections(sink.port)):
        yield sink


def calls_per_second(arrivals: dict[str, int], due_ms: int) -> float:
    """The rate that every contestant is judged by: calls over the time from due to the last arrival."""
    if (first := min(arrivals.values())) < due_ms:
        raise RoundFailed(f"a call arrived {due_ms - first} ms early")
    return 1000 * len(arrivals) / (max(arrivals.values()) - due_ms)
