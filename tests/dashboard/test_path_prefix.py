"""Behind a reverse proxy that serves the dashboard under a path."""

import http.client
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.dashboard.things import Things
from tests.dashboard.visitor import Visitor
from tests.support.marks import only_sqlite

PREFIX = "/tools/duebell"


class Forwarder(BaseHTTPRequestHandler):
    """Strips the prefix, and rewrites nothing in the answer."""

    def forward(self) -> None:
        if not self.path.startswith(PREFIX):
            return self.send_error(404)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = dict(self.headers) | self.server.added
        with closing(http.client.HTTPConnection(self.server.upstream)) as connection:
            connection.request(self.command, self.path.removeprefix(PREFIX) or "/", body, headers)
            answer = connection.getresponse()
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.read())
        return None

    do_GET = do_POST = forward


@pytest.fixture
def proxy(server):
    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as proxy:
        proxy.upstream, proxy.added = server.url.removeprefix("http://"), {}
        proxy.url = f"http://127.0.0.1:{proxy.server_port}{PREFIX}"
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()


def test_every_link_file_form_and_redirect_stays_under_the_prefix(server, receiver, proxy):
    things, visitor = Things.build(server, receiver), Visitor(proxy.url)

    page = visitor.open("/schedules/report/edit").press("Sign in", key=server.key)

    assert page.url.path == f"{PREFIX}/schedules/report/edit"
    assert {cookie.path for cookie in visitor.http.cookies.jar} == {PREFIX}
    addresses = {
        str(page.url.join(address))
        for page in map(visitor.open, things.pages)
        for _, attributes in page.tags
        for name, address in attributes.items()
        if name in ("href", "src", "action", "data-preview")
    }
    assert [each for each in addresses if not each.startswith(f"{proxy.url}/")] == []
    assert {visitor.http.get(each).status_code for each in addresses if "/static/" in each} == {200}
    token = visitor.token()
    assert {visitor.post(path, values | {"token": token}).status for path, values in things.changes} == {200}


@only_sqlite
def test_a_proxy_that_names_its_prefix_needs_no_closing_slash(server, proxy):
    proxy.added = {"X-Forwarded-Prefix": PREFIX}
    visitor = Visitor(proxy.url)

    visitor.open(proxy.url).press("Sign in", key=server.key)

    assert visitor.open(proxy.url).follow("Keys").url.path == f"{PREFIX}/keys"
    assert {cookie.path for cookie in visitor.http.cookies.jar} == {PREFIX}
