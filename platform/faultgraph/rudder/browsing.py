"""Looking into a run. It shows the current model's diagnosis or, until there is one, its latest."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph.rudder.catalogue import (
    find_run,
    is_outdated,
    load_model,
    shown_verdicts,
    with_probabilities,
)
from faultgraph.rudder.models import require_model
from faultgraph.store import Store
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import tensors, views
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.verdicts import OUT_OF_LIMITS
from faultgraph_schema.tables import table

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

_ENDS = ["subsystem", "moment", "to_subsystem", "to_moment"]


@dataclass(frozen=True, eq=False)
class WindowView:
    number: int
    first: int
    last: int
    verdict: str
    # Edges from a `subsystem` at a `moment` of the window back to `to_subsystem` at `to_moment`,
    # which may lie before it. Correlations have a `similarity` and a `pearson_change`, and
    # associations a `meta_path` and the attention as `score`.
    correlations: pd.DataFrame
    associations: pd.DataFrame
    meta_path_weights: dict[str, float]
    # As `Rudder.drivers` gives them.
    drivers: pd.DataFrame


def signals(store: Store, rig: str, run: str) -> pd.DataFrame:
    """A run's conditions and parameters, indexed by moment. It needn't be diagnosed."""
    found, stored = find_run(store, rig, run)
    moments = store.database.read(lambda tx: tensors.read_moments(tx, found, [stored]))
    index = pd.RangeIndex(1, len(moments) + 1, name="moment")
    conditions = pd.DataFrame(moments.conditions, index, found.layout.conditions)
    parameters = pd.DataFrame(moments.values, index, found.layout.parameters)
    return conditions.infer_objects().join(parameters)


def bands(store: Store, rig: str, run: str) -> pd.DataFrame:
    """As `tables.BANDS`: each reading over its healthy band. The run needn't be diagnosed."""
    found, stored = find_run(store, rig, run)

    def read(tx: Transaction) -> pd.DataFrame:
        shown = shown_verdicts(tx, found, [stored])["model"].dropna()
        models = [require_model(tx, found, name) for name in shown]
        return bands_of(tx, found, stored, [*models, model_store.current_model(tx, found.key)])

    return store.database.read(read)


def bands_of(
    tx: Transaction, rig: Rig, run: RigRun, models: Iterable[StoredModel | None]
) -> pd.DataFrame:
    """By the first of the models that can read the run."""
    moments = tensors.read_moments(tx, rig, [run])
    for model in models:
        if model and not is_outdated(model):
            health = load_model(tx, model).health
            if health.layout.matches(rig.layout):
                return _against_limits(health.bands(moments), rig)
    values = pd.DataFrame(moments.values, moments.position + 1, rig.layout.parameters)
    bare = values.melt(var_name="parameter", ignore_index=False).reset_index(names="moment")
    status = bare["value"].isna().map({True: tables.BLANK, False: tables.UNJUDGED})
    return _against_limits(table(tables.BANDS, bare.assign(status=status)), rig)


def _against_limits(bands: pd.DataFrame, rig: Rig) -> pd.DataFrame:
    """A reading past its acceptance limit is that, however usual it may be."""
    for name, limit in rig.description.limits.items():
        is_outside = (bands["value"] < limit.low) | (bands["value"] > limit.high)
        bands.loc[is_outside & (bands["parameter"] == name), "status"] = OUT_OF_LIMITS
    return bands


def broken_relations(store: Store, rig: str, run: str) -> pd.DataFrame:
    """As `tables.BROKEN_RELATIONS`, the most strained first."""
    _, stored, model = _diagnosed(store, rig, run)
    return store.database.read(lambda tx: views.read_broken(tx, stored, model.name))


def timeline(store: Store, rig: str, run: str) -> pd.DataFrame:
    """A row for each moment. Show `state`: the `diagnosis`, `unfamiliar` or `inconclusive`."""
    _, stored, model = _diagnosed(store, rig, run)
    moments = store.database.read(lambda tx: views.read_diagnosed_moments(tx, [stored], model.name))
    moments["window"] = (moments["moment"] - 1) // model.details["window"] + 1
    return with_probabilities(moments.drop(columns=["run", "rows"]), model.details["classes"])


def windows(store: Store, rig: str, run: str) -> pd.DataFrame:
    """`window`, its `first` and `last` moment, `verdict`, `share`, `onset` and `drivers`."""
    _, stored, model = _diagnosed(store, rig, run)
    return store.database.read(lambda tx: views.read_windows(tx, stored, model.name))


def drivers(store: Store, rig: str, run: str, window: int | None = None) -> pd.DataFrame:
    """What drove the verdict of a run or a window, strongest first; no rows if it is healthy.

    `parameter`, `subsystem`, `share`, its mean `value`, `healthy_low`, `healthy_high`, `status`.
    """
    _, stored, model = _diagnosed(store, rig, run)
    return store.database.read(lambda tx: views.read_drivers(tx, stored, model.name, window))


def window(store: Store, rig: str, run: str, number: int) -> WindowView:
    _, stored, model = _diagnosed(store, rig, run)

    def read(tx: Transaction) -> WindowView:
        windows = views.read_windows(tx, stored, model.name)
        if not 1 <= number <= len(windows):
            raise NotFoundError(f"The run '{run}' has windows 1 to {len(windows)}.")
        row = windows.iloc[number - 1]
        edges = views.read_window_edges(tx, stored, model.name, int(number))
        is_correlation = edges["kind"] == "CORRELATES"
        return WindowView(
            number,
            int(row["first"]),
            int(row["last"]),
            row["verdict"],
            edges.loc[is_correlation, [*_ENDS, "similarity", "pearson_change"]],
            edges.loc[~is_correlation, [*_ENDS, "meta_path", "score"]],
            model.details["meta_path_weights"],
            views.read_drivers(tx, stored, model.name, number),
        )

    return store.database.read(read)


def hetero_data(store: Store, rig: str, run: str) -> "HeteroData":
    """A diagnosed run's subsystem nodes and meta-paths, for PyG."""
    found, stored, model = _diagnosed(store, rig, run)

    def read(tx: Transaction) -> "HeteroData":
        paths = tensors.read_meta_paths(tx, found, [stored], model.name, model.details["window"])
        return tensors.hetero_data(tensors.read_labelled(tx, found, [stored]), paths)

    return store.database.read(read)


def not_diagnosed(run: str) -> NotFoundError:
    return NotFoundError(
        f"The run '{run}' hasn't been diagnosed. Run `faultgraph rudder diagnose`."
    )


def _diagnosed(store: Store, rig: str, run: str) -> tuple[Rig, RigRun, StoredModel]:
    found, stored = find_run(store, rig, run)

    def find_model(tx: Transaction) -> StoredModel:
        for name in shown_verdicts(tx, found, [stored])["model"].dropna():
            return require_model(tx, found, name)
        raise not_diagnosed(run)

    return found, stored, store.database.read(find_model)
