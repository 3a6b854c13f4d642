"""The real app in a real Chromium."""

import os
import shutil
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.processes import TRACING_IMPORTS

expect.set_options(timeout=60_000)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@dataclass
class App:
    url: str
    # With a line for each module that the app has imported.
    log: Path


@pytest.fixture(scope="module")
def app(shared_workspace, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("app") / "log"
    command = [*TRACING_IMPORTS, "app", "--port", str(port)]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while not _listens(port):
                assert server.poll() is None, log.read_text()[-2000:]
                time.sleep(0.2)
            yield App(f"http://127.0.0.1:{port}", log)
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "Install Chromium, or name it in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser, app):
    """Any request that would leave the app is stopped, and fails the test."""
    outside = []
    with browser.new_context(base_url=app.url, viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(60_000)
        context.route(
            lambda url: not url.startswith(app.url),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        yield context.new_page()
    assert outside == []
