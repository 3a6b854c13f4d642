"""What the surroundings of a node say about the cause of its failure.

A mean along a meta-path can't say "at either end of the wire", or "unless the connector explains
it". These features do, and the network weighs them beside its learned meta-paths. None is tied
to a node's identity. Changing them changes what stored weights mean: see `tn_gtn.FORMAT`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from faultgraph_models.wiring.association import score_sums
from faultgraph_models.wiring.run_view import RunView, largest, total

# Rough chances, used only to put evidence on a useful scale.
_SWAPPED_PIN_FAILS = 0.93
_BACKGROUND = 0.04


@dataclass(frozen=True, eq=False)
class Evidence:
    # [nodes, signals]: what the graph transformer carries along its meta-paths.
    signals: np.ndarray
    # [nodes, features]
    context: np.ndarray


def gather_evidence(view: RunView) -> Evidence:
    failed, tested, leaking = view.discontinuous, view.tested, view.leaking
    # Each of the two set-up faults can look like the other, so each is estimated twice, the
    # second time without the pins that the other explains.
    swapped = np.zeros(view.size)
    for _ in range(2):
        connector = _connector_share(view, (1 - swapped) * ~leaking)
        loose = _either_end(view, connector)
        swaps = _swap_evidence(view, loose)
        swapped = expit(_either_end(view, swaps["pair"]) - 6) * failed
    unexplained = (failed | leaking) * np.maximum(
        (1 - expit(12 * loose - 3)) * (1 - swapped), leaking
    )

    at_connector = _end_with_most(view, connector)
    at_plug = _end_with_most(view, swaps["pair"])
    features = [
        *(values[at_connector] for values in _connector_features(view, connector)),
        *(_squash(values)[at_plug] for values in swaps.values()),
        *(values[at_plug] for values in _plug_features(view, unexplained)),
        *_pin_features(view, unexplained),
        *_association_features(view),
        _either_end(view, _share(view.connector, failed, tested)),
        _either_end(view, _share(view.plug, failed, tested)),
        swapped,
        unexplained,
    ]
    reading = view.reading
    signals = [failed, reading["open"], leaking, reading["retest_passed"], unexplained, tested]
    return Evidence(*(np.stack(part, axis=1, dtype=np.float32) for part in (signals, features)))


def _share(groups: np.ndarray, values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The mean in each node's group, shrunk towards 0 where there is little to go by."""
    return total(groups, values * among) / (total(groups, among) + 1)


def _squash(log_odds: np.ndarray) -> np.ndarray:
    return np.arcsinh(log_odds / 3)


def _either_end(view: RunView, values: np.ndarray) -> np.ndarray:
    return largest(view.failed_wires, values, values)


def _end_with_most(view: RunView, values: np.ndarray) -> np.ndarray:
    near, far = view.failed_wires
    best = (values[far] == _either_end(view, values)[near]) & (values[far] > values[near])
    end = np.arange(view.size)
    end[near[best]] = far[best]
    return end


def _connector_share(view: RunView, counts: np.ndarray) -> np.ndarray:
    """The share of a connector's channels that fail, less those that a far connector explains."""
    among = view.tested * counts
    share = _share(view.connector, view.discontinuous, among)
    far_share = _either_end(view, share)
    explained = (far_share > share) * expit(12 * far_share - 3)
    return _share(view.connector, view.discontinuous, among * (1 - explained))


def _connector_features(view: RunView, share: np.ndarray) -> list[np.ndarray]:
    reading, connector = view.reading, view.connector
    failed = view.discontinuous & ~view.leaking
    resistive = failed & (reading["open"] == 0)
    far_share = _either_end(view, share)
    own = failed & (share >= far_share)
    usual = total(connector, reading["resistance"] * resistive) / (
        total(connector, resistive) + 0.1
    )
    return [
        share,
        np.log(share + 0.01) / 2,
        np.log1p(total(connector, view.tested)) / 4,
        np.log1p(_count_distinct(connector, view.plug, own)),
        _share(connector, reading["open"], own),
        _share(connector, reading["retest_passed"], own),
        usual / 2,
    ]


