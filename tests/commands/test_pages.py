"""The commands in the docs work, and print what the docs show."""

import pytest

from tests.support.manual import Block, Reader


@pytest.fixture
def reader(server, receiver, tmp_path):
    env = {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key}
    hosts = {f"https://{name}.example.com": receiver.url("") for name in ("app", "billing", "rates")}
    with Reader(tmp_path, env, hosts) as reader:
        yield reader


def test_the_command_line_page(reader, receiver):
    reader.follow("docs/cli.md")

    assert [(call.path, call.json["data"]) for call in receiver.calls] == [("/mail", {"user": 42})]


def test_the_schedules_file_page(reader, server):
    reader.follow("docs/schedules-file.md")

    assert server.schedule("billing:invoices")["recurrence"]["cron"] == "0 7 * * MON-FRI"


def test_the_importing_page(reader, server, receiver):
    reader.follow("docs/importing.md")
    server.advance("2027-01-02T00:00:00Z")

    assert [(call.method, call.path) for call in receiver.calls] == [("POST", "/reports")]


def test_a_page_that_shows_other_output_or_a_failing_command_is_caught(reader):
    for language, text in (("console", "$ duebell clock show\nMon ...\n"), ("sh", "duebell clock shw\n")):
        with pytest.raises(AssertionError, match="duebell clock"):
            reader.take(Block(language, [], text))
