"""What `duebell serve` accepts, what it says, and how it refuses to start."""

import json
import re
import shutil
import socket
import subprocess
from dataclasses import fields

import psycopg
import pytest
from sqlalchemy import text

from duebell.server import process
from duebell.server.opening import listen
from duebell.server.options import Options, StartupError
from tests.operations.probes import execute, status
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.servers import DUEBELL, clean_environment
from tests.support.waiting import eventually

PASSWORD = "hunter2-s3cret"
SETTINGS = {
    "host": "127.0.0.2",
    "port": "1234",
    "public-url": "https://duebell.example.com",
    "data-dir": "elsewhere",
    "database": "sqlite:///other.db",
    "allow-destination": "10.0.0.0/8, 192.168.1.7",
    "role": "API",
    "ca-file": "ca.pem",
    "proxy": "http://proxy.example.com:3128",
    "no-proxy": "example.com, 10.0.0.0/8",
    "smtp-url": "smtp://mail.example.com",
    "mail-from": "duebell@example.com",
    "test-clock": "2027-01-01T00:00:00Z",
    "tzdata": "zones",
    "retention-days": "0.5",
    "rate-limit": "7",
    "max-open-calls": "8",
    "shutdown-grace-seconds": "9",
    "log-format": "json",
}


@pytest.fixture
def options_from(duebell, monkeypatch):
    """The options that `duebell serve` would run with."""

    def parse(*flags, **variables) -> Options:
        given = []
        monkeypatch.setattr(process, "serve", lambda options: given.append(options) or 0)
        assert duebell("serve", *flags, **variables) == (0, "", "")
        return given[0]

    return parse


def test_every_flag_is_also_a_variable(options_from):
    flags = [f"--{name}={value}" for name, value in SETTINGS.items()]
    variables = {f"DUEBELL_{name.upper().replace('-', '_')}": value for name, value in SETTINGS.items()}
    new, old = "n" * 32, "o" * 32
    variables["DUEBELL_ENCRYPTION_KEY"] = f" {new}, {old}\n"

    by_flags = options_from(
        *flags, "--allow-tzdata-downgrade", DUEBELL_ADMIN_KEY="key", DUEBELL_ENCRYPTION_KEY=f"{new},{old}"
    )
    by_variables = options_from(
        **variables, DUEBELL_ALLOW_TZDATA_DOWNGRADE="true", DUEBELL_ADMIN_KEY=" key\n"
    )

    assert by_flags == by_variables
    assert [each.name for each in fields(Options) if getattr(by_flags, each.name) == each.default] == []


def test_a_short_encryption_key_is_refused_and_not_repeated(options_from, duebell):
    options_from()  # from here on, nothing would be served

    code, _, complaint = duebell("serve", DUEBELL_ENCRYPTION_KEY=PASSWORD)

    assert (code, "32 characters" in complaint, PASSWORD in complaint) == (2, True, False)


def test_the_variable_that_kubernetes_adds_for_a_service_is_not_taken_for_a_port(options_from):
    assert options_from(DUEBELL_PORT="tcp://10.96.0.7:80", DUEBELL_DATABASE="") == Options()


@pytest.mark.parametrize(
    "flag",
    ["--port=http", "--port=65536", "--role=leader", "--retention-days=nan", "--rate-limit=0",
     "--allow-destination=10.0.0.1/8", "--test-clock=tomorrow", "--prot=1"],
)  # fmt: skip
def test_a_bad_flag_is_one_line_that_names_it(flag, options_from, duebell):
    options_from()  # from here on, nothing would be served

    code, _, complaint = duebell("serve", flag)

    assert (code, complaint.count("\n")) == (2, 1)
    assert flag.partition("=")[0] in complaint


def test_a_busy_port_or_an_unreachable_database_is_one_line_and_a_failure(tmp_path):
    def refusal(*flags):
        command = [*DUEBELL, "serve", *flags]
        done = subprocess.run(command, cwd=tmp_path, env=clean_environment(), capture_output=True, text=True)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
        return done.stderr

    with socket.create_server(("127.0.0.1", 0)) as busy, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "Address already in use. Choose another --port" in refusal(f"--port={busy.getsockname()[1]}")
        url = f"postgres://app:{PASSWORD}@127.0.0.1:{closed.getsockname()[1]}/jobs"
        line = refusal("--port=0", f"--database={url}", "--log-format=json")

    assert re.match("Cannot reach PostgreSQL database jobs .* refused", json.loads(line)["message"])
    assert PASSWORD not in line
    assert list(tmp_path.iterdir()) == []


@only_sqlite
def test_the_first_start_saves_a_private_key_and_prints_a_command_that_works(spawn_server, tmp_path):
    if not shutil.which("curl"):
        pytest.skip("curl is not installed")
    # On the test clock, so that the schedule is stored and its call is never made.
    server = spawn_server(env={"DUEBELL_ADMIN_KEY": None})
    found = eventually(lambda: re.search(r"^\s*(curl .*)\n", server.log(), re.MULTILINE))

    pasted = subprocess.run(found[1], shell=True, capture_output=True, env=clean_environment(no_proxy="*"))

    assert json.loads(pasted.stdout)["schedule"]["status"] == "active"
    private = [tmp_path / "data/admin-key", *(tmp_path / "data").glob("duebell.db*")]
    assert {each.stat().st_mode & 0o777 for each in private if each.suffix != ".lock"} == {0o600}
    assert private[0].read_text().strip() not in server.log()


def test_a_database_from_a_newer_release_is_refused(start_server, database):
    start_server().stop()
    execute(database, text("UPDATE duebell_schema SET version_num = '9999'"))

    with pytest.raises(StartupError, match=r"newer Duebell \(schema 9999.* Upgrade Duebell"):
        start_server()


def test_another_programs_tables_are_left_alone(start_server, database):
    execute(database, text("CREATE TABLE events (title text)"))

    with pytest.raises(StartupError, match="table named events"):
        start_server()


@only_sqlite
def test_a_file_that_is_no_database_is_refused_and_kept(start_server, tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)

    with pytest.raises(StartupError, match="not a database"):
        start_server(database=f"sqlite:///{tmp_path}/notes.txt")

    assert (tmp_path / "notes.txt").read_text() == "Not a database. " * 100


@only_postgresql
def test_a_database_that_cannot_hold_unicode_is_refused(start_server, cluster):
    with psycopg.connect(cluster.url(), autocommit=True) as connection:
        connection.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")

    with pytest.raises(StartupError, match="encoding is LATIN1"):
        start_server(database=cluster.url("latin"))


@only_postgresql
def test_a_role_without_special_rights_and_with_strict_defaults_is_enough(start_server, cluster):
    with psycopg.connect(cluster.url(), autocommit=True) as connection:
        connection.execute("CREATE ROLE tenant LOGIN")
        connection.execute("ALTER ROLE tenant SET default_transaction_isolation = 'serializable'")
        connection.execute("CREATE DATABASE rented OWNER tenant")

    server = start_server(database=cluster.url("rented").replace("postgres@", "tenant@"))

    assert server.add_endpoint("https://example.com/hook")
    assert status(server, "/readyz") == 200


def test_listening_on_every_ipv6_address_takes_ipv4_too():
    with listen("::", 0) as listener:
        for host in ("127.0.0.1", "::1"):
            with (
                socket.create_connection((host, listener.getsockname()[1])) as client,
                listener.accept()[0] as peer,
            ):
                assert peer.getpeername()[1] == client.getsockname()[1]
