"""How much likelier a node is to fail, where its partner on a meta-path has the same fault."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from faultgraph_models.wiring.fleet.groups import by_label, near_plugs
from faultgraph_models.wiring.fleet.line import Line
from faultgraph_rules.wiring.design.neighbours import adjacent_pins
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.classes import PLAIN_NAMES
from faultgraph_schema.wiring.fleet import ASSOCIATIONS

_ZONE_METRES = 0.6
# The least that the paper's score gives such partners, and the nearest path that TN-GTN weighs.
_IN_THE_PAPER = {
    "NPN": (1.0, "NPN"),
    "NEN": (0.5, "NEN"),
    "NPEPN": (0.0, "NPEPN"),
    "adjacent pins": (1.0, "N(adjacent)N"),
    "same type": (0.5, "NP(alike)PN"),
    "same zone": (0.0, "NP(alike)PN"),
}

# Given values by airframe and pin, and some places among them: the sum over each one's partners.
_Partners = Callable[[sparse.csr_array, np.ndarray, np.ndarray], np.ndarray]


def associations(line: Line, weights: Mapping[str, float]) -> pd.DataFrame:
    """Each airframe is held to its own rate, and the interval is from their disagreement."""
    read = np.zeros((line.size, len(line.pins) + 1), bool)
    for end in ("node", "other"):
        read[line.readings["airframe"], line.readings[end]] = True
    tested, rows = sparse.csr_array(read[:, :-1], dtype=float), []
    failed = line.failed.join(line.faults[["airframe", "diagnosis"]], on="fault")
    failed = failed.drop_duplicates(["airframe", "pin", "diagnosis"])
    airframe, pin = failed["airframe"].to_numpy(), failed["pin"].to_numpy()
    for path, partners in _meta_paths(line):
        could = partners(tested, airframe, pin)
        for diagnosis, its in failed.groupby("diagnosis").indices.items():
            at = airframe[its], pin[its]
            having = sparse.csr_array((np.ones(len(its)), at), tested.shape)
            rate = (having.sum(axis=1) - 1) / (tested.sum(axis=1) - 1).clip(1)
            observed = np.bincount(at[0], partners(having, *at), line.size)
            expected = np.bincount(at[0], could[its].clip(0), line.size) * rate.clip(0)
            if expected.sum():
                score, learned = _IN_THE_PAPER[path]
                named = path, PLAIN_NAMES[diagnosis], observed.sum() / 2
                rows.append((*named, *_ratio(observed, expected), score, weights.get(learned)))
    return table(ASSOCIATIONS, pd.DataFrame(rows, columns=list(ASSOCIATIONS)))


def _ratio(observed: np.ndarray, expected: np.ndarray) -> tuple[float, float, float]:
    total, due, count = observed.sum(), expected.sum(), len(observed)
    if not total:
        # Each pair stands twice, and up to 3.7 could be due where none is seen.
        return 0, 0, 2 * 3.7 / due
    ratio = total / due
    variance = ((observed - ratio * expected) ** 2).sum() * count / max(count - 1, 1)
    factor = np.exp(1.96 * np.sqrt(max(variance, 2 * total)) / total)
    return ratio, ratio / factor, ratio * factor


def _meta_paths(line: Line) -> Iterator[tuple[str, _Partners]]:
    def through(group: np.ndarray, linked: sparse.csr_array | None = None) -> _Partners:
        """Partners are in the same group, or in linked ones. Group -1 has none."""
        at = np.flatnonzero(group >= 0)
        shape = len(group), group.max(initial=0) + 1 if linked is None else linked.shape[0]
        within = sparse.csr_array((np.ones(len(at)), (at, group[at])), shape)

        def partners(values: sparse.csr_array, airframe: np.ndarray, pin: np.ndarray) -> np.ndarray:
            totals = values @ within if linked is None else values @ within @ linked
            return (totals.toarray()[airframe, group[pin]] - 1) * (group[pin] >= 0)

        return partners

    yield "NPN", through(line.plug)
    # As each pin was last hooked up.
    connector = pd.DataFrame(line.connector).where(line.connector >= 0).ffill().iloc[-1]
    connector = connector.fillna(-1).to_numpy(int)
    yield "NEN", through(connector)
    hooked = by_label(line.plug)[0][np.argsort(pd.unique(line.plug))]
    hooked = hooked @ by_label(pd.Series(connector).where(connector >= 0))[0].T
    yield "NPEPN", through(np.where(connector < 0, -1, line.plug), (hooked @ hooked.T).sign())

    pairs = adjacent_pins(line.design)
    ends = tuple(line.pins.index.get_indexer(pairs[end]) for end in ("first", "second"))
    beside = sparse.csr_array((np.ones(len(pairs)), ends), (len(line.pins),) * 2)
    yield "adjacent pins", lambda values, *at: (values @ (beside + beside.T)).toarray()[at]
    yield "same type", through(pd.factorize(line.plugs["type"])[0][line.plug])
    near = near_plugs(line, _ZONE_METRES)
    yield "same zone", through(line.plug, (near + near.T).sign())
