"""A model's whole answer: moments, windows and runs, with what drove each."""

from typing import Any

import numpy as np
import pandas as pd

from faultgraph_models.rudder.drivers import Drivers
from faultgraph_models.rudder.health import evidence
from faultgraph_models.rudder.health.series import by_run
from faultgraph_models.rudder.rig_model import RigModel
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.diagnosis import Diagnosis
from faultgraph_schema.rudder.moments import MetaPaths, Moments
from faultgraph_schema.rudder.verdicts import Verdict, counted, judge
from faultgraph_schema.tables import checked, table


def verdicts(model: RigModel, moments: Moments) -> list[Verdict]:
    """Of each run, without the cost of explaining them."""
    prediction, healthy = model.predict(moments), model.layout.healthy
    parts = (
        by_run(it, moments.starts) for it in (prediction.states, prediction.sure, prediction.far)
    )
    return [
        judge(states, healthy, counted(states, healthy, sure, far))
        for states, sure, far in zip(*parts, strict=True)
    ]


def diagnose(model: RigModel, moments: Moments) -> Diagnosis:
    features, health, healthy = model.scaler.features(moments), model.health, model.layout.healthy
    paths = model.linker.meta_paths(features, moments.position)
    prediction = model.predict(moments, paths)
    states, outages, offsets = prediction.states, prediction.outages, prediction.offsets
    drivers = Drivers.of(model, moments, paths, prediction)
    gaps = (np.isnan(moments.values) & model.scaler.usually_read).sum(axis=1)
    has_edge = np.isin(np.arange(len(moments)), np.hstack([p[1] for p in paths.values()]))
    usable = health.usable(moments, outages)

    def verdict(rows: np.ndarray, counts: np.ndarray) -> dict[str, Any]:
        found, first = judge(states[rows], healthy, counts), int(moments.position[rows[0]]) + 1
        its = rows[states[rows] == found.state]
        return {
            "verdict": found.state,
            "share": round(found.share, 4),
            "onset": None if found.onset is None else first + found.onset,
            "also": found.also,
            "also_onsets": [first + onset for onset in found.also_onsets],
            "course": found.course,
        } | drivers.of_stretch(its)

    runs, windows, broken, size = [], [], [], model.linker.window
    for run, rows in enumerate(by_run(np.arange(len(moments)), moments.starts)):
        counts = counted(states[rows], healthy, prediction.sure[rows], prediction.far[rows])
        whole = {
            "run": run,
            "causes": evidence.causes(health, outages, rows),
            "unfamiliar": prediction.unfamiliar[rows].mean(),
            "without_edge": 1 - has_edge[rows].mean(),
            "with_gaps": (gaps[rows] > 0).mean(),
            "distance": np.median(prediction.departure.distance[rows]).round(3),
        }
        means = evidence.offsets_of_run(health, offsets[rows], usable[rows])
        runs.append(whole | verdict(rows, counts) | means)
        relations = evidence.broken_relations(health, prediction.departure, offsets, rows, counts)
        broken += [{"run": run} | relation for relation in relations]
        for start in range(0, len(rows), size):
            part = slice(start, start + size)
            windows.append(
                {"run": run, "number": start // size + 1} | verdict(rows[part], counts[part])
            )

    # With one class there was nothing to choose, so there is nothing to be confident of.
    is_choice, probabilities = len(model.classes) > 1, prediction.probabilities.round(4)
    of_moments = pd.DataFrame(map(drivers.of_moment, range(len(moments)))).assign(
        run=moments.run,
        moment=moments.position + 1,
        state=states,
        diagnosis=prediction.diagnosis,
        confidence=probabilities.max(axis=1) if is_choice else None,
        probabilities=probabilities.tolist() if is_choice else None,
        unfamiliar=prediction.unfamiliar,
        novelty=prediction.novelty.round(3),
        gaps=gaps,
    )
    return Diagnosis(
        model.classes,
        checked(tables.SAID_OF_RUNS, pd.DataFrame(runs)),
        checked(tables.SAID_OF_WINDOWS, pd.DataFrame(windows)),
        checked(tables.SAID_OF_MOMENTS, of_moments),
        table(tables.SAID_OF_RELATIONS, broken),
        model.linker.edges(features, moments.position),
        table(tables.ASSOCIATIONS, _associations(model, moments, paths)),
    )


def _associations(model: RigModel, moments: Moments, paths: MetaPaths) -> pd.DataFrame:
    """Attention on each meta-path's edges. What is left of 1, a moment gives to itself."""
    layout, networks = model.layout, model.members.networks
    if not networks:
        return pd.DataFrame()
    features = model.scaler.features(moments)
    by_network = [network.attention(layout, features, paths) for network in networks]
    return pd.concat(
        pd.DataFrame(
            {
                "start": subsystem,
                "end": subsystem,
                "moment": paths[subsystem][1],
                "earlier": paths[subsystem][0],
                "meta_path": layout.meta_path(subsystem),
                "score": np.mean([attention[subsystem] for attention in by_network], axis=0),
            }
        )
        for subsystem in layout.others
    )
