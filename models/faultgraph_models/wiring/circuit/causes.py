"""From a run's readings to its causes, each with its readings, its places and its confidence."""

from collections import Counter
from math import exp

import numpy as np

from faultgraph_models.wiring.circuit.checks import Checks
from faultgraph_models.wiring.circuit.follow_ups import follow_up
from faultgraph_models.wiring.circuit.hypothesis import SMALL_NET, Cause, Hypothesis
from faultgraph_models.wiring.circuit.likelihood import Likelihood
from faultgraph_models.wiring.circuit.odds import Odds, check_weights
from faultgraph_models.wiring.circuit.search import Rival, search
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_rules.wiring.design.connectivity import members
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import PSEUDO_FAULTS

# Another place is named too where it costs at most this much more, or, where it reads just the
# same and is only rarer, this much.
_TIE, _SAME_READINGS_TIE = 1.5, 5.0
# Both were fitted on our simulator. The second stands for the stories that weren't tried.
_TEMPERATURE, _UNTRIED = 1.4, 0.012
# A reading contradicts a fault that makes it this much less likely.
_CONTRADICTS = 2.0


def find_causes(run: RunGraph, probabilities: np.ndarray, trust: float) -> list[Cause]:
    """Every failed reading is explained by exactly one. `trust` is the network's."""
    checks = Checks(run)
    weights = check_weights(run, checks, probabilities, trust)
    likelihood = Likelihood(run, checks, Odds(run, checks), weights)
    rivals = search(likelihood)

    failed = run.outcome > g.ASSUMED
    failed_of, passed_of = (
        members(np.where(which, checks.of_reading, -1), checks.count) for which in (failed, ~failed)
    )
    read = run.read.T.tolist()
    causes = []
    for fault, its_rivals in rivals.items():
        explains = [
            row for check in sorted(likelihood.explained[fault]) for row in failed_of[check]
        ]
        if explains:
            faults, sure, sure_of_class, runner_up = _weigh(fault, its_rivals)
            retest = _retest(run, checks, faults).union(*(read[row] for row in explains))
            against = [
                row for check in _contradicting(likelihood, fault) for row in passed_of[check]
            ]
            causes.append(Cause(faults, explains, sure, sure_of_class, retest, against, runner_up))

    explained = {row for cause in causes for row in cause.explains}
    return follow_up(
        run, causes, [r for r in np.flatnonzero(failed).tolist() if r not in explained]
    )


def _weigh(
    fault: Hypothesis, rivals: list[Rival]
) -> tuple[list[Hypothesis], float, float, str | None]:
    """The faults that tie, the two confidences, and the class of the best rival of another."""
    costs = {fault: 0.0}
    for rival in rivals:
        if len(rival.added) == len(rival.removed) == 1:
            (other,) = rival.added
            same_readings = abs(rival.extra - other.prior + fault.prior) < 0.3
            close = rival.extra < (_SAME_READINGS_TIE if same_readings else _TIE)
            is_alike = (other.kind, other.diagnosis) == (fault.kind, fault.diagnosis)
            # A plug and its lead, or its last stretch of bundle, are the same readings.
            same_group = same_readings and fault.level and other.symptom == fault.symptom
            if (close and is_alike) or same_group:
                costs[other] = round(rival.extra, 2)
    tied = sorted(costs, key=lambda one: (costs[one], one.kind != fault.kind, one.pins, one.moves))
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


def _retest(run: RunGraph, checks: Checks, faults: list[Hypothesis]) -> set[int]:
    """The pins that it acts on, those that read as good too, and what they were read against."""
    pins = {pin for fault in faults for pin in fault.pins if checks.times_read[pin]}
    own = (check for pin in pins for check in checks.at[pin] if check < checks.first_pair)
    retest = pins.union(*(checks.pins[check] for check in own))
    if faults[0].diagnosis in PSEUDO_FAULTS:
        # The rest of a net wasn't seen against these pins either.
        nets = (run.netlist.net_pins[net] for fault in faults for net in fault.nets)
        others = (pin for net in nets if len(net) <= SMALL_NET for pin in net)
        retest.update(pin for pin in others if run.result[pin] != g.UNTESTED)
    return retest


def _contradicting(likelihood: Likelihood, fault: Hypothesis) -> list[int]:
    """The checks that passed, though the fault should have failed them."""
    cost, outcome = likelihood.cost, likelihood.checks.outcome
    costly = [c for c in sorted(fault.checks) if cost[c] > _CONTRADICTS and outcome[c] == g.GOOD]
    # A fault that strikes most of a group leaves some to pass.
    if not costly or fault.struck:
        return []
    likelihood.state.toggle(fault)
    against = [check for check in costly if cost[check] - likelihood.judge(check)[0] > _CONTRADICTS]
    likelihood.state.toggle(fault)
    return against
