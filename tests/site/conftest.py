import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright

SITE = Path(__file__).parents[2] / "_build/html"
SUB_PATH = "/some/project"

# Wait for a state as long as Playwright waits for a click: other steps share the cores.
expect.set_options(timeout=30_000)


class UnderSubPath(SimpleHTTPRequestHandler):
    """Serve the site as GitHub Pages would: nothing exists above the project's own path."""

    def do_GET(self):
        if not self.path.startswith(f"{SUB_PATH}/"):
            return self.send_error(404)
        self.path = self.path.removeprefix(SUB_PATH)
        return super().do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def site():
    assert SITE.is_dir(), "Build the book first: make book"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(UnderSubPath, directory=SITE)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # Without a Chromium on the PATH, Playwright uses its own: `playwright install chromium`.
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        yield context.new_page()
