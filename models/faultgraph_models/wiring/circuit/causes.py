"""From a run's readings to its causes, each with its readings, its places and its confidence."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import exp

import numpy as np

from faultgraph_models.wiring.circuit.checks import Checks
from faultgraph_models.wiring.circuit.design import SMALL_NET, Design
from faultgraph_models.wiring.circuit.fault import Fault, Place
from faultgraph_models.wiring.circuit.likelihood import Likelihood
from faultgraph_models.wiring.circuit.odds import Odds
from faultgraph_models.wiring.circuit.search import Rival, search
from faultgraph_models.wiring.circuit.weights import check_weights
from faultgraph_models.wiring.run_view import members
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, PSEUDO_FAULTS, SHORT
from faultgraph_schema.wiring.tables import ISOLATION

# Another place is named too where it costs at most this much more, or, where it reads just the
# same and is only rarer, this much.
_TIE, _SAME_READINGS_TIE = 1.5, 5.0
# Both were fitted on our simulator. The second stands for the stories that weren't tried.
_TEMPERATURE, _UNTRIED = 1.4, 0.012
# A reading contradicts a fault that makes it this much less likely.
_CONTRADICTS = 2.0
_UNEXPLAINED_CONFIDENCE = 0.5


@dataclass(frozen=True, eq=False)
class Cause:
    # The likeliest first, then those of its class that tie with it.
    faults: list[Fault]
    # Numbers of readings, as `RunView.read` has them.
    explains: list[int]
    # That its class and one of its places are right, and that its class is.
    confidence: float
    class_confidence: float
    # The nodes that must be seen again once it is mended.
    retest: set[int]
    contradicted_by: list[int] = field(default_factory=list)
    runner_up: str | None = None

    @property
    def places(self) -> list[Place]:
        return list(dict.fromkeys(place for fault in self.faults for place in fault.places))


def find_causes(design: Design, probabilities: np.ndarray) -> list[Cause]:
    """Every failed reading is explained by exactly one of them."""
    checks = Checks(design)
    weights = check_weights(design, checks, probabilities)
    likelihood = Likelihood(design, checks, Odds(design, checks), weights)
    rivals = search(likelihood)

    view = design.view
    failed = view.outcome > g.ASSUMED
    failed_of, passed_of = (
        members(np.where(which, checks.of_reading, -1), checks.count) for which in (failed, ~failed)
    )
    read = view.read.T.tolist()
    causes = []
    for fault, its_rivals in rivals.items():
        explains = [
            row for check in sorted(likelihood.explained[fault]) for row in failed_of[check]
        ]
        if explains:
            faults, sure, sure_of_class, runner_up = _weigh(fault, its_rivals)
            retest = _retest(design, checks, faults).union(*(read[row] for row in explains))
            against = [
                row for check in _contradicting(likelihood, fault) for row in passed_of[check]
            ]
            causes.append(Cause(faults, explains, sure, sure_of_class, retest, against, runner_up))

    left = defaultdict(list)
    for row in np.flatnonzero(failed).tolist():
        check = checks.of_reading[row]
        if check < 0 or likelihood.blamed[check] is None:
            left[design.net[read[row][0]], view.kind[row]].append(row)
    for (_, kind), rows in left.items():
        pins = tuple(sorted({pin for row in rows for pin in read[row]}))
        diagnosis = SHORT if g.READ_KINDS[kind] == ISOLATION else DAMAGED_WIRE
        fault = Fault(kinds.UNEXPLAINED, diagnosis, (Place(g.NODE, pins),), "", 0, pins, ())
        doubt = _UNEXPLAINED_CONFIDENCE
        causes.append(Cause([fault], rows, doubt, doubt, set(pins)))
    return causes


def _weigh(fault: Fault, rivals: list[Rival]) -> tuple[list[Fault], float, float, str | None]:
    """The faults that tie, the two confidences, and the class of the best rival of another."""
    costs = {fault: 0.0}
    for rival in rivals:
        if len(rival.added) == len(rival.removed) == 1:
            (other,) = rival.added
            same_readings = abs(rival.extra - other.prior + fault.prior) < 0.3
            close = rival.extra < (_SAME_READINGS_TIE if same_readings else _TIE)
            if close and (other.kind, other.diagnosis) == (fault.kind, fault.diagnosis):
                costs[other] = round(rival.extra, 2)
    tied = sorted(costs, key=lambda one: (costs[one], one.pins, one.moves))
    named = {place for one in tied for place in one.places}

    agreeing, of_class = 1.0, Counter({fault.diagnosis: 1.0})
    for rival in rivals:
        chance = exp(-rival.extra / _TEMPERATURE)
        instead = [one for one in rival.added if not set(fault.near).isdisjoint(one.near)]
        alike = [one for one in instead if one.diagnosis == fault.diagnosis]
        agreeing += chance * any(named.intersection(one.places) for one in alike)
        widest = max(alike or instead, key=lambda one: (len(one.near), one.pins), default=None)
        of_class[widest.diagnosis if widest else ""] += chance  # type: ignore[assignment]
    whole = sum(of_class.values()) + _UNTRIED
    others = [name for name, _ in of_class.most_common() if name not in (fault.diagnosis, "")]
    return tied, agreeing / whole, of_class[fault.diagnosis] / whole, next(iter(others), None)


def _retest(design: Design, checks: Checks, faults: list[Fault]) -> set[int]:
    """The pins that it acts on, those that read as good too, and what they were read against."""
    pins = {pin for fault in faults for pin in fault.pins if checks.times_read[pin]}
    own = (check for pin in pins for check in checks.at[pin] if check < checks.first_pair)
    retest = pins.union(*(checks.pins[check] for check in own))
    if faults[0].diagnosis in PSEUDO_FAULTS:
        # The rest of a net wasn't seen against these pins either.
        nets = (design.net_pins[net] for fault in faults for net in fault.nets)
        others = (pin for net in nets if len(net) <= SMALL_NET for pin in net)
        retest.update(pin for pin in others if design.view.result[pin] != g.UNTESTED)
    return retest


def _contradicting(likelihood: Likelihood, fault: Fault) -> list[int]:
    """The checks that passed, though the fault should have failed them."""
    cost, outcome = likelihood.cost, likelihood.checks.outcome
    costly = [c for c in sorted(fault.checks) if cost[c] > _CONTRADICTS and outcome[c] == g.GOOD]
    if not costly:
        return []
    likelihood.state.toggle(fault)
    against = [check for check in costly if cost[check] - likelihood.judge(check)[0] > _CONTRADICTS]
    likelihood.state.toggle(fault)
    return against
