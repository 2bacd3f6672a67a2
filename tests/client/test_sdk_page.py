"""docs/sdk.md: its examples run, and type-check."""

import asyncio
import re
import runpy
import subprocess
import sys
import types

import django
import httpx
import pytest
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from tests.support.manual import ROOT, Reader, blocks
from tests.support.servers import clean_environment

MISTAKES = """
from duebell.client import AsyncClient, Client
Client().schedules.create(crom="@daily")
Client().schedules.create(every="90m")
Client().schedules.read("a").schedule.nextRunAt
AsyncClient().schedules.read("a").schedule
for each in AsyncClient().schedules.list(): pass
"""


@pytest.fixture
def reader(server, receiver, tmp_path):
    env = {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key}
    with Reader(tmp_path, env, {"https://app.example.com": receiver.url("")}) as reader:
        reader.follow("docs/sdk.md")
        yield reader


def wsgi_post(app):
    return httpx.Client(transport=httpx.WSGITransport(app), base_url="http://testserver").post


def asgi_post(app):
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://testserver")
    return lambda path, **request: asyncio.run(client.post(path, **request))


def django_app(urlpatterns):
    urls = types.ModuleType("urls")
    urls.urlpatterns = urlpatterns
    middleware = ["django.middleware.csrf.CsrfViewMiddleware"]
    settings.configure(
        ROOT_URLCONF=urls, ALLOWED_HOSTS=["testserver"], MIDDLEWARE=middleware, LOGGING_CONFIG=None
    )
    django.setup()
    return WSGIHandler()


def test_the_examples_make_a_call_that_each_framework_verifies(reader, receiver, monkeypatch, capsys):
    [call] = receiver.wait_for(1)
    assert [each.result for each in reader.names["results"]] == ["created", "created", None]
    monkeypatch.setenv("DUEBELL_SECRET", reader.names["secret"])
    headers = {name: value for name, value in call.headers.items() if name not in ("host", "content-length")}

    def load(framework):
        return runpy.run_path(reader.folder / f"with_{framework}.py")

    for post in (
        asgi_post(load("fastapi")["app"]),
        wsgi_post(load("flask")["app"]),
        wsgi_post(django_app(load("django")["urlpatterns"])),
    ):
        capsys.readouterr()
        assert post(call.path, content=call.body, headers=headers).status_code == 204
        assert post(call.path, content=call.body.replace(b"42", b"43"), headers=headers).status_code == 401
        assert capsys.readouterr().out == "digest:42 None\n"


def test_the_pytest_fixture_gives_an_app_a_server_of_its_own(reader):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "duebell", "test_reminders.py"]
    env = clean_environment(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", DUEBELL_DATABASE="not for tests")

    done = subprocess.run(command, cwd=reader.folder, env=env, capture_output=True, text=True)

    assert "1 passed" in done.stdout, done.stdout + done.stderr


def test_the_examples_type_check_and_mistakes_do_not(tmp_path):
    sources = {"page.py": "", "mistakes.py": MISTAKES}
    for block in blocks("docs/sdk.md"):
        name = block.marks[0].removeprefix("file=") if block.marks else "page.py"
        sources[name] = sources.get(name, "") + block.text
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--cache-dir",
        ROOT / ".mypy_cache/examples",
        *sources,
    ]

    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    faults = set(re.findall(r"^(\S+:\d+): error", done.stdout, re.MULTILINE))
    assert faults == {f"mistakes.py:{line}" for line in range(3, 8)}, done.stdout + done.stderr
