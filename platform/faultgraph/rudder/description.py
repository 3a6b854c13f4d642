"""Drafting a rig's description, storing or changing it, and holding runs to its limits."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from faultgraph.rudder.catalogue import shown_verdicts
from faultgraph.rudder.events import keep_failures
from faultgraph.rudder.units import record_units
from faultgraph.store import Store
from faultgraph_cypher import model_store
from faultgraph_cypher.rudder import events, rigs, runs
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.transaction import Transaction
from faultgraph_ingestion.rudder import drafting, regrouping
from faultgraph_ingestion.rudder.description import read_description
from faultgraph_ingestion.rudder.sources import Files, find_sources, one_table, open_tables
from faultgraph_ingestion.tables import Table
from faultgraph_rules.rudder.all_clear import Breach, BrokenLimit, outside_limit
from faultgraph_schema.errors import ConflictError, FaultgraphError, InputError
from faultgraph_schema.rudder.recording import Recording
from faultgraph_schema.rudder.rig import Limit, RigDescription, WholeTest, check_name
from faultgraph_schema.wording import some

# These cut files into runs and moments, and the files themselves aren't kept.
_FIXED = ("run", "time", "cycle", "cycle_per_file", "cycle_length")
# These change nothing that is stored with a run.
_OUTSIDE_RUNS = {"healthy", "target", "labels", "test"}


def columns(file: Files, *, columns: Sequence[str] = ()) -> pd.DataFrame:
    """A table's columns, as `tables.FOUND_COLUMNS`. `columns` names them where it has no header."""
    return drafting.found_columns(_first_table(file, columns))


def describe(
    file: Files, *, columns: Sequence[str] = (), side_by_side: bool = False, **picked: Any
) -> str:
    """The text of a rig.toml for a table. Any setting that isn't `picked` is guessed."""
    return drafting.draft(_first_table(file, columns, as_one=side_by_side), picked)


def _first_table(file: Files, names: Sequence[str], *, as_one: bool = False) -> Table:
    for source in find_sources(file, run_per_folder=as_one):
        if as_one:
            return one_table(source, (), names, None)
        return next(iter(open_tables(source.files[0], (), names).values()))
    raise FaultgraphError("There is no table among the files given.")


def changes(store: Store, rig: str, path: str | Path) -> list[str]:
    """What loading a rig.toml would change, as sentences. Nothing is stored."""
    new = as_it_would_be(store, rig, path)
    old = store.database.read(lambda tx: rigs.find_rig(tx, rig))
    if old is None:
        return [f"'{rig}' is a new rig."]
    said = []
    for name in _changed(old, new):
        before, after = (getattr(it.description, name) for it in (old, new))
        how = "" if isinstance(after, dict | WholeTest) else f" from {before!r} to {after!r}"
        said.append(f"'{name}' changes{how}.")
    if old.description.limits != new.description.limits:
        said += _changed_limits(old.description.limits, new.description.limits)
        said += store.database.read(lambda tx: _changed_rejections(tx, old, new))
    if _outdates_models(old, new):
        said.append("Stored runs and models stay, but no model gives an all-clear: train again.")
    return said


def _changed_limits(old: dict[str, Limit], new: dict[str, Limit]) -> list[str]:
    def words(limit: Limit | None) -> str:
        return "none" if limit is None else f"{limit.low:g} to {limit.high:g}"

    return [
        f"The limit of {name} was {words(old.get(name))}, and is now {words(new.get(name))}."
        for name in old | new
        if old.get(name) != new.get(name)
    ]


def _changed_rejections(tx: Transaction, old: Rig, new: Rig) -> list[str]:
    stored = runs.list_runs(tx, old)
    shown = shown_verdicts(tx, old, stored)
    was = set(shown.loc[shown["outside_limits"].map(bool).astype(bool), "run"])
    now = {run.name for run in stored if broken_limits(new, _reread(tx, run, old, new))}
    changes = {"no longer out of limits": was - now, "now out of limits": now - was}
    return [
        f"Runs that are {how}: {len(names):,} ({some(sorted(names))})."
        for how, names in changes.items()
        if names
    ]


def _reread(tx: Transaction, run: RigRun, old: Rig, new: Rig) -> Recording:
    """A stored run, as the new description reads it."""
    assert new.signals is not None
    stored = runs.read_columns(tx, run)
    read = regrouping.reread(run.name, *stored, old.description, new.description, new.signals)
    return replace(read, file=run.file, unit=read.unit or run.unit)


