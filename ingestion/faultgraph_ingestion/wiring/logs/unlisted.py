"""What a log of failures only leaves out, and so says has passed."""

import pandas as pd

from faultgraph_ingestion.wiring.logs.run_ends import Wiring
from faultgraph_rules.wiring.design.nets import NO_NET
from faultgraph_schema.wiring.tables import CONTINUITY, INSULATION, ISOLATION, PASS, UNLISTED


def unlisted(listed: pd.DataFrame, wiring: Wiring, retested: pd.DataFrame | None) -> pd.DataFrame:
    """Passed readings, for the tests that the log is known to have made."""
    net = wiring.nets
    # A pin with no wire is a net of its own.
    group = net.mask(net == NO_NET, -pd.Series(range(1, len(net) + 1), index=net.index))
    wired = net.index if wiring.topology.wires.empty else net.index[group.duplicated(keep=False)]

    def on_nets_of(nodes: pd.Series) -> pd.Index:
        return net.index[group.isin(nodes.map(group))]

    continuous = wired.difference(_nodes(listed, CONTINUITY))
    leaking = _nodes(listed, INSULATION)
    insulated = net.index.difference(on_nets_of(leaking))
    apart = listed.iloc[:0][["node", "other"]]
    if retested is not None:
        continuous = continuous.intersection(_nodes(retested, CONTINUITY).unique())
        insulated = insulated.intersection(on_nets_of(_nodes(retested, INSULATION)))
        apart = _pairs(retested).merge(_pairs(listed), how="left", indicator=True)
        apart = apart[apart.pop("_merge") == "left_only"]
    elif leaking.empty:
        insulated = insulated[:0]
    parts = [
        _from_references(continuous, listed, group).assign(kind=CONTINUITY),
        pd.DataFrame({"node": insulated, "kind": INSULATION}),
        apart.assign(kind=ISOLATION),
    ]
    return pd.concat(parts).assign(qualifier=UNLISTED, status=PASS)


def _from_references(pins: pd.Index, listed: pd.DataFrame, net: pd.Series) -> pd.DataFrame:
    """On a net with listed rows, the others passed against the pin that most of those start at."""
    rows = listed[(listed["kind"] == CONTINUITY) & listed["other"].notna()]
    starts = rows["source"].fillna(rows["node"]).sort_values().value_counts().index.to_series()
    reference = starts.groupby(starts.map(net)).first()
    alone = pd.Series(pins, dtype="str")
    start = alone.map(net).map(reference).astype("str")
    first = start.notna() & (start < alone)
    return pd.DataFrame({"node": alone.mask(first, start), "other": start.mask(first, alone)})


def _nodes(readings: pd.DataFrame, kind: str) -> pd.Series:
    of_kind = readings[readings["kind"] == kind]
    return pd.concat([of_kind["node"], of_kind["other"]]).dropna()


def _pairs(readings: pd.DataFrame) -> pd.DataFrame:
    pairs = readings.loc[readings["kind"] == ISOLATION, ["node", "other"]]
    return pairs.dropna().drop_duplicates().astype("str")
