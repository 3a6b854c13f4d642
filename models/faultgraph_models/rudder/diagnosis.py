"""A model's whole answer: moments, windows and runs, with what drove each."""

from typing import Any

import numpy as np
import pandas as pd

from faultgraph_models.rudder.drivers import Drivers
from faultgraph_models.rudder.edges.linking import has_edge
from faultgraph_models.rudder.health import evidence
from faultgraph_models.rudder.rig_model import RigModel
from faultgraph_models.rudder.trend import summaries
from faultgraph_rules.rudder.states import MomentStates
from faultgraph_rules.rudder.verdicts import StretchVerdict, judge, together
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.moments import MetaPaths, Moments, by_run
from faultgraph_schema.rudder.verdicts import RigDiagnosis
from faultgraph_schema.tables import checked, table


def verdicts(model: RigModel, moments: Moments) -> list[StretchVerdict]:
    """Of each run, without the cost of explaining them."""
    return [_judged(run, model.layout.healthy)[0] for run in model.predict(moments).runs]


def _judged(
    run: dict[str, MomentStates], healthy: str, part: slice = slice(None)
) -> tuple[StretchVerdict, dict[str, StretchVerdict]]:
    """The verdict of a run or a part of it, and that of each of its labels."""
    each = {label: judge(it.states[part], healthy, it.counts[part]) for label, it in run.items()}
    return together(list(each.values()), healthy), each


def diagnose(model: RigModel, moments: Moments) -> RigDiagnosis:
    features, health, layout = model.scaler.features(moments), model.health, model.layout
    paths = model.linker.meta_paths(features, moments.position)
    prediction = model.predict(moments, paths)
    states, measured = prediction.states, prediction.measured
    drivers = Drivers.of(model, moments, paths, prediction)
    gaps = (np.isnan(moments.values) & model.scaler.usually_read).sum(axis=1)
    is_linked = has_edge(paths, len(moments))

    def said_of(rows: np.ndarray, found: StretchVerdict) -> dict[str, Any]:
        first = int(moments.position[rows[0]]) + 1
        its = prediction.counts[rows] & (states[rows] == found.state)
        return {
            "verdict": found.state,
            "share": round(found.share, 4),
            "onset": None if found.onset is None else first + found.onset,
            "also": found.also,
            "also_onsets": [first + onset for onset in found.also_onsets],
            "course": found.course,
        } | drivers.of_stretch(rows[its if its.any() else prediction.counts[rows]])

    runs, windows, broken, size = [], [], [], model.linker.window
    for run, rows in enumerate(by_run(np.arange(len(moments)), moments.starts)):
        verdict, each = _judged(prediction.runs[run], layout.healthy)
        offsets = measured.offsets[rows]
        whole = {
            "run": run,
            "causes": evidence.causes(health, measured, rows) + _doubts(model, each),
            "label_verdicts": [
                value if it.state == layout.healthy else it.state.removeprefix(f"{column}=")
                for (column, value), it in zip(
                    layout.label_columns.items(), each.values(), strict=False
                )
            ],
            "unfamiliar": prediction.unfamiliar[rows].mean(),
            "without_edge": 1 - is_linked[rows].mean(),
            "with_gaps": (gaps[rows] > 0).mean(),
            "distance": round(float(np.abs(offsets.mean(axis=0) / health.half_range).max()), 3),
        }
        runs.append(whole | said_of(rows, verdict))
        relations = evidence.broken_relations(health, offsets, prediction.counts[rows])
        broken += [{"run": run} | relation for relation in relations]
        for number, start in enumerate(range(0, len(rows), size), 1):
            part = slice(start, start + size)
            of_window, _ = _judged(prediction.runs[run], layout.healthy, part)
            windows.append({"run": run, "number": number} | said_of(rows[part], of_window))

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
    return RigDiagnosis(
        model.classes,
        checked(tables.SAID_OF_RUNS, pd.DataFrame(runs).join(summaries(health, moments))),
        checked(tables.SAID_OF_WINDOWS, pd.DataFrame(windows)),
        checked(tables.SAID_OF_MOMENTS, of_moments),
        table(tables.SAID_OF_RELATIONS, broken),
        model.linker.edges(features, moments.position),
        table(tables.ASSOCIATIONS, _associations(model, moments, paths)),
    )


def _doubts(model: RigModel, verdicts: dict[str, StretchVerdict]) -> list[str]:
    return [
        f"Held-out runs didn't tell {state} from {other}."
        for column, classifier in model.classifiers.items()
        for pair in classifier.alike_pairs
        for state, other in (pair, pair[::-1])
        if state == verdicts[column].state != model.layout.healthy
    ]


def _associations(model: RigModel, moments: Moments, paths: MetaPaths) -> pd.DataFrame:
    """Attention on each meta-path's edges. What is left of 1, a moment gives to itself."""
    layout, networks = model.layout, model.networks
    if not (networks and paths):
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
