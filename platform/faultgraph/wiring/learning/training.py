"""Train and evaluate TN-GTN on the confirmed runs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph import model_life
from faultgraph.wiring.catalogue import current_model
from faultgraph.wiring.learning.labelled import (
    MOST_RUNS_SCORED,
    confirmed_runs,
    read_labelled,
    run_names,
)
from faultgraph.wiring.learning.models import SCOPE, HeldOutScores, save_model, scores_from
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import FaultgraphError, NotFoundError

if TYPE_CHECKING:
    from faultgraph_models.wiring.learning.training import LabelledRun


@dataclass(frozen=True, eq=False)
class Trained:
    model: str
    current: bool
    # Why the model wasn't made current, or wouldn't have been without `force`.
    objection: str | None
    scores: HeldOutScores | None


def train(
    store: WiringStore, *, seed: int = 0, device: str = "auto", force: bool = False
) -> Trained:
    """Train on all confirmed labels. The model becomes current unless its findings are worse."""
    confirmed, labelled = _to_learn_from(store)

    from faultgraph.wiring.learning.current_model import load_current
    from faultgraph_models.devices import choose_device
    from faultgraph_models.wiring.learning import evaluation, training

    model, held_out = training.train(labelled, seed, choose_device(device), store.progress)
    incumbent, rival = load_current(store)
    verdicts = None
    if held_out:
        verdicts = evaluation.judge_runs(
            held_out, labelled, rival, MOST_RUNS_SCORED, store.progress
        )
    record = evaluation.report(verdicts, incumbent.name) if verdicts else {}
    record |= {"seed": seed, "runs": run_names(confirmed)}
    seen = store.database.read(lambda tx: model_store.training_runs(tx, incumbent.key))
    objection = evaluation.objection(verdicts, list(seen))

    def admit(tx: Transaction) -> StoredModel:
        saved = save_model(tx, "wiring", model, record, [run.key for run in confirmed])
        return model_life.admit(tx, SCOPE, saved, objection, force=force)

    stored = store.database.write(admit)
    return Trained(stored.name, stored.current, stored.objection, scores_from(record))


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
    verdicts = evaluation.judge_runs(held_out, labelled, rival, MOST_RUNS_SCORED, store.progress)
    scores = scores_from(evaluation.report(verdicts, stored.name if stored else "starter"))
    assert scores is not None
    return scores


def paper_table(store: WiringStore, *, seed: int = 0, device: str = "auto") -> pd.DataFrame:
    """The paper's 20/40/60/80% table. Its random split of nodes flatters every model."""
    _, labelled = _to_learn_from(store)

    from faultgraph_models.devices import choose_device
    from faultgraph_models.wiring.learning import evaluation

    return evaluation.paper_table(labelled, seed, choose_device(device))


def _to_learn_from(store: WiringStore) -> tuple[list[Run], list["LabelledRun"]]:
    if not (confirmed := confirmed_runs(store)):
        raise NotFoundError(
            "No run is confirmed yet. Add one with a label column, or confirm some findings."
        )
    if not (labelled := read_labelled(store, confirmed)):
        raise NotFoundError("No failed reading has a confirmed fault, so nothing can be learnt.")
    return confirmed, labelled
