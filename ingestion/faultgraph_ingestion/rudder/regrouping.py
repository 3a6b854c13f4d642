"""Reading a stored run again under a new description, from the columns that were kept."""

from dataclasses import replace

import numpy as np
import pandas as pd

from faultgraph_ingestion.rudder.columns import match_signals
from faultgraph_ingestion.rudder.recordings import read_runs
from faultgraph_ingestion.rudder.sources import table_of
from faultgraph_schema.rudder.recording import Recording
from faultgraph_schema.rudder.rig import RigDescription, Signals, layout_of

# No column of a file has a name that starts with a control character.
_MOMENT = "\x01moment"


def regrouped_signals(
    old: RigDescription, signals: Signals, new: RigDescription, stored: list[str]
) -> Signals:
    """What the new patterns mean among the stored columns. Those in use keep their order."""
    in_use = [column for columns in signals.values() for column in columns]
    derived = set(layout_of(old, signals).parameters) - set(in_use)
    names = [name for name in dict.fromkeys([*in_use, *stored]) if name not in derived]
    header = table_of(pd.DataFrame([[0] * len(names)], columns=names), "The stored runs")
    for condition in new.conditions:
        header.require(condition)
    return match_signals(new, header)


def reread(
    name: str,
    moments: pd.DataFrame,
    columns: pd.DataFrame,
    old: RigDescription,
    new: RigDescription,
    signals: Signals,
) -> Recording:
    """`moments` has each one's `time`, `label` and `rows`, and `columns` all that else is stored.

    A column that is no longer used is kept, and one that this run lacks is blank.
    """
    labels = moments["label"].astype(object)
    columns = columns.copy()
    if new.label != old.label and new.label in columns:
        columns[old.label], labels = labels, columns.pop(new.label)
    needed = [*(column for its in signals.values() for column in its), *new.conditions]
    beside = [c for c in (new.unit, new.date) if c and c in columns]
    found = table_of(columns.iloc[:1].map(str), name) if len(columns.columns) else None
    sources = {column: found and found.find(column) for column in needed}
    used = pd.DataFrame({c: columns[s] if s else np.nan for c, s in sources.items()}, moments.index)
    used = used.join(columns[beside]).assign(**{new.label: labels})
    has_cycles = new.has_cycles
    if has_cycles:
        used = _samples(used.assign(**{_MOMENT: range(len(used))}), moments["rows"].map(len))
    plain = {
        "run": None,
        "time": None,
        "cycle_per_file": False,
        "cycle_length": None,
        "cycle": _MOMENT if has_cycles else None,
    }
    table = table_of(used, f"The stored run '{name}'")
    [read] = read_runs(table, new.model_copy(update=plain), signals, name, name).recordings
    replaced = [*read.parameters.columns, *read.conditions.columns]
    return replace(
        read,
        times=[None if pd.isna(time) else time for time in moments["time"].tolist()],
        rows=moments["rows"].tolist(),
        conditions=read.conditions.reset_index(drop=True),
        other=columns.drop(columns=replaced, errors="ignore"),
    )


def _samples(cycles: pd.DataFrame, counts: pd.Series) -> pd.DataFrame:
    """A cycle keeps a list of its samples, or one value where they were all the same."""

    def spread(column: pd.Series) -> pd.Series:
        cells = zip(column, counts, strict=True)
        return pd.Series([v for it, n in cells for v in (it if isinstance(it, list) else [it] * n)])

    return pd.DataFrame({name: spread(column) for name, column in cycles.items()})
