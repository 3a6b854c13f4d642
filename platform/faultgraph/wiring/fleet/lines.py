"""From the graph to a line of airframes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import runs as run_store
from faultgraph_cypher.wiring.fleet import inputs
from faultgraph_cypher.wiring.readings import read_judged
from faultgraph_schema.errors import ConflictError

if TYPE_CHECKING:
    from faultgraph_models.wiring.fleet.line import Line


def runs_and_faults(
    store: WiringStore, aircraft: str, airframes: list[str] | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    def read(tx: Transaction) -> tuple[pd.DataFrame, pd.DataFrame]:
        runs = inputs.read_runs(tx, aircraft, airframes)
        return runs, inputs.read_faults(tx, runs["airframe"].unique().tolist())

    return store.database.read(read)


def line_of(
    store: WiringStore,
    aircraft: str,
    runs: pd.DataFrame,
    faults: pd.DataFrame,
    testers: Sequence[str] = (),
) -> "Line":
    from faultgraph_models.wiring.fleet.line import Line

    samples = store.database.read(lambda tx: inputs.read_samples(tx, runs["sample"]))
    for run, key in zip(runs["key"], runs["sample"], strict=True):
        if key not in samples:
            samples[key] = _take_sample(store, run, key)
    numbers = sorted(set(runs["revision"]))
    designs = [store.topology_of(store.find_revision(aircraft, number)) for number in numbers]
    return Line(designs, runs, [samples[key] for key in runs["sample"]], faults, testers)


def _take_sample(store: WiringStore, run_key: str, key: str) -> pd.DataFrame:
    from faultgraph_models.wiring.fleet.line import sample

    run = store.database.read(lambda tx: run_store.get_run(tx, run_key))
    if run is None:
        raise ConflictError("A run was moved or removed meanwhile. Repeat the command.")
    judged = store.database.read(lambda tx: read_judged(tx, run.key, run.readings))
    taken = sample(judged, store.design_of(run))
    store.database.write(lambda tx: inputs.store_sample(tx, run.aircraft, key, taken))
    return taken


def with_run_keys(marginal: pd.DataFrame, line: "Line") -> pd.DataFrame:
    return marginal.assign(key=line.runs["key"].to_numpy()[marginal["of_run"]])
