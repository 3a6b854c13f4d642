"""From the graph to the arrays that the models read."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from faultgraph_cypher.rudder.events import holding
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun, property_names
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.rudder.moments import MetaPaths, Moments, as_numbers, starts_of

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

_CYPHER = statements_beside(__file__)
_RUNS_AT_ONCE = 50


def read_moments(tx: Transaction, rig: Rig, runs: Sequence[RigRun]) -> Moments:
    """With their files' labels."""
    layout, lengths = rig.layout, [len(run) for run in runs]
    names, starts = property_names(layout.parameters), starts_of(runs)
    values = np.empty((sum(lengths), len(names)))
    conditions = np.empty((len(values), len(layout.conditions)), object)
    labels, times, samples = np.empty((3, len(values)), object)
    for first in range(0, len(runs), _RUNS_AT_ONCE):
        some = runs[first : first + _RUNS_AT_ONCE]
        found = tx.run(
            _CYPHER["moments"],
            runs=[run.key for run in some],
            conditions=property_names(layout.conditions),
        )
        stored = {row["key"]: row["moments"] for row in found}
        for run, start in zip(some, starts[first:], strict=False):
            if len(stored.get(run.key, ())) != len(run):
                raise ConflictError(f"The run '{run.name}' changed meanwhile. Repeat the command.")
            for place, (*known, parts) in enumerate(stored[run.key], start):
                labels[place], times[place], samples[place], conditions[place] = known
                values[place] = list(map(dict(ChainMap(*parts)).get, names))

    units = [run.unit or "" for run in runs]
    return Moments(
        layout,
        values,
        conditions,
        labels,
        np.isin(np.arange(len(values)), starts),
        np.repeat([run.fingerprint for run in runs], lengths),
        np.repeat(units, lengths) if all(units) else None,
        as_numbers(times.tolist()),
        samples.astype(int),
        np.repeat(as_numbers([run.date for run in runs]), lengths),
    )


def read_labelled(tx: Transaction, rig: Rig, runs: Sequence[RigRun]) -> Moments:
    """What people confirmed takes the place of the files' labels."""
    moments = read_moments(tx, rig, runs)
    is_confirmed = np.zeros(len(moments), bool)
    start_of = {run.name: start for run, start in zip(runs, starts_of(runs), strict=True)}
    for said in holding(tx, runs).itertuples():
        if (start := start_of.get(said.run)) is not None:
            stretch = slice(start + said.first - 1, start + said.last)
            moments.labels[stretch], is_confirmed[stretch] = said.label, True
    return replace(moments, is_confirmed=is_confirmed)


def read_meta_paths(
    tx: Transaction, rig: Rig, runs: Sequence[RigRun], model: str, window: int
) -> MetaPaths:
    """Each meta-path over a model's stored edges, with moments numbered as `read_moments` does."""
    placed = [{"key": run.key, "start": at} for run, at in zip(runs, starts_of(runs), strict=True)]
    paths = {}
    for subsystem in rig.layout.others:
        found = tx.run(
            _CYPHER["meta_path"], runs=placed, subsystem=subsystem, model=model, window=window
        )
        pairs = np.unique(np.array([pair for row in found for pair in row["pairs"]], np.int64))
        later, lag = np.divmod(pairs, window)
        paths[subsystem] = np.stack([later - lag, later])[:, np.lexsort((-lag, later))]
    return paths


def hetero_data(moments: Moments, paths: MetaPaths, *, exact: bool = False) -> "HeteroData":
    """A node type for each subsystem, with its raw parameters, and an edge type for each path.

    Parameters are single-precision numbers, as PyG expects, unless they must be `exact`.
    """
    import torch
    from torch_geometric.data import HeteroData

    layout, graph = moments.layout, HeteroData()
    dtype = torch.float64 if exact else torch.float32
    for subsystem, columns in layout.columns.items():
        graph[subsystem].x = torch.tensor(moments.values[:, columns], dtype=dtype)
    for subsystem, edge_index in paths.items():
        graph[subsystem, layout.meta_path(subsystem), subsystem].edge_index = torch.tensor(
            edge_index
        )
    graph[layout.target].label = moments.labels.tolist()
    graph[layout.target].run = torch.tensor(moments.run)
    return graph
