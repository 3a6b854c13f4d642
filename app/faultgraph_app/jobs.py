"""Long work, in the background, so that leaving a page or closing a tab doesn't cancel it."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st

from faultgraph import FaultgraphError, Workspace
from faultgraph_app import text
from faultgraph_app.links import Link
from faultgraph_app.problems import worded


@dataclass(frozen=True)
class Outcome:
    words: str
    link: Link | None = None
    failed: bool = False


@dataclass(eq=False)
class _Job:
    title: str
    step: str = ""
    fraction: float = 0.0
    # None while it runs.
    outcomes: Sequence[Outcome] | None = None
    # The page on which its outcomes were first shown.
    seen_on: str | None = None

    def progress(self, message: str, fraction: float | None = None) -> None:
        self.step, self.fraction = message, self.fraction if fraction is None else fraction


# Shared by all tabs, as the store is.
_JOBS: list[_Job] = []


def button(
    label: str,
    title: str,
    work: Callable[[Workspace], Sequence[Outcome]],
    *,
    ready: bool = True,
    then: Callable[[], object] = lambda: None,
) -> None:
    """A button that starts the work, unless work of that title is already running."""
    ready = ready and not _is_running(title)
    # A click can arrive together with an edit that makes the work unready.
    if st.button(label, type="primary", disabled=not ready) and ready:
        start(title, work)
        then()
        st.rerun()


def _is_running(title: str) -> bool:
    return any(job.title == title and job.outcomes is None for job in _JOBS)


def start(title: str, work: Callable[[Workspace], Sequence[Outcome]]) -> None:
    for earlier in [job for job in _JOBS if job.seen_on is not None]:
        _forget(earlier)
    job = _Job(title)
    _JOBS.append(job)

    def run() -> None:
        try:
            with Workspace(progress=job.progress, autostart=False) as workspace:
                job.outcomes = work(workspace)
        except FaultgraphError as error:
            job.outcomes = [Outcome(f"{title} failed. {worded(error)}", failed=True)]
        except Exception as error:
            logging.exception("%s failed", title)
            job.outcomes = [Outcome(f"{title} failed: {error!r}", failed=True)]

    threading.Thread(target=run, daemon=True).start()


def _forget(job: _Job) -> None:
    _JOBS[:] = [other for other in _JOBS if other is not job]


def show(page: str) -> None:
    """Running work, on every page; then its outcomes, until the user moves on."""
    running = [job for job in _JOBS if job.outcomes is None]
    for job in [job for job in _JOBS if job not in running]:
        if job.seen_on not in (None, page):
            _forget(job)
            continue
        job.seen_on = page
        for outcome in job.outcomes or ():
            with st.container(horizontal=True, vertical_alignment="center"):
                (text.problem if outcome.failed else text.done)(outcome.words)
                if outcome.link:
                    outcome.link.show()
    if running:
        _follow(running)


@st.fragment(run_every=1)
def _follow(running: list[_Job]) -> None:
    if any(job.outcomes is not None for job in running):
        st.rerun()
    for job in running:
        text.quiet(f"{job.title}. {job.step or 'Starting'}. It goes on if you leave this page.")
        st.progress(min(max(job.fraction, 0.0), 1.0))
