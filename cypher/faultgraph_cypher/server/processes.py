"""A server's processes, known by their command line, so that no process id can go stale.

There may be several: `java` can be a launcher that stays alive as the JVM's parent.
"""

import time
from contextlib import suppress

import psutil

from faultgraph_cypher.server import windows

STOP_SECONDS = 60


def started_with(argument: str) -> list[psutil.Process]:
    """This user's processes that were given the argument, with any launcher before the JVM."""
    me, found = psutil.Process().username(), []
    for process in psutil.process_iter(["cmdline"]):
        with suppress(psutil.Error):
            if argument in (process.info["cmdline"] or ()) and process.username() == me:
                found.append((len(process.parents()), process))
    return [process for _, process in sorted(found, key=lambda pair: pair[0])]


def listens(process: psutil.Process, port: int) -> bool:
    with suppress(psutil.Error):
        return any(
            connection.status == psutil.CONN_LISTEN and connection.laddr.port == port
            for connection in process.net_connections("tcp")
        )
    return False


def end(processes: list[psutil.Process], *, patiently: bool = True) -> None:
    deadline = time.monotonic() + (STOP_SECONDS if patiently else 0)
    for process in reversed(processes):
        with suppress(psutil.NoSuchProcess):
            if not (patiently and windows.press_ctrl_c(process.pid)):
                process.terminate()
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.1)
