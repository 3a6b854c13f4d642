"""`Workspace.rudder`: all that can be done with test rigs."""

from faultgraph.rudder.browsing import Browsing
from faultgraph.rudder.confirming import Confirming
from faultgraph.rudder.diagnosing import Diagnosing
from faultgraph.rudder.evaluating import Evaluating
from faultgraph.rudder.removing import Removing
from faultgraph.rudder.simulating import Simulating
from faultgraph.rudder.training import Training


class Rudder(Browsing, Confirming, Diagnosing, Evaluating, Removing, Simulating, Training):
    """Each base class holds one job's methods. Only training and diagnosing import torch."""
