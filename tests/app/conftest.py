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

from tests.processes import COMMAND

expect.set_options(timeout=30_000)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
QUIET += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@dataclass
class App:
    url: str
    log: Path


@pytest.fixture(scope="package")
def app(shared_workspace, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("app") / "log"
    command = [*COMMAND, "app", "--port", str(port)]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while not _listens(port):
                assert server.poll() is None, log.read_text()[-2000:]
                time.sleep(0.2)
            yield App(f"http://127.0.0.1:{port}", log)
            assert "Traceback" not in log.read_text()
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="package")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "Install Chromium, or name it in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="package")
def window(browser, app):
    """One for all tests, so that the app's scripts are fetched once."""
    with browser.new_context(base_url=app.url, viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(30_000)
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
    for tab in window.pages:
        tab.close()
    window.remove_listener("request", note)
    assert outside == []
