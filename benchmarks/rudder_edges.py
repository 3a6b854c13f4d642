"""What attention over the parameters' relation graph adds to the graph model.

python -m benchmarks.rudder_edges DATA
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.rudder_rigs import TASKS, show
from faultgraph_models.metrics import class_scores
from faultgraph_models.rudder.edges.cevae import fit_encoder
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.network.graph_model import GraphModel
from faultgraph_models.rudder.training import classes_of, examples_of
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.settings import Settings

_SEEDS, _STEPS = (0, 1, 2), 300


def compare(moments: Moments, fold: np.ndarray) -> pd.Series:
    """Folds 1 and 2 against 3 and 4, both ways. One network for each kind, seed and half."""
    classes, truth = classes_of(moments), []
    said: dict[tuple[str, int], list[np.ndarray]] = {}
    for halves in (((1, 2), (3, 4)), ((3, 4), (1, 2))):
        parts = [moments.take(np.isin(fold, half)) for half in halves]
        scaler = Scaler.fit(parts[0])
        linker = Linker.fit(parts[0], scaler.features(parts[0]), Settings(), fit_encoder)
        train, test = (examples_of(it, scaler, linker, classes) for it in parts)
        rows = np.arange(len(parts[0]))
        for kind, related in (("the paper's model", False), ("relation attention", True)):
            for seed in _SEEDS:
                fitted = GraphModel.fit(train, rows, seed, steps=_STEPS, related=related)
                logits = fitted.logits(moments.layout, test.features, test.paths)
                said.setdefault((kind, seed), []).append(logits.argmax(axis=1))
        truth.append(parts[1].labels)
    names, labels = np.array(classes, object), np.hstack(truth)
    return pd.Series(
        {
            kind: class_scores(labels, names[np.hstack(its)], classes)["f1"].mean()
            for kind, its in said.items()
        }
    )


def main(data: Path) -> None:
    table = pd.DataFrame({f"{it.rig}, {it.label}": compare(*it.read(data)) for it in TASKS}).T
    table.loc["mean"] = table.mean()
    show("Real rigs: macro-F1 of one network, by seed", table)
    show("The mean over the seeds", table.T.groupby(level=0).mean().T)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
