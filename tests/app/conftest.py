"""The real app in a real Chromium."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.processes import COMMAND

expect.set_options(timeout=60_000)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
QUIET += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]


@dataclass
class App:
    url: str
    # The address as the command printed it.
    printed: str


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def served(log, *options, port=None):
    port = port or free_port()
    command = [*COMMAND, "app", "--port", str(port), *map(str, options)]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while not listens(port):
                assert server.poll() is None, log.read_text()[-2000:]
                time.sleep(0.2)
            printed = re.search(r"Faultgraph is at (\S+)", log.read_text())[1]
            yield App(printed.partition("/?")[0], printed)
            assert "Traceback" not in log.read_text(), log.read_text()[-3000:]
        finally:
            server.kill()


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="package")
def app(shared_workspace, tmp_path_factory):
    with served(tmp_path_factory.mktemp("app") / "log") as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "Install Chromium, or name it in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def window_on(browser, app):
    size = {"width": 1280, "height": 900}
    with browser.new_context(base_url=app.url, viewport=size, reduced_motion="reduce") as context:
        context.set_default_timeout(60_000)
        yield context


@pytest.fixture(scope="package")
def window(browser, app):
    """One for all tests, so that the app's scripts are fetched once. It holds the token."""
    with window_on(browser, app) as context:
        assert context.request.get(app.printed).ok
        # Chromium would otherwise open a new window for each test.
        context.new_page()
        yield context


@pytest.fixture
def page(window, app):
    """Any request that leaves the app fails the test."""
    outside = []

    def note(request):
        if not request.url.startswith((app.url, "data:", "blob:")):
            outside.append(request.url)

    window.on("request", note)
    yield window.new_page()
    for tab in window.pages[1:]:
        tab.close()
    window.remove_listener("request", note)
    window.clear_cookies(name="faultgraph_name")
    assert outside == []
