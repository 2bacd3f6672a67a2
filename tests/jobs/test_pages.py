"""docs/jobs.md, and the example apps."""

import re
import shutil
import socket
import subprocess
import sys
from datetime import timedelta

import httpx
import pytest

from tests.jobs.apps import SECRET, process, states
from tests.support.manual import ROOT, Reader, blocks
from tests.support.servers import DUEBELL, clean_environment
from tests.support.terminal import Terminal, run_duebell
from tests.support.waiting import eventually


@pytest.fixture
def variables(server):
    return {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key, "DUEBELL_SECRET": SECRET}


def run(*command, folder, **variables) -> str:
    env = clean_environment(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", **variables)
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_page_and_the_tests_that_it_and_the_fastapi_example_show(variables, client, receiver, app_folder):
    with Reader(app_folder, variables, {"https://shop.example.com": receiver.url("")}) as reader:
        for block in blocks("docs/jobs.md"):
            reader.take(block)
            sys.modules.pop("shop", None)  # a command in this process leaves it with a closed client
    assert client.schedules.read("shop.remind:booking:7").schedule.data["arguments"]["day"] == "2027-07-28"

    shutil.copytree(ROOT / "examples/fastapi", app_folder, dirs_exist_ok=True)
    assert "4 passed" in run(sys.executable, "-m", "pytest", "-q", "-p", "duebell", folder=app_folder)


def test_one_short_file_and_dev_run_a_job_and_leave_no_server_behind(tmp_path):
    source = blocks("docs/jobs.md")[0].text
    assert len(source.splitlines()) <= 6
    (tmp_path / "hello.py").write_text(source)

    with process(
        [*DUEBELL, "dev", "hello:jobs", "--port", "0"], tmp_path, DUEBELL_DATABASE="not this"
    ) as dev:
        url = re.search(r"DUEBELL_URL=(\S+)", dev.said("Running the jobs"))[1]
        run_duebell(
            "schedules", "trigger", "hello:greet", "--url", url, "--data-dir", tmp_path / "duebell-data"
        )
        dev.said("Hello at")

    assert dev.returncode == 0
    with pytest.raises(httpx.ConnectError):
        httpx.get(url, trust_env=False)


def test_the_fastapi_example_under_uvicorn(server, client, variables, app_folder):
    shutil.copy(ROOT / "examples/fastapi/main.py", app_folder)
    with process(
        [sys.executable, "-m", "uvicorn", "main:app", "--port", "0"], app_folder, **variables
    ) as app:
        url = re.search(r"running on (\S+)", app.said("running on"))[1]
        Terminal(server)("sync", "main:jobs", "--url", f"{url}/jobs", env=variables)
        booking = {"email": "ada@example.com", "starts_at": "2027-01-03T12:00Z"}
        httpx.put(f"{url}/bookings/1", json=booking, trust_env=False, timeout=30).raise_for_status()
        client.clock.advance(timedelta(days=4))

        app.said("Reminding ada@example.com of 2027-01-03 12:00")
        app.said("Report for the week before 2027-01-04")


def test_the_django_example_in_its_web_server_and_then_in_a_worker(client, variables, tmp_path):
    folder = shutil.copytree(
        ROOT / "examples/django", tmp_path / "site", ignore=shutil.ignore_patterns("*.db")
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    run(sys.executable, "manage.py", "migrate", folder=folder)
    run(*DUEBELL, "sync", "shop.wsgi:jobs", "--url", f"http://{address}/jobs", folder=folder, **variables)
    web = httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=30)

    command = [sys.executable, "-u", "manage.py", "runserver", "--noreload", address]
    with process(command, folder, **variables) as site:
        site.said("Quit the server")
        assert web.post("/orders").json() == {"1": "unpaid"}
        client.clock.advance(timedelta(minutes=30))
        assert web.get("/orders").json() == {"1": "expired"}
        client.clock.advance(timedelta(hours=3))
        eventually(lambda: "succeeded" in states(client, "shop:purge"))
        assert web.get("/orders").json() == {}

    client.endpoints.update("shop", name="shop-old")
    run(*DUEBELL, "sync", "shop.wsgi:jobs", "--pull", folder=folder, **variables)
    client.schedules.trigger("shop:purge")
    with process([*DUEBELL, "work", "shop.wsgi:jobs"], folder, **variables) as worker:
        worker.said("succeeded")
    assert (worker.returncode, states(client, "shop:purge").count("succeeded")) == (0, 2)
