import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.browsing import sign_in
from tests.dashboard.visitor import Visitor

PATIENCE_MS = 30_000
REFUSED_PAGE = "Failed to load resource: the server responded with a status of 403"


@pytest.fixture
def visitor(server) -> Visitor:
    """Signed in with the admin key."""
    return Visitor.signed_in(server)


@pytest.fixture
def endpoint(server, receiver) -> str:
    return server.add_endpoint(receiver.url("/hook"), name="mailer")


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright keeps an event loop running, which `asyncio.run` refuses."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, server):
    """Signed in, in New York, with timers that a test can move."""
    errors = []
    with browser.new_context(base_url=server.url, timezone_id="America/New_York") as context:
        context.set_default_timeout(PATIENCE_MS)
        context.clock.install()
        page = context.new_page()
        page.on(
            "console", lambda message: message.type in ("error", "warning") and errors.append(message.text)
        )
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto("/")
        sign_in(page, server.key)
        yield page
    assert [error for error in errors if not error.startswith(REFUSED_PAGE)] == []
