"""Train and evaluate TN-GTN on the confirmed runs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph.wiring.graphs import hetero_data
from faultgraph.wiring.models import Scores, load_current, save_model, scores_from
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.wiring import runs
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import FaultgraphError, NotFoundError

if TYPE_CHECKING:
    from faultgraph_models.wiring.training import LabelledRun

# Beyond this many failed nodes, each run gives a sample, so memory stays flat.
_MOST_EXAMPLES = 60_000


@dataclass(frozen=True, eq=False)
class Trained:
    model: str
    current: bool
    # Why the model wasn't made current, or wouldn't have been without `force`.
    objection: str | None
    scores: Scores | None


def train(
    store: WiringStore, *, seed: int = 0, device: str = "auto", force: bool = False
) -> Trained:
    """Train on all confirmed labels. The model becomes current unless it is worse."""
    confirmed = _confirmed_runs(store)

    from faultgraph_models.devices import choose_device
    from faultgraph_models.wiring import evaluation, training

    processor = choose_device(device)
    labelled = _labelled(store, confirmed)
    model, held_out = training.train(labelled, seed, processor, store.progress)
    record = evaluation.report(held_out, labelled) if held_out else {}
    record |= {"seed": seed, "runs": [f"{run.aircraft}: {run}" for run in confirmed]}

    incumbent, its_model = load_current(store)
    seen = store.database.read(lambda tx: model_store.training_runs(tx, incumbent.key))
    objection = evaluation.objection(held_out, labelled, its_model, seen, incumbent.details)
    keys, current = [run.key for run in confirmed], force or objection is None
    stored = store.database.write(
        lambda tx: save_model(tx, "wiring", model, record, keys, current=current)
    )
    if stored.key == incumbent.key:
        current, objection = True, None
    return Trained(stored.name, current, objection, scores_from(record))


def evaluate(store: WiringStore, *, seed: int = 0, device: str = "auto") -> Scores:
    """Cross-validate on the confirmed runs, storing nothing."""
    confirmed = _confirmed_runs(store)

    from faultgraph_models.devices import choose_device
    from faultgraph_models.wiring import evaluation, training

    labelled = _labelled(store, confirmed)
    held_out = training.cross_validate(labelled, seed, choose_device(device), store.progress)
    scores = scores_from(evaluation.report(held_out, labelled)) if held_out else None
    if scores is None:
        raise FaultgraphError("All the labels lie on one connector, so none can be held out.")
    return scores


def paper_table(store: WiringStore, *, seed: int = 0, device: str = "auto") -> pd.DataFrame:
    """The paper's 20/40/60/80% table. Its random split of nodes flatters every model."""
    confirmed = _confirmed_runs(store)

    from faultgraph_models.devices import choose_device
    from faultgraph_models.wiring.evaluation import paper_table

    return paper_table(_labelled(store, confirmed), seed, choose_device(device))


def _confirmed_runs(store: WiringStore) -> list[Run]:
    confirmed = store.database.read(runs.labelled_runs)
    if not confirmed:
        raise NotFoundError(
            "No run is confirmed yet. Add one with a label column (`faultgraph wiring add`), "
            "or confirm some findings (`faultgraph wiring confirm`)."
        )
    # By key, so that the order in which runs were stored has no say in the model.
    return sorted(confirmed, key=lambda run: run.key)


def _labelled(store: WiringStore, confirmed: list[Run]) -> list["LabelledRun"]:
    from faultgraph_models.wiring.training import labelled_run

    most = _MOST_EXAMPLES // len(confirmed) + 1
    labelled = []
    for done, run in enumerate(confirmed, 1):
        family = run.retest_of or run.key
        labelled.append(labelled_run(hetero_data(store, run), run.key, family, most))
        store.progress("Reading confirmed runs", done / len(confirmed))
    if not any(len(run.examples) for run in labelled):
        raise NotFoundError("No failed reading has a confirmed fault, so nothing can be learnt.")
    return labelled
