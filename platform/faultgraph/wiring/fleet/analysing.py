"""Analyse a whole fleet as it is now, and store what is found."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from faultgraph.wiring.catalogue import current_model
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import diagnoses, fleets
from faultgraph_cypher.wiring import runs as run_store
from faultgraph_cypher.wiring.aircraft import lock_aircraft
from faultgraph_cypher.wiring.readings import read_judged
from faultgraph_rules.wiring.design.builds import on_its_pins
from faultgraph_schema.errors import ConflictError, FaultgraphError, NotFoundError
from faultgraph_schema.tables import table
from faultgraph_schema.wiring import fleet as f
from faultgraph_schema.wiring.classes import PLAIN_NAMES

if TYPE_CHECKING:
    from faultgraph_models.wiring.fleet.line import Line


@dataclass(frozen=True, eq=False)
class Fleet:
    """What the airframes of one aircraft show together."""

    aircraft: str
    # In the order of the line: each one's `name`, `serial` and first `run`.
    airframes: pd.DataFrame
    patterns: pd.DataFrame
    # For each pattern: `SERIES` by airframe, and the names of its pins, plugs or equipment.
    series: list[pd.DataFrame]
    scopes: list[f.PatternScope]
    marginal: pd.DataFrame
    # A row for each marginal wire, with its reading on each airframe.
    siblings: np.ndarray
    associations: pd.DataFrame
    # The `faults` of each `cause`, and how many are `in_patterns`. The commonest is first.
    causes: pd.DataFrame
    # Each `plug` with `x`, `y`, its real `faults`, and the first `pattern` that names it.
    plugs: pd.DataFrame

    @property
    def too_few(self) -> str | None:
        """What can't be said yet, for want of airframes."""
        count = len(self.airframes)
        if count >= f.ENOUGH_AIRFRAMES:
            return None
        return (
            f"Too few airframes: {self.aircraft} has {count}, and needs {f.ENOUGH_AIRFRAMES} to "
            f"show most patterns. A fault on every one shows from {f.FEWEST_AIRFRAMES}, and a "
            f"marginal wire from {f.FEWEST_SIBLINGS}."
        )

    def evidence(self, pattern: int) -> str:
        """That pattern's figures, in a sentence."""
        p = self.patterns.iloc[pattern]
        amount = (
            f"Its resistance has risen by {p.observed:.3g} Ω, and scatters by {p.expected:.2g} Ω"
            if p.kind == f.DRIFT
            else f"{p.cause.capitalize()}: {p.observed:.0f} faults, where {p.expected:.2g} were "
            f"expected ({p.ratio:.3g} times, {p.ratio_low:.3g} to {p.ratio_high:.3g})"
        )
        until = f" until {p.until}" if pd.notna(p.until) else ""
        chance = f"{p.chance:.2g}" if p.chance >= 0.001 else "under 0.001"
        return f"{amount}, since serial {p.since}{until}. The chance of that is {chance}."


# The last analysis, by its stamp: a page asks for it again with each click.
_LAST: dict[str, Fleet] = {}


def fleet(store: WiringStore, aircraft: str, *, operators: bool = False) -> Fleet:
    """Its patterns, marginal wires and associations, from every diagnosed run that stands.

    With `operators`, the people whom its logs name are tried too, and nothing is stored.
    """
    store.find_revision(aircraft)
    runs, faults = runs_and_faults(store, aircraft, people=operators)
    if runs.empty:
        raise FaultgraphError(
            f"Too few airframes: {aircraft} has none that is diagnosed, and needs "
            f"{f.ENOUGH_AIRFRAMES} to show most patterns."
        )
    if operators:
        return _analysed(store, aircraft, line_of(store, aircraft, runs, faults), None)
    model = current_model(store)
    inputs_now = [runs.to_csv(), faults.drop(columns="nodes").to_csv(), model and model.key]
    stamp = hashlib.sha256(repr(inputs_now).encode()).hexdigest()
    stored = store.database.read(lambda tx: fleets.read_stamp(tx, aircraft))
    if stored != stamp or (found := _LAST.get(stamp)) is None:
        found = _analysed(store, aircraft, line_of(store, aircraft, runs, faults), stamp)
        _LAST.clear()
        _LAST[stamp] = found
    return found


def patterns(store: WiringStore, aircraft: str, *, operators: bool = False) -> pd.DataFrame:
    """The standing causes, the strongest first."""
    return fleet(store, aircraft, operators=operators).patterns.copy()


def marginal(store: WiringStore, aircraft: str, serial: str | None = None) -> pd.DataFrame:
    """Wires that pass, but are far from the same wire on other airframes."""
    found = fleet(store, aircraft)
    if serial is None:
        return found.marginal.copy()
    if serial not in set(found.airframes["name"]):
        raise NotFoundError(f"{aircraft} has no diagnosed run of serial '{serial}'.")
    return found.marginal[found.marginal["serial"] == serial].reset_index(drop=True)


def associations(store: WiringStore, aircraft: str) -> pd.DataFrame:
    """Each meta-path as measured, beside the paper's score and the current model's weight."""
    return fleet(store, aircraft).associations.copy()


