"""A rig's table, split into runs of moments."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_ingestion.rudder.columns import (
    find_signal,
    find_signals,
    match_signals,
    read_condition,
    read_dates,
    read_labels,
    read_names,
    read_note,
    read_signal,
    read_times,
)
from faultgraph_ingestion.rudder.cycles import cut_by_length, cycle_features
from faultgraph_ingestion.tables import Table, header_key, split_unit
from faultgraph_ingestion.tables.numbers import to_floats
from faultgraph_ingestion.times import stated_moment
from faultgraph_schema.errors import InputError
from faultgraph_schema.rudder.moments import UNLABELLED
from faultgraph_schema.rudder.recording import Recording, date_of
from faultgraph_schema.rudder.rig import MAX_RUN_MOMENTS, RigDescription, Signals

_WITHOUT = {
    "run": "the run is named after the file",
    "unit": "the unit is unknown",
    "time": "the rows are taken in the file's order",
}


@dataclass(frozen=True)
class RigFile:
    signals: Signals
    recordings: list[Recording]
    # What each of the file's columns was taken for.
    roles: dict[str, str]
    # Rows that hold no data, and why.
    skipped: dict[int, str]
    # What follows from the columns that it lacks.
    remarks: list[str]


def read_runs(
    table: Table, description: RigDescription, signals: Signals | None, name: str | None, stem: str
) -> RigFile:
    """`signals` is None for a rig's first file. `name` names the run, or prefixes several, and
    `stem` names it where nothing else does."""
    special = _special_columns(table, description, is_first=signals is None)
    signals = signals or match_signals(description, table)
    sources = find_signals(table, description, signals)
    conditions = {c: find_signal(table, c) for c in description.conditions}
    roles = dict.fromkeys(table.columns, "stored only")
    roles |= {column: role for role, column in special.items()}
    roles |= dict.fromkeys(conditions.values(), "condition")
    roles |= {sources[c]: f"parameter of {owner}" for owner in signals for c in signals[owner]}

    rows = _arrange(table, special, description.healthy, name, stem)
    if description.label_columns:
        rows["label"], label_roles = _several_labels(table, description)
        roles |= label_roles
    if length := description.cycle_length:
        if short := rows["run"].value_counts().loc[lambda count: count < length].index.tolist():
            raise table.error(f"the run '{short[0]}' is shorter than a cycle of {length:,} samples")
        rows["moment"] = cut_by_length(rows["run_number"], length)
    rows["date"], remarks = _dates(table, description, rows["time"])
    remarks += [
        f"'{source}' is read as '{c}', which the same pattern found in the rig's first file"
        for c, source in sources.items()
        if header_key(split_unit(c)[0]) != header_key(split_unit(source)[0])
    ]
    values = pd.DataFrame({c: read_signal(table, source) for c, source in sources.items()})
    settings = pd.DataFrame(
        {c: read_condition(table, source) for c, source in conditions.items()}, values.index
    )
    stored_only = [c for c, role in roles.items() if role in ("stored only", "cycle")]
    notes = pd.DataFrame({c: read_note(table, c) for c in stored_only}, values.index)
    values, settings, notes = (part.loc[rows.index] for part in (values, settings, notes))
    members = [[row] for row in rows.index.tolist()] if not description.has_cycles else []
    if description.has_cycles:
        cycle = rows["moment"].to_numpy()
        members = [part.tolist() for part in _by_cycle(rows.index.to_numpy(), cycle)]
        if "time" in special:
            notes[special["time"]] = read_note(table, special["time"])
        notes = pd.DataFrame({c: _per_cycle(v, cycle) for c, v in notes.join(values).items()})
        values = cycle_features(values, cycle, description)
        settings = _cycle_conditions(settings, cycle)
        rows = _cycle_rows(rows)
    recordings = _split(table, rows, members, values, settings, notes)
    remarks += [
        f"there is no column '{getattr(description, role)}', so {consequence}"
        for role, consequence in _WITHOUT.items()
        if getattr(description, role) and role not in special
    ]
    return RigFile(signals, recordings, roles, table.skipped, remarks)


def _several_labels(table: Table, description: RigDescription) -> tuple[pd.Series, dict[str, str]]:
    """Each row's state, and its columns' roles. Where it has none, a label that was given holds."""
    found = {name: table.find(name) for name in description.label_columns}
    values = pd.DataFrame(UNLABELLED, table.cells.index, list(found))
    for name, column in found.items():
        if column:
            values[name] = read_labels(table, column, description.label_columns[name])
            table.refuse(values[name].str.contains(";"), column, "{} has a ';', which parts labels")
    states = pd.Series([*map(description.state_of, values.to_numpy())], values.index)
    if given := table.find(description.label):
        states = states.mask(states == UNLABELLED, table.text(given))
    return states, dict.fromkeys(filter(None, found.values()), "label")


def _dates(
    table: Table, description: RigDescription, times: pd.Series
) -> tuple[pd.Series, list[str]]:
    """From the column that rig.toml names, or one called date, or else from times with a date,
    or else from what the file says of itself."""
    remarks = []
    for column in table.matching(description.date or "date")[:1]:
        try:
            return read_dates(table, column), []
        except InputError as error:
            if description.date:
                raise
            remarks.append(f"the column '{column}' doesn't date the runs, since {error.problem}")
    if times.dtype.kind == "M":
        return times, remarks
    stated = stated_moment(table.details)
    if why := stated.problems.get("date"):
        remarks.append(f"the date above the header isn't used, since {why}")
    moment = stated.date and date_of(f"{stated.date} {stated.time or '00:00'}")
    return pd.Series(moment or pd.NaT, times.index), remarks


def _special_columns(table: Table, description: RigDescription, is_first: bool) -> dict[str, str]:
    """A rig's first file needs all but the label, which catches a slip in rig.toml."""
    needed = ("cycle", *_WITHOUT) if is_first else ("cycle",)
    found = {
        role: table.require(name) if role in needed else table.find(name)
        for role in ("label", "cycle", *_WITHOUT)
        if (name := getattr(description, role))
    }
    return {role: column for role, column in found.items() if column}


