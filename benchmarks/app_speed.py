"""Ten people at once during a training, on the demo's data, and a screenshot of each page.

A person is a WebSocket that asks for pages as a browser does. Ten browsers on the server's own
machine would time the browsers.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

import httpx
from playwright.sync_api import sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from benchmarks.scratch import scratch_workspace

SCREENSHOTS, WIDTHS = Path("build/screenshots"), (1280, 768)
PAGES = ["overview", "airframe", "work-list", "plan", "fleet"]
PAGES += ["about", "explorer", "rudder", "models", "import", "cypher"]
# How long a person reads a page, on average.
READING_SECONDS = 10
# One is over too soon for many visits.
TRAININGS = 5


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """The address, with its token."""
    line = [sys.executable, "-m", "faultgraph", "app", f"--workspace={folder}"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            with httpx.Client(transport=httpx.HTTPTransport(retries=8), trust_env=False) as client:
                client.get(address)
            yield address
        finally:
            server.terminate()


def tab(address: str) -> ClientConnection:
    cookie = httpx.get(address, trust_env=False).headers["set-cookie"].partition(";")[0]
    stream = f"ws{address.partition('/?')[0].removeprefix('http')}/_stcore/stream"
    return connect(stream, additional_headers={"Cookie": cookie}, max_size=None, proxy=None)


def visit(socket: ClientConnection, page: str, click: str | None = None) -> list:
    """The page's elements, once the server has sent them all."""
    asking = BackMsg()
    asking.rerun_script.page_name = page
    if click:
        asking.rerun_script.widget_states.widgets.add(id=click, trigger_value=True)
    socket.send(asking.SerializeToString())
    elements = []
    while True:
        said = ForwardMsg.FromString(socket.recv())
        elements.append(said.delta.new_element)
        assert not said.delta.new_element.HasField("exception"), said
        if said.HasField("script_finished") and not said.script_finished:
            return elements


def browse(address: str, person: int, going_on: Callable[[], bool]) -> list[tuple[str, float]]:
    rng, times = random.Random(person), []
    with tab(address) as socket:
        pause = rng.uniform(0, READING_SECONDS)
        while time.sleep(pause) or going_on():
            page, start = PAGES[(person + len(times)) % len(PAGES)], time.perf_counter()
            visit(socket, page)
            times.append((page, time.perf_counter() - start))
            pause = rng.uniform(0.5, 1.5) * READING_SECONDS
    return times


def train(address: str, meanwhile: Callable[[], object] = lambda: time.sleep(1)) -> float:
    with tab(address) as socket:
        buttons = (element.button for element in visit(socket, "models"))
        start = time.perf_counter()
        shown = visit(socket, "models", next(b.id for b in buttons if b.label.startswith("Train")))
        while any(element.HasField("progress") for element in shown):
            meanwhile()
            shown = visit(socket, "import")
        assert any("current" in element.html.body for element in shown)
        return time.perf_counter() - start


def mean_training(address: str) -> float:
    return mean(train(address) for _ in range(TRAININGS))


def ten_people(address: str) -> None:
    with tab(address) as socket:
        for page in PAGES * 2:
            visit(socket, page)
        alone, one = mean_training(address), {page: [] for page in PAGES}

        def next_page() -> None:
            page, start = min(one, key=lambda page: len(one[page])), time.perf_counter()
            visit(socket, page)
            one[page].append(time.perf_counter() - start)
            time.sleep(1)

        while not all(one.values()):
            train(address, next_page)
    with ThreadPoolExecutor(11) as pool:
        training = pool.submit(mean_training, address)
        people = [pool.submit(browse, address, n, lambda: not training.done()) for n in range(10)]
    visits = [visited for person in people for visited in person.result()]
    took, due = mean(took for _, took in visits), mean(mean(one[page]) for page, _ in visits)
    print(
        f"A page takes {due:.2f} s for one person, and {took:.2f} s for ten: {took / due:.2f} times"
    )
    print(
        f"The training takes {alone:.0f} s alone, and {training.result():.0f} s during "
        f"{len(visits)} visits: {training.result() / alone:.2f} times"
    )


def screenshots(address: str) -> None:
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        quiet = ["--disable-background-networking"]
        page = playwright.chromium.launch(executable_path=program, args=quiet).new_page()
        page.set_default_timeout(120_000)
        for path in PAGES:
            page.goto(address.replace("/?", f"/{path}?") if path != "overview" else address)
            page.locator(".fg, [data-testid=stSelectbox]").first.wait_for()
            page.locator("[data-test-script-state=notRunning]").wait_for()
            for width in reversed(WIDTHS):
                page.set_viewport_size({"width": width, "height": 1400})
                page.wait_for_timeout(2000)
                page.screenshot(path=SCREENSHOTS / f"{path}-{width}.png")


def main(data: object = None) -> None:
    with scratch_workspace() as workspace, tempfile.TemporaryDirectory() as folder:
        workspace.demo()
        with served(workspace.folder) as address:
            screenshots(address)
            logs = workspace.wiring.simulate(folder, nodes=3000, runs=4)
            workspace.wiring.load("confirmed", [Path(folder, "aircraft")])
            workspace.wiring.diagnose("confirmed", logs)
            ten_people(address)


if __name__ == "__main__":
    main()