def _analysed(store: WiringStore, aircraft: str, line: "Line", stamp: str | None) -> Fleet:
    """It is stored under its stamp, if it has one."""
    from faultgraph_models.wiring.fleet.associations import associations
    from faultgraph_models.wiring.fleet.drift import drifts
    from faultgraph_models.wiring.fleet.patterns import find_patterns
    from faultgraph_models.wiring.fleet.resistances import Resistances

    fit = Resistances(line)
    found = find_patterns(line) + drifts(fit)
    wires, measured = fit.marginal(), associations(line, _learned_weights(store))
    revision = store.find_revision(aircraft, int(line.runs["revision"].max()))
    facts = {"stamp": stamp, "airframes": line.size, "testers": line.testers.tolist()}

    def write(tx: Transaction) -> None:
        lock_aircraft(tx, aircraft)
        if fleets.read_stamp(tx, aircraft) != stamp:
            fleets.store_fleet(tx, revision, facts, fit.usual_table(), found, measured)
            fleets.store_marginal(tx, line.airframes.index.tolist(), with_run_keys(wires, line))
            fleets.drop_other_samples(tx, aircraft, line.runs["sample"])

    if stamp:
        store.database.write(write)
    return Fleet(
        aircraft,
        line.airframes[["name", "serial", "run"]].reset_index(drop=True),
        f.pattern_table(found),
        [pattern.series for pattern in found],
        [pattern.scope for pattern in found],
        table(f.MARGINAL, wires),
        fit.ohms[:, wires["wire"]].T,
        measured,
        _causes(line, found),
        _plugs(line, found),
    )


def _learned_weights(store: WiringStore) -> dict[str, float]:
    model = current_model(store)
    paths = store.database.read(
        lambda tx: diagnoses.read_meta_paths(tx, model.key if model else "")
    )
    return paths.groupby("meta_path")["weight"].max().to_dict()


def _causes(line: "Line", found: list[f.Pattern]) -> pd.DataFrame:
    standing = line.faults["key"].isin([key for pattern in found for key in pattern.faults])
    by_cause = standing.groupby(line.faults["diagnosis"].map(PLAIN_NAMES).rename("cause"))
    counts = by_cause.agg(faults="size", in_patterns="sum").reset_index()
    return counts.sort_values("faults", ascending=False, ignore_index=True)


def _plugs(line: "Line", found: list[f.Pattern]) -> pd.DataFrame:
    at = line.places[line.places["of"] == f.PLUG]
    real = at.loc[~line.faults["set_up"].to_numpy()[at["fault"]], "name"].value_counts()
    plugs = line.plugs[["x", "y"]].assign(pattern=None)
    for pattern in reversed(found):
        of, members = pattern.scope.of, list(pattern.scope.members)
        if of in (f.PIN, f.PLUG) and pattern.row["kind"] not in f.OF_WIRES:
            named = line.pins.loc[members, "plug"] if of == f.PIN else members
            plugs.loc[named, "pattern"] = f"{pattern.row['kind']}: {pattern.row['where']}"
    return plugs.assign(faults=real.reindex(plugs.index, fill_value=0)).reset_index(names="plug")


if TYPE_CHECKING:
    from faultgraph_models.wiring.fleet.line import Line


def runs_and_faults(
    store: WiringStore, aircraft: str, airframes: list[str] | None = None, *, people: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    def read(tx: Transaction) -> tuple[pd.DataFrame, pd.DataFrame]:
        runs = fleets.read_runs(tx, aircraft, airframes, people=people)
        return runs, fleets.read_faults(tx, runs["airframe"].unique().tolist())

    return store.database.read(read)


def line_of(
    store: WiringStore,
    aircraft: str,
    runs: pd.DataFrame,
    faults: pd.DataFrame,
    testers: Sequence[str] = (),
) -> "Line":
    from faultgraph_models.wiring.fleet.line import Line

    samples = store.database.read(lambda tx: fleets.read_samples(tx, runs["sample"]))
    for run, key in zip(runs["key"], runs["sample"], strict=True):
        if key not in samples:
            samples[key] = _take_sample(store, run, key)
    numbers = sorted(set(runs["revision"]))
    designs = [store.topology_of(store.find_revision(aircraft, number)) for number in numbers]
    return Line(designs, runs, [samples[key] for key in runs["sample"]], faults, testers)


def _take_sample(store: WiringStore, run_key: str, key: str) -> pd.DataFrame:
    from faultgraph_models.wiring.fleet.line import sample

    run = store.database.read(lambda tx: run_store.get_run(tx, run_key))
    if run is None:
        raise ConflictError("A run was moved or removed meanwhile. Repeat the command.")
    judged = store.database.read(lambda tx: read_judged(tx, run.key, run.readings))
    design = store.design_of(run)
    taken = sample(on_its_pins(judged, design), design)
    store.database.write(lambda tx: fleets.store_sample(tx, run.aircraft, key, taken))
    return taken


def with_run_keys(marginal: pd.DataFrame, line: "Line") -> pd.DataFrame:
    return marginal.assign(key=line.runs["key"].to_numpy()[marginal["of_run"]])
