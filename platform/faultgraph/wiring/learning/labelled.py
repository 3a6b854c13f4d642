"""The confirmed runs, as PyG graphs to learn from."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from faultgraph.wiring.diagnosis.graphs import each_as_tensors
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring import runs
from faultgraph_cypher.wiring.runs import Run

if TYPE_CHECKING:
    from faultgraph_models.wiring.learning.training import LabelledRun

# Beyond this many failed nodes, each run gives a sample, so memory stays flat.
_MOST_EXAMPLES = 60_000


def confirmed_runs(store: WiringStore, only: Collection[str] | None = None) -> list[Run]:
    """By key, so that the order in which runs were stored has no say in a model."""
    confirmed = store.database.read(runs.labelled_runs)
    return sorted((r for r in confirmed if only is None or r.key in only), key=lambda r: r.key)


def read_labelled(store: WiringStore, confirmed: list[Run]) -> list["LabelledRun"]:
    """Those in which some failed node has a confirmed fault."""
    from faultgraph_models.wiring.learning.training import labelled_run

    labelled = []
    graphs = each_as_tensors(store, confirmed)
    for done, (run, graph) in enumerate(zip(confirmed, graphs, strict=True), 1):
        # One airframe's runs show the same faults, so none of them may score another.
        family = f"{run.aircraft}/{run.serial}" if run.serial else run.retest_of or run.key
        most = _MOST_EXAMPLES // len(confirmed) + 1
        labelled.append(labelled_run(graph, run.key, family, most))
        store.progress("Reading confirmed runs", done / len(confirmed))
    return [run for run in labelled if len(run.rows)]


def run_names(confirmed: list[Run]) -> list[str]:
    return [f"{run.aircraft}: {run}" for run in confirmed]
