"""Training a rig's model on its stored runs, along the meta-paths that Cypher finds."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from faultgraph import model_life
from faultgraph.rudder.catalogue import (
    in_batches,
    is_outdated,
    labelled,
    load_model,
    shown_verdicts,
)
from faultgraph.rudder.models import (
    ModelReport,
    report_of,
    require_model,
    scope_of,
)
from faultgraph.rudder.services import by_service, in_order
from faultgraph.rudder.units import record_units, sum_up, with_summaries
from faultgraph.store import Store
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import diagnoses, events, rigs, runs, tensors
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.transaction import Transaction
from faultgraph_models.rudder.archive import FORMAT, to_bytes
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.life import FEWEST_FAILED, Life, learn_life
from faultgraph_models.rudder.trend import in_half_ranges
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.rudder.moments import MetaPaths, Moments, by_run
from faultgraph_schema.rudder.rig import MAX_RUN_MOMENTS
from faultgraph_schema.rudder.settings import BLEND, FALSE_ALARMS, Settings
from faultgraph_schema.rudder.tables import CHANGED_VERDICTS
from faultgraph_schema.rudder.verdicts import OUT_OF_LIMITS
from faultgraph_schema.tables import table
from faultgraph_schema.wording import some

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

    from faultgraph_models.rudder.rig_model import RigModel
    from faultgraph_models.rudder.training import Fitted

# A model that would turn so many refused runs healthy needs a person's say.
_SEVERAL = 3


def train(
    store: Store,
    rig: str,
    model: str = BLEND,
    *,
    false_alarms: float = FALSE_ALARMS,
    seed: int = 0,
    thresholds: tuple[float, float] | None = None,
    window: int | None = None,
    device: str = "auto",
    force: bool = False,
) -> ModelReport:
    """Learn from every run that has labels or confirmations. The model becomes current unless it
    is worse than the current one, or with `force`."""
    settings = Settings(model, seed, thresholds, window, false_alarms)
    return _train(store, rig, settings, device, force)


def rig_and_model(store: Store, name: str) -> tuple[Rig, StoredModel]:
    """A rig and its current model. One of an earlier release gets a successor, from its runs."""

    def read(tx: Transaction) -> tuple[Rig, StoredModel]:
        found = rigs.require_rig(tx, name)
        return found, require_model(tx, found, None)

    rig, model = store.database.read(read)
    if not is_outdated(model):
        return rig, model
    keys = store.database.read(lambda tx: model_store.training_runs(tx, model.key))
    rate = model.details.get("false_alarms", FALSE_ALARMS)
    settings = Settings(model.name.rpartition("-")[0], false_alarms=rate)
    successor = _train(store, rig.name, settings, "auto", True, keys)
    store.progress(
        f"{model.name} is from an earlier release, and gives no all-clear. {successor.name} was "
        "trained on its runs, and takes its place."
    )
    return store.database.read(read)


def _train(
    store: Store,
    rig: str,
    settings: Settings,
    device: str,
    force: bool,
    among: Collection[str] = (),
) -> ModelReport:
    found, stored, moments = labelled(store, rig, among)

    from faultgraph_models.devices import choose_device
    from faultgraph_models.rudder import training

    extract = partial(extract_graph, store, found, stored, moments)
    fitted = training.train(moments, settings, choose_device(device), store.progress, extract)
    trained = fitted.model
    life, *of_life = _life(store, found, trained.health)
    weights = to_bytes(trained, life)
    changes = _changed_verdicts(store, found, trained)
    objection = _objection(store, found, stored, moments, fitted, changes)
    details = _details(fitted, stored, moments)
    details |= {"changes": changes, "false_alarms": settings.false_alarms, "life": of_life}
    details["sensors_in_life"] = life.share if life else None
    learned = by_run(np.isfinite(fitted.held_out), moments.starts)
    edges = trained.linker.edges(fitted.examples.features, moments.position)

    # One transaction, so that a model and its edges are wholly there or wholly absent.
    def save(tx: Transaction) -> tuple[StoredModel, bool]:
        now = rigs.lock_rig(tx, rig)
        if not now.layout.matches(found.layout) or runs.still_stored(tx, found, stored) != stored:
            raise ConflictError("A training run changed meanwhile. Repeat the command.")
        before = {it.key for it in model_store.list_models(tx, found.key)}
        saved = model_store.save_model(
            tx, found.key, settings.model, weights, details, [r.key for r in stored]
        )
        if is_new := saved.key not in before:
            rigs.describe_model(tx, found, saved.key, _readable(details))
            health = trained.health
            rigs.store_relations(tx, saved.key, health.parameters(), health.relations())
            store_edges(tx, found, stored, saved.name, trained.linker.window, edges)
        events.keep_learned(
            tx, saved.key, dict(zip([run.key for run in stored], learned, strict=True))
        )
        # A confirmation may have been given or withdrawn while the model learned.
        confirmed = set(events.history(tx, stored)["run"])
        marked = [events.check_learned(tx, found, it) for it in stored if it.name in confirmed]
        if any(marked):
            record_units(tx, found)
        return model_life.admit(tx, scope_of(found), saved, objection, force=force), is_new

    saved, is_new = store.database.write(save)
    if not is_new:
        store.progress(f"The same runs and settings gave {saved.name} again.")
    store.progress("Training", 1)
    return replace(report_of(saved), changes=table(CHANGED_VERDICTS, changes))


def _life(store: Store, rig: Rig, health: Health) -> tuple[Life | None, int, float | None]:
    """From the units that failed: the model of life, their number, and its held-out error."""

    def read(tx: Transaction) -> tuple[list[np.ndarray], list[int]]:
        stored = runs.list_runs(tx, rig)
        shown = shown_verdicts(tx, rig, stored).dropna(subset="unit")
        services = list(by_service(in_order(shown)))
        ended = {name for its in services if its["failed"].any() for name in its["run"]}
        summed = sum_up(tx, rig, health, [run for run in stored if run.name in ended])
        failed = by_service(with_summaries(shown, stored, summed))
        running = [len(its) for its in services if not its["failed"].any()]
        return [in_half_ranges(health, its["offsets"]) for its in failed], running

    histories, running = store.database.read(read)
    if len(histories) < FEWEST_FAILED:
        return None, len(histories), None
    life, error = learn_life(histories, running)
    return life, len(histories), error


def _objection(
    store: Store,
    rig: Rig,
    stored: list[RigRun],
    moments: Moments,
    fitted: "Fitted",
    changes: list[dict[str, str]],
) -> str | None:
    from faultgraph_models.rudder.validation.comparison import objection

    current = store.database.read(lambda tx: model_store.current_model(tx, rig.key))
    misled = store.database.read(lambda tx: events.misled_models(tx, rig))
    if current is None or is_outdated(current) or current.name in misled:
        return None
    # People's word accounts for the runs that it was taught.
    taught = {run.name for run in stored}
    cleared = [
        it["run"] for it in changes if it["now"] == rig.layout.healthy and it["run"] not in taught
    ]
    if len(cleared) >= _SEVERAL:
        return f"it would call {len(cleared):,} runs healthy that were refused ({some(cleared)})"
    theirs, seen = store.database.read(
        lambda tx: (load_model(tx, current).model, model_store.training_runs(tx, current.key))
    )
    is_fresh = np.array([run.key not in seen for run in stored])[moments.run]
    return objection(fitted, moments, theirs, report_of(current).scores, is_fresh)


def _changed_verdicts(store: Store, rig: Rig, model: "RigModel") -> list[dict[str, str]]:
    from faultgraph_models.rudder.diagnosis import verdicts

    def read(tx: Transaction) -> tuple[list[RigRun], pd.DataFrame]:
        stored = runs.list_runs(tx, rig)
        shown = shown_verdicts(tx, rig, stored).dropna(subset="verdict").set_index("run")
        return [run for run in stored if run.name in shown.index], shown

    diagnosed, shown = store.database.read(read)
    changes = []
    for batch in in_batches(diagnosed):
        moments = store.database.read(partial(tensors.read_moments, rig=rig, runs=batch))
        for run, verdict in zip(batch, verdicts(model, moments), strict=True):
            was, by_model = shown.loc[run.name, ["verdict", "model"]]
            if verdict.state != (rig.layout.healthy if was == OUT_OF_LIMITS else was):
                changes.append(
                    {"run": run.name, "was": was, "by_model": by_model, "now": verdict.state}
                )
    return changes


def _details(fitted: "Fitted", stored: list[RigRun], moments: Moments) -> dict[str, Any]:
    from faultgraph_models.rudder.edges.linking import share_without_edge

    model, layout = fitted.model, fitted.model.layout
    scores = {column: it.scores.to_record() for column, it in fitted.validations.items()}
    classifiers, is_odd = list(model.classifiers.values()), np.isinf(fitted.held_out)
    return {
        "format": FORMAT,
        "classes": model.classes,
        "trained_on": [run.name for run in stored],
        "odd_runs": [stored[number].name for number in np.unique(moments.run[is_odd])],
        "unchecked_subsystems": model.health.unchecked_subsystems,
        "marked": fitted.false_alarms(moments),
        "healthy_units": None if moments.units is None else model.repeats.units,
        "alike": [pair for it in classifiers for pair in it.alike_pairs],
        "window": model.linker.window,
        "thresholds": {layout.meta_path(s): t for s, t in model.linker.thresholds.items()},
        "meta_path_weights": {layout.meta_path(s): w for s, w in model.meta_path_weights.items()},
        "shares": classifiers[0].blend.shares if classifiers else {},
        "without_edge": share_without_edge(fitted.examples.paths, len(moments)),
        "healthy_range": model.health.parameters().to_dict("list"),
        "scores": next(iter(scores.values()), None),
        "scores_by_label": scores if layout.label_columns else {},
    }


def _readable(details: dict[str, Any]) -> dict[str, Any]:
    """What Cypher should reach without parsing JSON."""
    return {
        "classes": details["classes"],
        "false_alarms": details["false_alarms"],
        "window": details["window"],
        "meta_paths": list(details["meta_path_weights"]),
        "meta_path_weights": list(details["meta_path_weights"].values()),
        "members": list(details["shares"]),
        "member_shares": list(details["shares"].values()),
    }


# No stored model has this name, since each ends in a number.
_UNBORN = "in training"


class _Undo(Exception):
    """Leaves a transaction, so that nothing of it is kept."""


def _batches(
    stored: list[RigRun], edges: pd.DataFrame
) -> Iterator[tuple[list[RigRun], pd.DataFrame, int]]:
    """Each with its own edges, numbered from its first moment, and where that moment lies."""
    start = 0
    for batch in in_batches(stored):
        end = start + sum(map(len, batch))
        its = edges[edges["moment"].between(start, end - 1)]
        yield batch, its.assign(moment=its["moment"] - start, earlier=its["earlier"] - start), start
        start = end


def extract_graph(
    store: Store, rig: Rig, stored: list[RigRun], moments: Moments, edges: pd.DataFrame, window: int
) -> "HeteroData":
    """Each batch's edges are stored, followed and taken back, so a training that is cut short
    leaves nothing, and no transaction is open while the networks learn."""
    found: dict[int, MetaPaths] = {}

    def follow(batch: list[RigRun], its: pd.DataFrame, start: int, tx: Transaction) -> None:
        if runs.still_stored(tx, rigs.lock_rig(tx, rig.name), batch) != batch:
            raise ConflictError("A training run changed meanwhile. Repeat the command.")
        diagnoses.store_links(tx, rig, batch, _UNBORN, window, its)
        found[start] = tensors.read_meta_paths(tx, rig, batch, _UNBORN, window)
        raise _Undo

    for part in _batches(stored, edges):
        with suppress(_Undo):
            store.database.write(partial(follow, *part))
    paths = {
        subsystem: np.hstack([part[subsystem] + start for start, part in found.items()])
        for subsystem in rig.layout.others
    }
    return tensors.hetero_data(moments, paths, exact=True)


def store_edges(
    tx: Transaction, rig: Rig, stored: list[RigRun], model: str, window: int, edges: pd.DataFrame
) -> None:
    """Runs past what one transaction can hold get theirs when they are diagnosed."""
    for batch, its, _ in _batches(in_batches(stored, MAX_RUN_MOMENTS)[0], edges):
        diagnoses.store_links(tx, rig, batch, model, window, its)
