"""A fleet's runs, faults and readings. Each run's readings are kept packed as its sample too,
since a hundred of those are read in the time that a few runs' relationships take.
"""

from collections.abc import Sequence

import pandas as pd

from faultgraph_cypher.packing import packed, unpacked
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring.aircraft import aircraft_key
from faultgraph_rules.wiring.design.neighbours import pin_order
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.fleet import FAULTS

_CYPHER = statements_beside(__file__)


def read_runs(tx: Transaction, aircraft: str, airframes: list[str] | None = None) -> pd.DataFrame:
    """The diagnosed runs that stand, by each airframe's first day and then by its serial."""
    runs = tx.frame(_CYPHER["runs"], aircraft=aircraft_key(aircraft), airframes=airframes)
    runs["first"] = runs.groupby("airframe")["date"].transform("min")
    runs["place"] = runs["name"].map(pin_order)
    return runs.sort_values(["first", "place", "airframe", "order"], ignore_index=True)


def read_faults(tx: Transaction, airframes: list[str]) -> pd.DataFrame:
    faults = table(FAULTS, tx.table(_CYPHER["faults"], FAULTS, airframes=airframes))
    return faults.sort_values("key", ignore_index=True)


def read_samples(tx: Transaction, keys: Sequence[str]) -> dict[str, pd.DataFrame]:
    found = tx.stream(_CYPHER["samples"], keys=list(keys))
    return {key: unpacked(content) for key, content in found}


def store_sample(tx: Transaction, aircraft: str, key: str, sample: pd.DataFrame) -> None:
    content = packed(sample)
    tx.run(_CYPHER["store_sample"], aircraft=aircraft_key(aircraft), key=key, content=content)


def drop_other_samples(tx: Transaction, aircraft: str, keys: Sequence[str]) -> None:
    tx.run(_CYPHER["drop_other_samples"], aircraft=aircraft_key(aircraft), keys=list(keys))