def as_it_would_be(store: Store, rig: str, path: str | Path) -> Rig:
    new = Rig(check_name(rig, "A rig's name"), read_description(Path(path)))
    return store.database.read(lambda tx: _settled(tx, rigs.find_rig(tx, rig), new))


def load(store: Store, rig: str, path: str | Path) -> RigDescription:
    """Store a `rig.toml`. Stored runs are regrouped under it, and lose nothing."""
    given = Rig(check_name(rig, "A rig's name"), read_description(Path(path)))

    def save(tx: Transaction) -> list[str]:
        tx.lock(given.key)
        old = rigs.find_rig(tx, rig)
        new = _settled(tx, old, given)
        rigs.save_rig(tx, new)
        if old is None:
            return []
        before = runs.list_runs(tx, old)
        if new.signals and set(_changed(old, new)) - _OUTSIDE_RUNS:
            for run in before:
                read = _reread(tx, run, old, new)
                runs.regroup_run(tx, new, read)
                record_limits(tx, new, [read])
        said = keep_failures(tx, new, before)
        if _outdates_models(old, new) and model_store.current_model(tx, old.key):
            model_store.make_current(tx, old.key, None)
            said.append(
                f"The models of '{rig}' were trained under its old description. Train again."
            )
        record_units(tx, new)
        return said

    for sentence in store.database.write(save):
        store.progress(sentence)
    return given.description


def _settled(tx: Transaction, old: Rig | None, new: Rig) -> Rig:
    """The new description, with what its patterns mean among the runs that are stored."""
    if old is None or old.signals is None:
        return new
    changed, stored = _changed(old, new), runs.list_runs(tx, old)
    if not stored and changed:
        return new
    if fixed := [name for name in _FIXED if name in changed]:
        raise ConflictError(
            f"'{fixed[0]}' can't change once a rig has runs, since it cut their files into runs "
            "and moments. Give this description a new rig, and add the files to that."
        )
    if "label_columns" in changed:
        raise ConflictError(
            "Several labels are joined as a file is read, so they can't change once a rig has "
            "runs. Give this description a new rig, and add the files to that."
        )
    kept = runs.unused_columns(tx, old) if set(changed) - _OUTSIDE_RUNS else []
    if "label" in changed and new.description.label in kept and len(events.holding(tx, stored)):
        raise ConflictError(
            f"The confirmations of '{old.name}' are about '{old.description.label}'. Withdraw "
            "them, or give this description a new rig."
        )
    if not {"subsystems", "conditions", "label", "vibration"} & set(changed):
        return replace(new, signals=old.signals)
    return replace(
        new,
        signals=regrouping.regrouped_signals(old.description, old.signals, new.description, kept),
    )


def _changed(old: Rig, new: Rig) -> list[str]:
    return [name for name, value in new.description if value != getattr(old.description, name)]


def _outdates_models(old: Rig, new: Rig) -> bool:
    if old.signals is None:
        return False
    return (
        new.signals is None or "label" in _changed(old, new) or not new.layout.matches(old.layout)
    )


def broken_limits(rig: Rig, read: Recording) -> list[tuple[int, str]]:
    """The first moment past each limit that the run broke, and a sentence; earliest first."""
    found = []
    for name, limit in rig.description.limits.items():
        holder = next(
            (it for it in (read.parameters, read.conditions, read.other) if name in it), None
        )
        if holder is None:
            raise InputError(f"has no column '{name}', which [limits] names", file=read.file)
        # A raw signal has all its samples in each moment.
        samples = holder[name].set_axis(range(1, len(read) + 1)).explode()
        if broken := outside_limit(limit, pd.to_numeric(samples, errors="coerce")):
            found.append((broken.moment, _breach_in_words(name, broken)))
    return sorted(found)


def _breach_in_words(name: str, broken: BrokenLimit) -> str:
    if broken.breach is Breach.UNREAD:
        return f"{name} has an acceptance limit, and no reading."
    where = f"{broken.breach} its limit of {broken.edge:.10g}, from moment {broken.moment}"
    return f"{name} is {where}. It reaches {broken.worst:.10g}."


def record_limits(tx: Transaction, rig: Rig, recordings: list[Recording]) -> None:
    runs.set_outside_limits(tx, rig, {it.name: broken_limits(rig, it) for it in recordings})