def _arrange(
    table: Table, special: dict[str, str], healthy: str, name: str | None, file_name: str
) -> pd.DataFrame:
    """Each row's run, unit, label, time and moment number, sorted by run and then by time."""
    rows = pd.DataFrame({"run": name or file_name, "unit": None}, table.cells.index)
    if "unit" in special:
        rows["unit"] = read_names(table, special["unit"])
    if "run" in special:
        rows["run"] = read_names(table, special["run"])
        if name:
            rows["run"] = f"{name}/" + rows["run"] if rows["run"].nunique() > 1 else name
    elif rows["unit"].nunique() > 1:
        rows["run"] += "/" + rows["unit"]
    if "unit" in special:
        strays = rows["unit"] != rows.groupby("run")["unit"].transform("first")
        table.refuse(strays, special["unit"], "{} is a second unit in one run; name its runs apart")
    rows["label"] = (
        read_labels(table, special["label"], healthy) if "label" in special else UNLABELLED
    )
    rows["time"] = read_times(table, special["time"], rows["run"]) if "time" in special else None
    rows["run_number"] = pd.factorize(rows["run"])[0]
    order = ["run_number"]
    if "cycle" in special:
        names = read_names(table, special["cycle"])
        numbers = to_floats(names, table)[0]
        rows["cycle"] = numbers if numbers.notna().all() else _first_rows(names, rows["run_number"])
        order.append("cycle")
    rows = rows.sort_values([*order, "time"] if "time" in special else order, kind="stable")
    by_cycle = "cycle" in special
    return rows.assign(moment=rows.groupby(order).ngroup() if by_cycle else range(len(rows)))


def _first_rows(names: pd.Series, run: pd.Series) -> pd.Series:
    return names.index.to_series().groupby([run, names]).transform("min")


def _by_cycle(samples: np.ndarray, cycle: np.ndarray) -> list[np.ndarray]:
    return np.split(samples, np.flatnonzero(np.diff(cycle)) + 1)


def _per_cycle(column: pd.Series, cycle: np.ndarray) -> pd.Series:
    """One value where the column holds still within every cycle, and otherwise all of them."""
    if (column.groupby(cycle).nunique(dropna=False) == 1).all():
        return column.groupby(cycle).first()
    samples = column if column.dtype == float else column.fillna("")
    return pd.Series([part.tolist() for part in _by_cycle(samples.to_numpy(), cycle)])


def _cycle_conditions(settings: pd.DataFrame, cycle: np.ndarray) -> pd.DataFrame:
    def typical(column: pd.Series) -> pd.Series:
        median = pd.to_numeric(column, errors="coerce").groupby(cycle).median()
        return median.astype(object).where(median.notna(), column.groupby(cycle).first())

    return pd.DataFrame({c: typical(v) for c, v in settings.items()}, range(cycle[-1] + 1))


def _cycle_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """A cycle whose samples disagree on the label gets none."""
    labels = rows["label"].mask(rows["label"] == UNLABELLED).groupby(rows["moment"])
    agreed = labels.first().where(labels.nunique() == 1, UNLABELLED)
    return rows.drop_duplicates("moment").assign(label=agreed.to_numpy())


def _split(
    table: Table,
    rows: pd.DataFrame,
    members: list[list[int]],
    values: pd.DataFrame,
    settings: pd.DataFrame,
    notes: pd.DataFrame,
) -> list[Recording]:
    times = [t.isoformat() if isinstance(t, pd.Timestamp) else t for t in rows["time"].tolist()]
    names, units, labels = (rows[column].tolist() for column in ("run", "unit", "label"))
    starts = np.flatnonzero(np.diff(rows["run_number"], prepend=-1)).tolist()
    recordings = []
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
        if end - start > MAX_RUN_MOMENTS:
            raise table.error(
                f"the run '{names[start]}' has {end - start:,} moments, past the limit of "
                f"{MAX_RUN_MOMENTS:,}; split it, or name a cycle column in rig.toml"
            )
        run = slice(start, end)
        parts = values.iloc[run], settings.iloc[run], labels[run], times[run], members[run]
        first = rows["date"].iloc[run].min()
        date = None if pd.isna(first) else first.floor("us").to_pydatetime()
        recordings.append(
            Recording(names[start], table.file, units[start], *parts, notes.iloc[run], date)
        )
    return recordings
