"""The confirmed runs, as PyG graphs to learn from."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from faultgraph.wiring.diagnosis.graphs import run_graph
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring import runs
from faultgraph_cypher.wiring.runs import Run

if TYPE_CHECKING:
    from faultgraph_models.wiring.learning.training import LabelledRun

# Beyond this many failed nodes, each run gives a sample, so memory stays flat.
_MOST_EXAMPLES = 60_000
# Scoring diagnoses each run three times over, so of more runs than this it takes a spread.
MOST_RUNS_SCORED = 12


def confirmed_runs(store: WiringStore, only: Collection[str] | None = None) -> list[Run]:
    """By key, so that the order in which runs were stored has no say in a model."""
    confirmed = store.database.read(runs.labelled_runs)
    return sorted((r for r in confirmed if only is None or r.key in only), key=lambda r: r.key)


def read_labelled(store: WiringStore, confirmed: list[Run]) -> list["LabelledRun"]:
    """Those in which some failed node has a confirmed fault."""
    from faultgraph_models.wiring.learning.training import labelled_run

    labelled = []
    for done, run in enumerate(confirmed, 1):
        # One airframe's runs show the same faults, so none of them may score another.
        family = f"{run.aircraft}/{run.serial}" if run.serial else run.retest_of or run.key
        most = _MOST_EXAMPLES // len(confirmed) + 1
        graph = run_graph(store, run, labelled=True)
        labelled.append(labelled_run(graph, run.key, family, most))
        store.progress("Reading confirmed runs", done / len(confirmed))
    return [run for run in labelled if len(run.rows)]


def run_names(confirmed: list[Run]) -> list[str]:
    return [f"{run.aircraft}: {run}" for run in confirmed]
