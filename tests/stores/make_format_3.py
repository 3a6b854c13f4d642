"""How format-3.backup was made: `python -m tests.stores.make_format_3`.

It ran at release 0.3.0. Never make it anew.
"""

import contextlib
import datetime
import tempfile
from pathlib import Path

from benchmarks.scratch import scratch_workspace
from faultgraph import RunOptions
from tests import bench
from tests.designs import CASES
from tests.models.rudder import toy

BACKUP = Path(__file__).with_name("format-3.backup")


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
    wiring.confirm(first, 4, correct_repair="New crimp", note="At the bulkhead", by="maker")
    mistake = wiring.confirm(first, 3, "no fault found", reason="Looked right", by="maker")
    wiring.withdraw("bench", mistake.id, "The wrong plug", by="maker")
    tested("retest", 4, options={"retest_of": "first"})

    tested("final", 5, "0081", opened=bench.BROKEN)
    final = tested("final", 5, "0081", {"replace": True, "reason": "The wrong file"})
    wiring.move_run(final, "0018", by="maker")
    wiring.train(force=True)
    wiring.diagnose("bench")


def fill_line(wiring, folder):
    """Parts, a zone's own hook-up, a deferral, a concession, a release and an unread log."""
    line, proof, by = CASES / "line", CASES / "proof", {"by": "maker"}
    wiring.load("parts", [line / "parts-wires.csv", line / "parts.csv"])
    wiring.diagnose("parts", line / "parts-good.csv", RunOptions(serial="1", **by))
    wiring.load("zones", proof / "zone-wires.csv")
    options = RunOptions(serial="1", hook_up=proof / "zone-hookup-nose.csv", **by)
    wiring.diagnose("zones", line / "zone-nose.csv", options)

    wiring.load("eco", proof / "eco-rev1.csv")
    (logs := folder / "logs").mkdir()
    for serial, ohms in enumerate([(2.6, 0.2, "OPEN"), (0.2, 0.2, "what")], 1):
        rows = "".join(f"P1-{n},P2-{n},{value}\n" for n, value in enumerate(ohms, 1))
        header = f"Serial: {serial}\nDate: 2026-03-02T09:00+01:00\nFrom,To,Ohms\n"
        (logs / f"s{serial}.csv").write_text(header + rows)
    with contextlib.chdir(folder):  # the refusal is stored, with its file's path
        list(wiring.add_each("eco", "logs", RunOptions(**by)))
    wiring.diagnose("eco")
    run = wiring.run("eco", "s1")
    wiring.defer(run, ["W3"], "D-1", **by)
    wiring.concede(run, wiring.verdict_of(run).faults["fault"].item(), "C-1", "A lamp", **by)
    wiring.release(run, with_deferred=True, **by)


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
        fill_line(workspace.wiring, Path(scratch))
        fill_rudder(workspace.rudder, Path(scratch))
        print(workspace.backup(BACKUP, replace=True))
