"""The paper's ablations: other reductions than the CEVAE, and edges without the Pearson test."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from sklearn.decomposition import PCA, KernelPCA

from faultgraph_models.rudder.edges.cevae import LATENT, fit_encoder
from faultgraph_models.rudder.edges.linking import FitReduction, Linker, Reduction
from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.network.graph_model import GraphModel
from faultgraph_models.rudder.network.weights import CPU
from faultgraph_models.rudder.training import examples_of
from faultgraph_models.rudder.validation.evaluation import require_faults, trials
from faultgraph_models.rudder.validation.folds import Folds
from faultgraph_models.scores import score
from faultgraph_schema.progress import Progress, silent
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.settings import Settings

_KERNEL_ROWS = 1000


def _padded(states: np.ndarray, width: int) -> np.ndarray:
    """Alignment needs every subsystem's states to be equally wide."""
    return np.pad(states, [(0, 0), (0, width - states.shape[1])])


def _pca(x: np.ndarray, condition: np.ndarray, seed: int) -> Reduction:
    fitted = PCA(min(LATENT, *x.shape), random_state=seed).fit(x)
    return lambda values, _: _padded(fitted.transform(values), LATENT)


def _kernel_pca(x: np.ndarray, condition: np.ndarray, seed: int) -> Reduction:
    fitted = KernelPCA(LATENT, kernel="rbf", random_state=seed).fit(
        x[:: len(x) // _KERNEL_ROWS + 1]
    )
    return lambda values, _: _padded(fitted.transform(values), LATENT)


def _unconditioned(*, variational: bool) -> FitReduction:
    def fit(x: np.ndarray, condition: np.ndarray, seed: int) -> Reduction:
        encoder = fit_encoder(x, condition[:, :0], seed, variational=variational)
        return lambda values, condition: encoder(values, condition[:, :0])

    return fit


def reductions(widest: int) -> dict[str, FitReduction]:
    return {
        "none": lambda x, condition, seed: lambda values, _: _padded(values, max(widest, LATENT)),
        "PCA": _pca,
        "KPCA": _kernel_pca,
        "AE": _unconditioned(variational=False),
        "VAE": _unconditioned(variational=True),
        "CEVAE": fit_encoder,
    }


def _variants(linker: Linker, reduction: str) -> dict[str, Linker]:
    def with_pearson(threshold: float) -> Linker:
        return replace(
            linker, thresholds={s: (t[0], threshold) for s, t in linker.thresholds.items()}
        )

    variants = {"distance and Pearson": linker}
    if reduction in ("none", "CEVAE"):
        variants["distance"] = with_pearson(0)
    if reduction == "CEVAE":
        variants["no edges"] = with_pearson(np.inf)
    return variants


def ablate(
    moments: Moments,
    folds: Folds,
    settings: Settings,
    device: torch.device = CPU,
    progress: Progress = silent,
) -> pd.DataFrame:
    """One network for each variant and fold, all trained equally long. Edges are held-out ones."""
    classes, layout = require_faults(moments), moments.layout
    names, truth = np.array(classes, object), []
    predicted: dict[tuple[str, str], list[np.ndarray]] = defaultdict(list)
    edges: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for number, trial in enumerate(trials(moments, folds)):
        progress("Ablating", number / len(folds.training))
        scaler = Scaler.fit(trial.training)
        features, rows = scaler.features(trial.training), np.flatnonzero(trial.training.labelled)
        truth.append(trial.shown.labels[trial.scored])
        for reduction, fit in reductions(max(map(len, layout.subsystems.values()))).items():
            fitted = Linker.fit(trial.training, features, settings, fit)
            for tests, linker in _variants(fitted, reduction).items():
                train, test = (
                    examples_of(part, scaler, linker, classes)
                    for part in (trial.training, trial.shown)
                )
                network = GraphModel.fit(train, rows, settings.seed, device=device)
                logits = network.logits(layout, test.features, test.paths)
                predicted[reduction, tests].append(names[logits.argmax(axis=1)][trial.scored])
                for subsystem, path in test.paths.items():
                    column = f"edges {layout.meta_path(subsystem)}"
                    edges[reduction, tests][column] += int(trial.scored[path[1]].sum())
    progress("Ablating", 1)

    labels = np.hstack(truth)
    pooled = {str(variant): np.hstack(parts) for variant, parts in predicted.items()}
    summary = score(labels, pooled, np.ones(len(labels)), classes, folds.held_out, []).summary
    variants = [{"reduction": r, "tests": tests, **edges[r, tests]} for r, tests in predicted]
    return pd.DataFrame(variants).join(summary[["macro_f1", "f1"]])
