"""A page's first visit against its later ones, on the demo's data, and screenshots of each."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.scratch import scratch_workspace

SCREENSHOTS = Path("build/screenshots")
WIDTHS = (1280, 768)
# Each page, and the last thing that it draws.
PAGES = {
    "Airframe": "text=Withdraw an entry",
    "Work list": ".st-key-finding .js-plotly-plot .point",
    "Explorer": "iframe[height]:not([height='0'])",
    "Rudder": ".js-plotly-plot .js-fill >> nth=0",
    "Models": ".js-plotly-plot .bars",
    "Import": "input[type=file]",
    "Cypher": "text=Read-only, for at most",
    "Overview": "text=What is stored",
}
_MOST_RATIO = 2


def answered(page: Page, title: str, start: float) -> float:
    page.locator(PAGES[title]).first.wait_for(state="attached")
    page.locator("[data-test-script-state=notRunning]").wait_for()
    return time.perf_counter() - start


def visit(page: Page, title: str) -> float:
    link = page.get_by_test_id("stTopNavLink").filter(has_text=title).first
    start = time.perf_counter()
    link.dispatch_event("click")
    return answered(page, title, start)


def browse(url: str) -> None:
    times: dict[str, list[float]] = {}
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": WIDTHS[0], "height": 900})
        page.set_default_timeout(120_000)
        for _ in range(4):
            start = time.perf_counter()
            page.goto(url)
            times.setdefault("Opening the app", []).append(answered(page, "Overview", start))
            page.wait_for_timeout(3000)
        for _ in range(4):
            for title in PAGES:
                times.setdefault(title, []).append(visit(page, title))
                page.wait_for_timeout(1000)
        for title in PAGES:
            visit(page, title)
            for width in reversed(WIDTHS):
                page.set_viewport_size({"width": width, "height": 1400})
                page.wait_for_timeout(1000)
                page.screenshot(path=SCREENSHOTS / f"{title.lower().replace(' ', '-')}-{width}.png")
    for title, (first, *later) in times.items():
        ratio = first / median(later)
        met = "met" if ratio <= _MOST_RATIO else "not met"
        print(
            f"{title:16} first {first:.2f} s, then {median(later):.2f} s: {ratio:.1f} times, {met}"
        )


def wait_until_idle(server: psutil.Process) -> None:
    start = time.perf_counter()
    while server.cpu_percent(2) > 2:
        pass
    print(f"The app was idle {time.perf_counter() - start - 2:.0f} s after its start")


def main(data: object = None) -> None:
    with scratch_workspace() as workspace:
        workspace.demo()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        line = ["-m", "faultgraph", "app", f"--port={port}", f"--workspace={workspace.folder}"]
        with subprocess.Popen([sys.executable, *line], stdout=subprocess.DEVNULL) as server:
            try:
                wait_until_idle(psutil.Process(server.pid))
                browse(f"http://127.0.0.1:{port}")
            finally:
                server.kill()


if __name__ == "__main__":
    main()
