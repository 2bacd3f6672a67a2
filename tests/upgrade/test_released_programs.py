"""The programs in the release's manual work on today's server, with either package."""

import doctest
import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.support.manual import Reader, blocks
from tests.support.marks import only_sqlite
from tests.support.receiver import Receiver
from tests.support.release import released_tree, run_on_release
from tests.support.servers import ThreadServer, clean_environment

# The paths that each page's schedules have called by noon on 5 January, and how often.
CALLS = {
    "cli.md": {"/mail": 3},
    "digests.md": {"/digest": 9},
    "importing.md": {"/reports": 5},
    "reminders.md": {"/remind": 1},
    "schedules-file.md": {"/jobs": 3, "/refresh": 72},
    "sdk.md": {"/jobs": 14},
}

FOLLOW_ON_THE_RELEASE = """
import json, sys
from pathlib import Path
from duebell.client import Client
from tests.support.manual import Reader

for page, folder, env, hosts in json.load(sys.stdin):
    with Reader(Path(folder), env, hosts) as reader:
        reader.follow(f"docs/{page}")
    with Client(env["DUEBELL_URL"], env["DUEBELL_API_KEY"]) as client:
        client.clock.advance(client.clock.read().now.replace(day=5, hour=12))
        for resource in (client.schedules, client.endpoints, client.events, client.keys, client.projects):
            list(resource.list())
        [latest, *_] = client.occurrences.list(state="succeeded")
        assert client.occurrences.attempts(latest.id)
"""


def variables(server) -> dict[str, str]:
    return {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key, "DUEBELL_ADMIN_KEY": server.key}


def hosts(receiver) -> dict[str, str]:
    return {f"https://{name}example.com": receiver.url("") for name in ("", "app.", "billing.", "rates.")}


def calls_by_path(receiver) -> dict[str, int]:
    paths = [call.path for call in receiver.calls]
    return {path: paths.count(path) for path in paths}


def released_blocks(page):
    """What a command prints for people may change, so only the commands of a console block are kept."""
    for block in blocks(released_tree() / page):
        if block.language == "console":
            lines = block.text.replace("\\\n", " ").splitlines()
            commands = "\n".join(line.removeprefix("$ ") for line in lines if line.startswith("$ "))
            block = block._replace(language="sh", text=commands)
        yield block


@pytest.fixture
def reader(server, receiver, tmp_path):
    with Reader(tmp_path, variables(server), hosts(receiver)) as reader:
        yield reader


@only_sqlite
@pytest.mark.parametrize("page", CALLS)
def test_a_released_page_works_with_todays_package(reader, server, receiver, page):
    for block in released_blocks(f"docs/{page}"):
        reader.take(block)
    server.advance("2027-01-05T12:00:00Z")

    assert calls_by_path(receiver) == CALLS[page]


def test_the_released_sdk_and_commands_work_with_todays_server(tmp_path, stopper):
    with ExitStack() as stack:
        receivers, pages = {}, []
        for page in CALLS:
            folder = tmp_path / page
            server = ThreadServer(f"sqlite:///{folder}/duebell.db", folder)
            stack.callback(stopper, server)
            receivers[page] = stack.enter_context(Receiver())
            pages.append((page, str(folder), variables(server), hosts(receivers[page])))

        run_on_release("-c", FOLLOW_ON_THE_RELEASE, stdin=json.dumps(pages))

    assert {page: calls_by_path(receiver) for page, receiver in receivers.items()} == CALLS


@only_sqlite
def test_the_released_requests_and_the_released_verifier_work(reader, server, receiver):
    put, _, _, project_and_key, _ = released_blocks("docs/api.md")
    reader.take(put)
    reader.take(project_and_key)
    server.advance("2027-01-01T12:00:00Z")

    [call] = receiver.calls
    created, _, key = (json.loads(output[output.index("{") :]) for output in reader.outputs)
    assert key["key"]["scopes"] == ["schedules:read", "schedules:write"]
    script = "import sys, json, duebell.client; print(duebell.client.verify(*json.load(sys.stdin)).data)"
    delivery = json.dumps([call.body.decode(), call.headers, created["secret"]])
    assert run_on_release("-c", script, stdin=delivery) == "{'user': 42}\n"


def test_a_test_written_for_the_released_pytest_fixture_passes(receiver, tmp_path):
    with Reader(tmp_path, replace=hosts(receiver)) as reader:
        reader.take(blocks(released_tree() / "docs/sdk.md")[-1])
    command = [sys.executable, "-m", "pytest", "-q", "-p", "duebell", "test_reminders.py"]

    subprocess.run(
        command, cwd=tmp_path, env=clean_environment(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"), check=True
    )

    assert receiver.times() == ["2027-01-31T00:00:00.000Z"]


def test_the_released_library_example_runs_as_shown():
    results = doctest.testfile(str(released_tree() / "docs/timing.md"), module_relative=False)
    assert results.attempted and not results.failed
