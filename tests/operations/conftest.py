from contextlib import closing

import pytest

from duebell.cli.main import run
from tests.support.proxy import Proxy
from tests.support.servers import clean_environment


@pytest.fixture
def proxy(database):
    with closing(Proxy(database)) as proxy:
        yield proxy


@pytest.fixture
def duebell(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in the test's folder. Gives its exit code, output and complaints."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments, **variables):
        with monkeypatch.context() as patch:
            patch.setattr("os.environ", clean_environment(**variables))
            capsys.readouterr()
            return run([str(each) for each in arguments]), *capsys.readouterr()

    return command
