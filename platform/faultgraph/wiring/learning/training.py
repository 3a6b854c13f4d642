"""Train and evaluate TN-GTN on the confirmed runs."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph import model_life
from faultgraph.wiring.catalogue import DEMO_AIRCRAFT, DEMO_LINE, current_model
from faultgraph.wiring.diagnosis.graphs import run_graph
from faultgraph.wiring.learning.labelled import (
    confirmed_runs,
    read_labelled,
    run_names,
)
from faultgraph.wiring.learning.models import SCOPE, HeldOutScores, save_model, scores_from
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import diagnoses
from faultgraph_cypher.wiring.runs import Run, get_run
from faultgraph_schema.errors import FaultgraphError, NotFoundError
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.scores import CHANGED_FINDINGS

if TYPE_CHECKING:
    from faultgraph_models.wiring.learning.training import LabelledRun
    from faultgraph_models.wiring.tn_gtn import TnGtn

RUNS_COMPARED = 20
_DEMO_ONLY = "it has learnt from the demo's simulated faults alone"


@dataclass(frozen=True, eq=False)
class Trained:
    model: str
    current: bool
    # Why the model wasn't made current, or wouldn't have been without `force`.
    objection: str | None
    scores: HeldOutScores | None
    # As `CHANGED_FINDINGS`, for the newest RUNS_COMPARED runs that are diagnosed.
    changes: pd.DataFrame


def train(
    store: WiringStore, *, seed: int = 0, device: str = "auto", force: bool = False
) -> Trained:
    """Train on all confirmed labels. The model becomes current unless its findings are worse."""
    confirmed, labelled = _to_learn_from(store)

    from faultgraph.wiring.learning.current_model import load_current
    from faultgraph_models.devices import choose_device
    from faultgraph_models.wiring.learning import evaluation

    incumbent, rival = load_current(store)
    model, scored = evaluation.learn(labelled, rival, seed, choose_device(device), store.progress)
    changes = _changed_findings(store, model)
    record = evaluation.report(scored, incumbent.name) if scored else {}
    record |= {"seed": seed, "runs": run_names(confirmed)}
    seen = store.database.read(lambda tx: model_store.training_runs(tx, incumbent.key))
    objection = evaluation.objection(scored, list(seen))

    def admit(tx: Transaction) -> StoredModel:
        saved = save_model(tx, "wiring", model, record, [run.key for run in confirmed])
        return model_life.admit(tx, SCOPE, saved, objection, force=force)

    stored = store.database.write(admit)
    return Trained(stored.name, stored.current, stored.objection, scores_from(record), changes)


def train_on_demo(store: WiringStore) -> None:
    """Store a model of the demo's line, once. It isn't made current: it would judge real runs."""
    models = store.database.read(lambda tx: model_store.list_models(tx, SCOPE.key))
    if any(model.objection == _DEMO_ONLY for model in models):
        return

    from faultgraph.wiring.learning.current_model import load_current
    from faultgraph_models.wiring.learning import evaluation

    confirmed = [run for run in confirmed_runs(store) if run.aircraft == DEMO_LINE]
    incumbent, rival = load_current(store)
    model, scored = evaluation.learn(
        read_labelled(store, confirmed), rival, progress=store.progress
    )
    record = evaluation.report(scored, incumbent.name) if scored else {}
    record |= {"seed": 0, "runs": run_names(confirmed)}

    def save(tx: Transaction) -> None:
        saved = save_model(tx, "wiring", model, record, [run.key for run in confirmed])
        model_life.admit(tx, SCOPE, saved, _DEMO_ONLY, force=False)

    store.database.write(save)


def evaluate(store: WiringStore, *, seed: int = 0, device: str = "auto") -> HeldOutScores:
    """Cross-validate on the confirmed runs, beside the current model. Nothing is stored."""
    _, labelled = _to_learn_from(store)

    from faultgraph.wiring.learning.current_model import load_current
    from faultgraph_models.devices import choose_device
    from faultgraph_models.wiring.learning import evaluation, training
    from faultgraph_models.wiring.tn_gtn import TnGtn

    held_out = training.cross_validate(labelled, seed, choose_device(device), store.progress)
    if held_out is None:
        raise FaultgraphError("All the labels lie on one connector, so none can be held out.")
    stored, rival = load_current(store) if current_model(store) else (None, TnGtn.starter())
    scored = evaluation.judge_runs(held_out, labelled, rival, progress=store.progress)
    scores = scores_from(evaluation.report(scored, stored.name if stored else "starter"))
    assert scores is not None
    return scores


def paper_table(store: WiringStore, *, seed: int = 0, device: str = "auto") -> pd.DataFrame:
    """The paper's 20/40/60/80% table. Its random split of nodes flatters every model."""
    _, labelled = _to_learn_from(store)

    from faultgraph_models.devices import choose_device
    from faultgraph_models.wiring.learning import evaluation

    return evaluation.paper_table(labelled, seed, choose_device(device))


def _changed_findings(store: WiringStore, model: "TnGtn") -> pd.DataFrame:
    """The stored findings whose readings this model would mostly give to another class."""
    from faultgraph_models.wiring.diagnosis import diagnose

    newest = store.database.read(lambda tx: diagnoses.newest_with_findings(tx, RUNS_COMPARED))
    changes = []
    for done, (run_key, stored) in enumerate(newest.items()):
        store.progress("Comparing with the stored findings", done / len(newest))
        if (run := store.database.read(partial(get_run, stored_key=run_key))) is None:
            continue
        found = diagnose(model, run_graph(store, run)).findings
        at_node = defaultdict(list)
        for finding in found:
            for node in finding.nodes:
                at_node[node].append((finding.diagnosis, finding.cause))
        for where, was, cause, nodes in stored:
            votes = Counter(said for node in nodes for said in at_node[node])
            kept = sum(count for (diagnosis, _), count in votes.items() if diagnosis == was)
            if votes and 2 * kept < len(nodes):
                (_, now), _ = votes.most_common(1)[0]
                changes.append((run.aircraft, run.serial, run.name, where, cause, now))
    store.progress("Comparing with the stored findings", 1)
    return table(CHANGED_FINDINGS, pd.DataFrame(changes, columns=list(CHANGED_FINDINGS)))


def _to_learn_from(store: WiringStore) -> tuple[list[Run], list["LabelledRun"]]:
    if not (confirmed := confirmed_runs(store)):
        raise NotFoundError(
            "No run is confirmed yet. Add one with a label column, or confirm some findings."
        )
    # Simulated faults must not get into a model of a real line.
    confirmed = [r for r in confirmed if r.aircraft not in (DEMO_AIRCRAFT, DEMO_LINE)] or confirmed
    if not (labelled := read_labelled(store, confirmed)):
        raise NotFoundError("No failed reading has a confirmed fault, so nothing can be learnt.")
    return confirmed, labelled
