"""PgBouncer in transaction mode, in front of a test's database."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from benchmarks.process import accepts_connections
from tests.support.postgres import UNPRIVILEGED_USER, free_port
from tests.support.waiting import eventually

# Few server connections, taken in turn and wiped after every transaction: any session state would show.
CONFIGURATION = """
[databases]
* = host=127.0.0.1 port={database_port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
server_reset_query_always = 1
"""


@contextmanager
def pgbouncer(database_url: str) -> Iterator[str]:
    """Gives the URL that leads through it."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        pytest.skip("PgBouncer is not installed")
    database_port, port = urlsplit(database_url).port, free_port()
    with tempfile.TemporaryDirectory(prefix="duebell-pgbouncer-") as folder:
        Path(folder).chmod(0o755)
        settings = Path(folder, "pgbouncer.ini")
        settings.write_text(CONFIGURATION.format(database_port=database_port, port=port))
        user = UNPRIVILEGED_USER if os.geteuid() == 0 else None
        with subprocess.Popen([program, "--quiet", settings], user=user) as process:
            try:
                eventually(lambda: accepts_connections(port))
                yield database_url.replace(f":{database_port}/", f":{port}/")
            finally:
                process.kill()
