"""The rudder's part of `faultgraph demo`."""

import tempfile

from faultgraph.rudder.api import Rudder
from faultgraph.rudder.judging.diagnosing import Diagnosed

RIG = "demo-rudder"


def fill(rudder: Rudder, *, runs: int = 100, moments: int = 20) -> Diagnosed:
    """Train on simulated rudders and diagnose a new one. Repeating it adds nothing."""
    if RIG in set(rudder.rigs()["rig"]):
        names = rudder.runs(RIG)["run"]
        if new := names[names.str.startswith("new")].tolist():
            return rudder.diagnose(RIG, runs=new)
    with tempfile.TemporaryDirectory() as folder:
        files = rudder.simulate(folder, runs=runs, moments=moments)
        rudder.load(RIG, files.description)
        rudder.add(RIG, files.runs, replace=True)
        if rudder.models(RIG).empty:
            rudder.train(RIG)
        return rudder.diagnose(RIG, files.new)