def _count_distinct(groups: np.ndarray, items: np.ndarray, among: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(among)
    _, firsts = np.unique(groups[rows] * (items.max() + 1) + items[rows], return_index=True)
    is_first = np.zeros(len(groups))
    is_first[rows[firsts]] = 1
    return total(groups, is_first)


def _swap_evidence(view: RunView, loose: np.ndarray) -> dict[str, np.ndarray]:
    """Log odds that a node's plug is swapped: alone, of its likeliest partner, and of the pair."""
    reading = view.reading
    otherwise = np.clip(loose, _BACKGROUND, 0.95)
    odds = np.where(
        view.discontinuous,
        np.log(_SWAPPED_PIN_FAILS / otherwise),
        np.log((1 - _SWAPPED_PIN_FAILS) / (1 - otherwise)).clip(max=0) * view.tested,
    )
    # A swap makes no insulation leak, and doesn't come and go.
    odds = np.where(view.leaking, -1, odds) - 2 * reading["retest_passed"]
    own = np.bincount(view.plug, odds, len(view.plug_names))

    plug, other = view.alike
    distance = np.nan_to_num(view.alike_metres, nan=0.3)
    # Both must look swapped, so a large plug that fails can't carry a sound partner.
    together = 2 * np.minimum(own[plug], own[other]) + np.log1p(np.abs(own[plug] - own[other]))
    together -= 3 * distance
    order = np.argsort(together, kind="stable")
    pair, partner, metres = np.full((3, len(own)), [[-20.0], [-10.0], [1.5]])
    pair[plug[order]], partner[plug[order]] = together[order].clip(-20), own[other[order]].clip(-10)
    metres[plug[order]] = distance[order]
    by_plug = {"pair": pair, "own": own, "partner": partner, "distance": 10 * metres}
    return {name: values[view.plug] for name, values in by_plug.items()}


def _plug_features(view: RunView, unexplained: np.ndarray) -> list[np.ndarray]:
    pins, failed = total(view.plug, view.tested), view.discontinuous
    whole = total(view.plug, failed) / np.maximum(pins, 1)
    by_plug = np.zeros(len(view.plug_names))
    by_plug[view.plug] = whole
    return [
        whole,
        largest(view.alike, by_plug, np.zeros(len(by_plug)))[view.plug],
        np.log1p(pins) / 2,
        _share(view.plug, view.leaking, failed),
        _share(view.plug, view.reading["open"], failed),
        _share(view.plug, unexplained, view.tested),
    ]


def _pin_features(view: RunView, unexplained: np.ndarray) -> list[np.ndarray]:
    reading, nothing = view.reading, np.zeros(view.size)
    measured = reading["insulation_tested"] > 0
    usual = np.median(reading["insulation"][measured]) if measured.any() else 0
    leak = _either_end(view, view.leaking)
    sag = _either_end(view, (usual - reading["insulation"]) * measured)
    failed = view.discontinuous

    def beside(values: np.ndarray) -> np.ndarray:
        return _either_end(view, largest(view.adjacent, values, nothing))

    def count_beside(values: np.ndarray) -> np.ndarray:
        return np.bincount(view.adjacent[0], values[view.adjacent[1]], view.size)

    suspects = unexplained * failed
    choices = count_beside(suspects)
    either_choices = choices + np.bincount(view.wires[0], choices[view.wires[1]], view.size)
    return [
        leak,
        sag,
        np.bincount(view.wires[0], minlength=view.size).clip(max=2),
        _either_end(view, failed),
        _either_end(view, reading["retest_passed"]),
        beside(failed),
        beside(suspects),
        beside(leak * failed),
        beside(sag * failed),
        beside(suspects * reading["open"] * (1 - reading["retest_passed"])),
        # A neighbour with another partner to be crossed with says less about this pin.
        beside(suspects / np.maximum(either_choices, 1) ** 2),
        _either_end(view, choices),
        _either_end(view, count_beside(leak * failed)),
    ]


def _association_features(view: RunView) -> list[np.ndarray]:
    """Equation 2 as a feature: the failing share of a node's partners, weighed by their scores."""
    failing, tested = (score_sums(view, v.astype(float)) for v in (view.discontinuous, view.tested))
    return [4 * failing / (tested + 1)]
