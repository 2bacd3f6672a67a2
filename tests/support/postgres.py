"""A throwaway PostgreSQL cluster, shared by the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path
from typing import Literal, Self

import psycopg

from tests.support.waiting import eventually

# PostgreSQL refuses to run as root.
UNPRIVILEGED_USER = "nobody"


def postgres_programs() -> Path | None:
    """The folder that holds initdb and pg_ctl, or None when no server is installed."""
    folders = []
    if initdb := shutil.which("initdb"):
        folders.append(Path(initdb).resolve().parent)
    if pg_config := shutil.which("pg_config"):
        answer = subprocess.run([pg_config, "--bindir"], capture_output=True, text=True)
        folders.append(Path(answer.stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((f for f in folders if (f / "initdb").exists() and (f / "pg_ctl").exists()), None)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Cluster:
    """A cluster on a free loopback port. Leaving the `with` block stops it and deletes its files.

    A cluster given a `folder` is kept there instead, and picks up whatever the folder already holds.
    One given a `primary` is a streaming standby of that cluster.
    `env` adds to the server's variables.
    """

    def __init__(
        self,
        durable: bool = False,
        folder: Path | None = None,
        env: dict[str, str] | None = None,
        primary: Self | None = None,
    ) -> None:
        programs = postgres_programs()
        if programs is None:
            raise RuntimeError("PostgreSQL's initdb and pg_ctl were not found; install the server package")
        self.port = free_port()
        self._programs = programs
        self._durable = durable
        self._primary = primary
        self._env = os.environ | (env or {})
        self._kept = folder is not None
        self._folder = folder.resolve() if folder else Path(tempfile.mkdtemp(prefix="duebell-postgres-"))
        self._data = self._folder / "data"
        self._log = self._folder / "server.log"
        self._user = UNPRIVILEGED_USER if os.geteuid() == 0 else None
        self._running = False

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._kept:
            self.stop()
        else:
            self.discard()

    def discard(self) -> None:
        self.stop("immediate")
        shutil.rmtree(self._folder, ignore_errors=True)

    def start(self) -> None:
        """Start the server, or do nothing if it runs. Returns once it accepts connections."""
        if self._running:
            return
        if not self._data.exists():
            self._create()
        options = (
            f"-c port={self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= "
            f"-c max_connections=200 -c wal_keep_size=256MB -c fsync={'on' if self._durable else 'off'}"
        )
        self._run("pg_ctl", "start", "--wait", "--log", str(self._log), "-o", options)
        self._running = True

    def stop(self, mode: str = "fast") -> None:
        """Stop the server, or do nothing if it is stopped. The mode "immediate" acts as a crash."""
        if self._running:
            self._run("pg_ctl", "stop", "--wait", "--timeout", "300", "--mode", mode)
            self._running = False

    def restart(self, mode: str = "fast") -> None:
        self.stop(mode)
        self.start()

    def demote(self, how: Literal["recovery", "setting"]) -> None:
        """Stay up, read-only: restarted as a standby, or by a setting that leaves connections open."""
        if how == "recovery":
            self.stop()
            (self._data / "standby.signal").touch()
            self.start()
        else:
            self.set("default_transaction_read_only", "on")

    def promote(self) -> None:
        """Once it has all that its primary has written, as in a failover that loses nothing."""
        written = self._primary.query(
            "SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()"
            " ELSE pg_current_wal_flush_lsn() END::text"
        )
        eventually(lambda: self.query(f"SELECT pg_last_wal_receive_lsn() >= '{written}'"))
        self._run("pg_ctl", "promote", "--wait")

    def set(self, setting: str, value: str) -> None:
        self.query(f"ALTER SYSTEM SET {setting} = '{value}'")
        self.query("SELECT pg_reload_conf()")
        eventually(lambda: self.query(f"SHOW {setting}") == value)

    def query(self, statement: str):
        """The first value of its answer, if it has one."""
        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchone()[0] if cursor.description else None

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        """Make an empty database and return its URL."""
        name = f"duebell_{uuid.uuid4().hex}"
        self.query(f"CREATE DATABASE {name}")
        return self.url(name)

    def drop_database(self, url: str) -> None:
        """Files that are deleted before they reach the disk go far more quickly."""
        self.query(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _create(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        if self._user:
            shutil.chown(self._folder, self._user)
        if self._primary:
            source = f"--dbname={self._primary.url()}"
            self._run("pg_basebackup", source, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
            return
        self._run(
            "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"
        )

    def _run(self, program: str, *arguments: str) -> None:
        done = subprocess.run(
            [self._programs / program, "--pgdata", self._data, *arguments],
            user=self._user,
            cwd=self._folder,
            env=self._env if program == "pg_ctl" else None,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            log = self._log.read_text()[-2000:] if self._log.exists() else ""
            raise RuntimeError(f"{program} failed:\n{done.stdout}{done.stderr}{log}")
