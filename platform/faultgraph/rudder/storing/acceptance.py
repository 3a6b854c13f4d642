"""Holding a run to the acceptance limits of its rig.toml, whenever either is stored."""

import pandas as pd

from faultgraph_cypher.rudder import runs
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.transaction import Transaction
from faultgraph_rules.rudder.all_clear import outside_limit
from faultgraph_schema.errors import InputError
from faultgraph_schema.rudder.recording import Recording


def broken_limits(rig: Rig, read: Recording) -> list[tuple[int, str]]:
    """The first moment past each limit that the run broke, and a sentence; earliest first."""
    found = []
    for name, limit in rig.description.limits.items():
        holder = next(
            (it for it in (read.parameters, read.conditions, read.other) if name in it), None
        )
        if holder is None:
            raise InputError(f"has no column '{name}', which [limits] names", file=read.file)
        # A raw signal has all its samples in each moment.
        samples = holder[name].set_axis(range(1, len(read) + 1)).explode()
        found.append(outside_limit(name, limit, pd.to_numeric(samples, errors="coerce")))
    return sorted(filter(None, found))


def record_limits(tx: Transaction, rig: Rig, recordings: list[Recording]) -> None:
    runs.set_outside_limits(tx, rig, {it.name: broken_limits(rig, it) for it in recordings})
