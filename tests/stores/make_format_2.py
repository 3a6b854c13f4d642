"""How format-2.backup was made: `python -m tests.stores.make_format_2`.

Once format 2 is released, never make it anew. Copy this file for the next format.
"""

import datetime
import tempfile
from pathlib import Path

from benchmarks.scratch import scratch_workspace
from faultgraph import RunOptions
from tests import bench
from tests.models.rudder import toy

BACKUP = Path(__file__).with_name("format-2.backup")


def fill_wiring(wiring, folder):
    def tested(name, day, serial="0017", options=None, **faults):
        header = {"Serial": serial, "Date": f"2026-03-{day:02} 08:00"}
        file = bench.write_run(folder / f"{name}.csv", header=header, **faults)
        wiring.diagnose("bench", file, RunOptions(by="maker", **options or {}))
        return wiring.run("bench", name, serial)

    wiring.load("bench", bench.write_aircraft(folder / "aircraft"))
    wiring.require("bench", ["insulation"])
    first = tested("first", 2, labels=bench.TRUTH, **bench.FOUR_FAULTS)
    day = datetime.datetime(2026, 3, 3, 9, 10)
    wiring.confirm(first, 4, repair="New crmip", repaired_on=day, by="maker")
    wiring.confirm(first, 4, repair="New crimp", note="At the bulkhead", by="maker")
    mistake = wiring.confirm(first, 3, "no fault found", reason="Looked right", by="maker")
    wiring.withdraw("bench", mistake.id, "The wrong plug", by="maker")
    tested("retest", 4, options={"retest_of": "first"})

    tested("final", 5, "0081", opened=bench.BROKEN)
    final = tested("final", 5, "0081", {"replace": True, "reason": "The wrong file"})
    wiring.move_run(final, "0018", by="maker")
    wiring.train(force=True)
    wiring.diagnose("bench")


def fill_rudder(rudder, folder):
    description, recording = toy.write_rig(folder)
    rudder.load("toy", description)
    rudder.add("toy", recording)
    rudder.confirm("toy", "jam-0", "jam", note="Seen on the bench", by="maker")
    rudder.train("toy")
    rudder.diagnose("toy")


if __name__ == "__main__":
    with scratch_workspace() as workspace, tempfile.TemporaryDirectory() as scratch:
        fill_wiring(workspace.wiring, Path(scratch))
        fill_rudder(workspace.rudder, Path(scratch))
        print(workspace.backup(BACKUP, replace=True))
