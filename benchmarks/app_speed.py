"""How long the app takes to answer, on the demo's data. It saves a screenshot of each page too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.scratch import scratch_workspace

SCREENSHOTS = Path("build/screenshots")
# Each page, and some of the last words that it draws.
PAGES = {
    "Work list": "Confirm or correct",
    "Graph explorer": "Click a point",
    "Rudder": "Meta-path weights",
    "Models": "Trained on",
    "Import": "Name the aircraft",
    "Cypher": "Read-only",
    "Overview": "Failed pins, run by run",
}


def answered(page: Page, words: str, start: float) -> float:
    page.get_by_text(words).first.wait_for()
    page.locator("[data-test-script-state=notRunning]").wait_for()
    return time.perf_counter() - start


def browse(url: str) -> None:
    times: dict[str, list[float]] = {}
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        page.goto(url)
        for visit in range(4):
            for title, words in PAGES.items():
                link = page.get_by_test_id("stTopNavLink").filter(has_text=title)
                link.wait_for()
                start = time.perf_counter()
                link.click()
                times.setdefault(title, []).append(answered(page, words, start))
                page.wait_for_timeout(500 if visit else 3000)
                page.screenshot(path=SCREENSHOTS / f"{title.lower().replace(' ', '-')}.png")
                if title == "Work list":
                    start = time.perf_counter()
                    page.get_by_test_id("stDataFrame").first.click(position={"x": 200, "y": 108})
                    taken = answered(page, "3. tester connection", start)
                    times.setdefault("Select a finding", []).append(taken)
    for title, (first, *later) in times.items():
        print(f"{title:18} first {first:.2f} s, then {median(later):.2f} s")


def main(data: object = None) -> None:
    with scratch_workspace() as workspace:
        workspace.demo()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        line = ["-m", "faultgraph", "app", f"--port={port}", f"--workspace={workspace.folder}"]
        with subprocess.Popen([sys.executable, *line], stdout=subprocess.DEVNULL) as server:
            try:
                time.sleep(15)
                browse(f"http://127.0.0.1:{port}")
            finally:
                server.kill()


if __name__ == "__main__":
    main()
