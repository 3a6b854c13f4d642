"""`Workspace.wiring`: all that can be done with wiring tests."""

from faultgraph.wiring.confirming import Confirming
from faultgraph.wiring.demo import Demo
from faultgraph.wiring.exploring import Exploring
from faultgraph.wiring.reporting import Reporting
from faultgraph.wiring.simulating import Simulating
from faultgraph.wiring.training import Training


class Wiring(Demo, Reporting, Confirming, Exploring, Training, Simulating):
    """Each base class holds one job's methods."""
