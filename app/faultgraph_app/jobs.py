"""Long work, in a process of its own: it outlasts its page, and no page holds it up."""

import logging
import multiprocessing
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from faultgraph import FaultgraphError, Workspace
from faultgraph.layout import Link, Tone
from faultgraph.roles import Person, as_person
from faultgraph_app import connection, links, text
from faultgraph_app.problems import worded


@dataclass(frozen=True)
class Notice:
    """What a job has to tell when it ends."""

    words: str
    link: Link | None = None
    failed: bool = False
    # Of one that hasn't failed, such as a verdict's.
    tone: Tone = Tone.GOOD


# A function of a module, or a partial of one, so that another process can be told of it.
Work = Callable[[Workspace], Sequence[Notice]]


@dataclass(eq=False)
class _Job:
    title: str
    # Who started it, and in which tab.
    name: str | None
    tab: str
    step: str = "Starting"
    fraction: float = 0.0
    # None while it runs.
    notices: Sequence[Notice] | None = None


# Those that run, and those whose notices no tab has taken yet.
_JOBS: list[_Job] = []


def button(
    label: str,
    title: str,
    work: Work,
    *,
    ready: bool = True,
    then: Callable[[], object] = lambda: None,
) -> None:
    """A button that starts the work, unless work of that title is already running."""
    ready = ready and not any(job.title == title and job.notices is None for job in _JOBS)
    # A click can arrive together with an edit that makes the work unready.
    if st.button(label, type="primary", disabled=not ready) and ready:
        start(title, work)
        then()
        st.rerun()


def start(title: str, work: Work) -> None:
    forget_notices()
    person, spawning = connection.person(), multiprocessing.get_context("spawn")
    job = _Job(title, person.name if person else None, _tab())
    reader, writer = spawning.Pipe(duplex=False)
    process = spawning.Process(target=_do, args=(title, work, person, writer))

    def listen() -> None:
        notices = [Notice(f"{title} was cut short. Repeat it.", failed=True)]
        try:
            with writer:
                process.start()
            with reader, suppress(EOFError):
                while isinstance(news := reader.recv(), tuple):
                    job.step, job.fraction = news[0], news[1] or job.fraction
                notices = news
        finally:
            job.notices = notices

    _JOBS.append(job)
    threading.Thread(target=listen, daemon=True).start()


def _do(title: str, work: Work, person: Person | None, writer: Connection) -> None:
    def end_with_the_app() -> None:
        if app := multiprocessing.parent_process():
            app.join()
            os._exit(1)

    def progress(message: str, fraction: float | None = None) -> None:
        writer.send((message, fraction))

    threading.Thread(target=end_with_the_app, daemon=True).start()
    # One core is left for the pages. Threads that must wait for each other gain nothing from it.
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) - 1)))
    try:
        with Workspace(progress=progress, autostart=False) as workspace:
            notices = list(work(as_person(workspace, person) if person else workspace))
    except FaultgraphError as error:
        notices = [Notice(f"{title} failed. {worded(error)}", failed=True)]
    except Exception as error:
        logging.exception("%s failed", title)
        notices = [Notice(f"{title} failed: {error!r}", failed=True)]
    writer.send(notices)


def _tab() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def _is_for_this_tab(job: _Job) -> bool:
    """A tab that has gone, or has followed a link, leaves its notices to its person's next."""
    person = connection.person()
    left = not runtime.get_instance().is_active_session(job.tab)
    return job.name == (person.name if person else None) and (job.tab == _tab() or left)


def forget_notices() -> None:
    st.session_state.pop("notices", None)


def show(page: str) -> None:
    """Running work, on every page; then its notices, in one tab, until that tab moves on."""
    seen_on, notices = st.session_state.get("notices", (page, []))
    notices = notices if seen_on == page else []
    running = [job for job in _JOBS if job.notices is None]
    for job in [job for job in _JOBS if job not in running and _is_for_this_tab(job)]:
        with suppress(ValueError):  # another tab was quicker
            _JOBS.remove(job)
            notices = [*notices, *(job.notices or ())]
    st.session_state["notices"] = page, notices
    for notice in notices:
        with st.container(horizontal=True, vertical_alignment="center"):
            if notice.failed:
                text.problem(notice.words)
            else:
                text.line(notice.words, notice.tone)
            if notice.link:
                links.show(notice.link)
    if mine := [job for job in running if _is_for_this_tab(job)]:
        _follow(mine)
    for job in (job for job in running if job not in mine):
        text.quiet(f"{job.title}, for {job.name or 'another tab'}.")


@st.fragment(run_every=1)
def _follow(running: list[_Job]) -> None:
    if any(job.notices is not None for job in running):
        st.rerun()
    for job in running:
        text.quiet(f"{job.title}. {job.step}. It goes on if you leave this page.")
        st.progress(min(max(job.fraction, 0.0), 1.0))
