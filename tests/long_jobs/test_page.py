"""The how-to works as it is written."""

import asyncio
import os
from unittest import mock

import httpx

from tests.long_jobs.jobs import at
from tests.support.manual import Reader
from tests.support.marks import only_sqlite


@only_sqlite
def test_the_long_jobs_page(server, receiver, tmp_path):
    env = {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key}
    with Reader(tmp_path, env, {"https://app.example.com": receiver.url("")}) as reader:
        reader.follow("docs/long-jobs.md")
        assert server.states("backup") == ["succeeded", "succeeded", "planned"]
        assert (tmp_path / "backup.tar").exists()

        receiver.answer = 202
        server.advance(at(2 * 3600))
        [call] = receiver.calls
        app = httpx.AsyncClient(transport=httpx.ASGITransport(reader.names["app"]), base_url=receiver.url())
        with mock.patch.dict(os.environ, reader.env):
            answer = asyncio.run(app.post(call.path, content=call.body, headers=call.headers))
        assert answer.status_code == 202
        assert [each["message"] for each in server.attempts(call.webhook_id)] == ["Exported 2 tables"]

        server.control("backup", "trigger")
        reader.run("sh work.sh false")
        assert server.states("backup")[2] == "retry_wait"
