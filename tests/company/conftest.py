import pytest
import trustme

from tests.support.slack import Slack
from tests.support.smtp_server import SmtpServer


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="session")
def ca_file(authority, tmp_path_factory):
    path = tmp_path_factory.mktemp("authority") / "ca.pem"
    authority.cert_pem.write_to_path(path)
    return path


@pytest.fixture
def smtp(authority):
    with SmtpServer(authority) as server:
        yield server


@pytest.fixture
def slack():
    with Slack() as server:
        yield server
