"""Wear and life left, on real bearings, NASA's simulated turbofans and simulated rudders.

python -m benchmarks.rudder_wear DATA
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.rudder_rigs import read, show, simulated
from faultgraph_models.rudder.false_alarms import learn_healthy
from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.life import learn_life
from faultgraph_models.rudder.trend import History, Repeats, in_half_ranges, summaries
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.settings import FALSE_ALARMS
from faultgraph_schema.rudder.verdicts import WARNING

_FLIGHTS_A_RUN, _CAP = 10, 125


def learned(moments: Moments) -> tuple[Health, Repeats]:
    return learn_healthy(moments, Scaler.fit(moments), FALSE_ALARMS)[:2]


def histories(health: Health, moments: Moments) -> dict[str, np.ndarray]:
    offsets = summaries(health, moments)["offsets"].groupby(moments.units[moments.starts])
    return {unit: in_half_ranges(health, its) for unit, its in offsets}


def followed(
    health: Health, repeats: Repeats, moments: Moments, *, forecast: bool = False
) -> pd.DataFrame:
    """A row for each run, with what was known when it was its unit's latest."""
    runs = summaries(health, moments).assign(unit=moments.units[moments.starts])
    runs["is_healthy"], rows = runs["score"] <= 1, []
    for _, its in runs.groupby("unit", sort=False):
        history = History.of(health, repeats, its)
        for run, wear in enumerate(history.wear(np.ones(len(its), bool))):
            outlook = history.outlook(run, wear) if forecast else {}
            rows.append(
                outlook | {"warning": wear.outlook == WARNING, "changed": wear.changed.any()}
            )
    return runs.join(pd.DataFrame(rows))


def runs_left(health: Health, repeats: Repeats, failed: Moments) -> None:
    """The target is the next run in which a parameter is out of its range."""
    runs = followed(health, repeats, failed, forecast=True)
    place = runs.groupby("unit").cumcount()
    runs["truth"] = place.where(runs["distance"] >= 1).groupby(runs["unit"]).bfill() - place
    rows = {}
    is_first = runs["unit"].isin(runs["unit"].unique()[:130])
    for name, its in (("the first 130", runs[is_first]), ("the other 130", runs[~is_first])):
        its = its[its["warning"] & (its["distance"] < 1)].dropna(subset="truth")
        early = its["truth"] < its["runs_left_least"]
        late = its["truth"] > its["runs_left_most"].astype(float)
        rows[name] = {
            "forecasts": len(its),
            "covered": (~early & ~late).mean(),
            "promised too much": early.mean(),
            "with no most": its["runs_left_most"].isna().mean(),
            "median error": (its["runs_left"] - its["truth"]).abs().median(),
        }
    show("The 90% interval of runs_left, on engines that failed", pd.DataFrame(rows).T)
    before = (runs["warning"] & (runs["distance"] < 1)).groupby(runs["unit"]).sum()
    print(f"Median runs of warning before a parameter leaves its range: {before.median():.0f}")


def life_left(health: Health, failed: Moments, flying: Moments, truth: pd.Series) -> None:
    ended, going, rows = list(histories(health, failed).values()), histories(health, flying), {}
    left = truth[list(going)].to_numpy()
    for count in (5, 20, len(ended)):
        life = learn_life(ended[:count])[0]
        said, least, most = np.array([life.forecast(it)[-1] for it in going.values()]).T
        capped = [np.minimum(it * _FLIGHTS_A_RUN, _CAP) for it in (said, left)]
        rows[f"{count} failed engines"] = {
            "the sensors' share": life.share,
            "RMSE in flights": np.sqrt(np.mean((capped[0] - capped[1]) ** 2)),
            "covered": np.mean((least <= left) & (left <= most)),
            "promised too much": np.mean(left < least),
        }
    show("Life left of the 259 flying engines", pd.DataFrame(rows).T)


def bearings(data: Path) -> None:
    """Every run of eleven bearings, by the six that failed."""
    failed, others = (
        read(data / "rigs/bearings", f"{it}.csv.gz")[0] for it in ("failed", "others")
    )
    health, _ = learned(failed)
    ended, going = (list(histories(health, it).values()) for it in (failed, others))
    life, lives = learn_life(ended)[0], np.array([*map(len, ended)])
    said, least, most = np.vstack([life.forecast(it) for it in going]).T
    ages = np.hstack([np.arange(len(it)) + 1 for it in going])
    left = np.hstack([np.arange(len(it))[::-1] for it in going])
    by_age = np.array([(lives[lives >= age] - age).mean() for age in ages])
    figures = {
        "the sensors' share": life.share,
        "RMSE in runs": np.sqrt(np.mean((said - left) ** 2)),
        "by age alone": np.sqrt(np.mean((by_age - left) ** 2)),
        "covered": np.mean((least <= left) & (left <= most)),
        "promised too much": np.mean(left < least),
    }
    show("Life left of bearings", pd.DataFrame([figures]))


def steady_rudders() -> None:
    """Forty new units make ten healthy runs each."""
    steady, rows = simulated(400, 20, 11, faults=False), {}
    for name, known in {
        "one run of each of 10 units": simulated(100, 20),
        "ten runs of each of 5 units": simulated(50, 20, faults=False),
    }.items():
        runs = followed(*learned(known), steady)
        rows[name] = {
            "runs with no all-clear": ((runs["score"] > 1) | runs["changed"]).mean(),
            "units ever warned": runs.groupby("unit")["warning"].any().mean(),
        }
    show("Simulated rudders that don't wear, by the healthy runs trained on", pd.DataFrame(rows).T)


def main(data: Path) -> None:
    folder = data / "rigs" / "turbofan"
    failed, flying = (read(folder, f"{name}.csv.gz")[0] for name in ("failed", "flying"))
    truth = pd.read_csv(folder / "life-left.csv", index_col="unit")["runs_left"]
    health, repeats = learned(failed.take(failed.labelled))
    bearings(data)
    runs_left(health, repeats, failed)
    life_left(health, failed, flying, truth)
    steady_rudders()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
