"""How format-4.backup was made: `python -m tests.stores.make_format_4`.

It is the store of format 3, and what format 4 adds. Never make it anew.
"""

import contextlib
import datetime
from pathlib import Path

from benchmarks.scratch import scratch_workspace
from faultgraph import RunOptions
from tests.designs import CASES

STORES, BY = Path(__file__).parent, {"by": "maker"}


def fill_wiring(wiring):
    """A pulled breaker, a lapsed and a standing release, work, a set-up word and a waiver."""
    with contextlib.chdir(CASES / "verdict" / "breakers"):
        wiring.load("breakers", ["wires.csv", "parts.csv"])
        wiring.diagnose("breakers", ["a.csv", "pulled.csv"], RunOptions(**BY))
    airframe = wiring.airframe("breakers", "1")
    wiring.release(airframe, **BY)
    wiring.work(airframe, ["CB1"], "Changed", at=datetime.datetime(2026, 9, 1, 8), **BY)

    with contextlib.chdir(CASES / "verdict" / "swapped-labels"):
        wiring.load("swapped", ["wires.csv", "hook.csv"])
        wiring.require("swapped", drop=["shorts"], **BY)
        wiring.diagnose("swapped", ["a.csv", "b.csv"], RunOptions(**BY))
    airframe = wiring.airframe("swapped", "1")
    wiring.confirm_set_up(airframe, **BY)
    wiring.release(airframe, **BY)


if __name__ == "__main__":
    with scratch_workspace() as workspace:
        workspace.restore(STORES / "format-3.backup")
        fill_wiring(workspace.wiring)
        workspace.rudder.diagnose("toy")
        print(workspace.backup(STORES / "format-4.backup", replace=True))
