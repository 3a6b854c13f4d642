"""A reading or a label that one run gives twice must agree with itself."""

import pandas as pd

from faultgraph_schema.errors import InputError
from faultgraph_schema.wiring.classes import SUCCESS
from faultgraph_schema.wiring.tables import BLANK, IN_OHMS, ISOLATION, READINGS, VERDICT

IDENTITY = ["node", "other", "kind", "against", "volts", "operated"]
_FACTS = {
    "qualifier": "value",
    "ohms": "value",
    "min_ohms": "lower limit",
    "max_ohms": "upper limit",
    "status": "status",
    "retest": "retest",
    "label": "label",
}


def without_repeats(rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` have their `result`. Tests of other kinds may share their pins, so they all stay."""
    in_ohms = rows["kind"].isin(IN_OHMS)
    others = rows[~in_ohms].drop_duplicates(list(READINGS))
    kept = pd.concat([_merged(_without_echoes(rows[in_ohms])), others], ignore_index=True)
    return kept if len(kept) < len(rows) else rows


def _without_echoes(rows: pd.DataFrame) -> pd.DataFrame:
    """A verdict adds nothing to a measurement of the same pins that came out the same way."""
    is_bare = rows["qualifier"].isin([VERDICT, BLANK])
    if not is_bare.any() or is_bare.all():
        return rows
    outcomes = rows[[*IDENTITY, "result"]]
    echoes = pd.concat([outcomes[~is_bare], outcomes[is_bare]]).duplicated().sort_index()
    return rows[~(echoes & is_bare)]


def _merged(rows: pd.DataFrame) -> pd.DataFrame:
    repeated = rows.duplicated(IDENTITY, keep=False)
    if not repeated.any():
        return rows
    repeats = rows[repeated]
    for fact, name in _FACTS.items():
        given = repeats.dropna(subset=fact)
        if given[fact].dtype == float:
            given = given.assign(**{fact: given[fact].map("{:.12g}".format)})
        if clash := _first_clash(given, IDENTITY, fact):
            first, second = clash
            pins = " to ".join(second[["node", "other"]].dropna())
            problem = f"the {second['kind']} of {pins} is given twice, with another {name}"
            column = second["column"] if name == "value" else None
            raise _given_twice(problem, first, second, column)
    merged = repeats.groupby(IDENTITY, dropna=False, as_index=False).first()
    return pd.concat([rows[~repeated], merged], ignore_index=True)


def node_labels(rows: pd.DataFrame) -> pd.DataFrame:
    """A row's label is that of both its ends, and one faulty wire makes its pin faulty."""
    labelled = rows[rows["label"].notna() & (rows["kind"] != ISOLATION)]
    if labelled.empty:
        return labelled
    ends = pd.concat([labelled, labelled.assign(node=labelled["other"]).dropna(subset="node")])
    faults = ends[ends["label"] != SUCCESS].sort_index()
    if clash := _first_clash(faults, ["node"], "label"):
        first, second = clash
        problem = f"{second['node']} is labelled {second['label']} here and {first['label']}"
        raise _given_twice(problem, first, second, "label")
    return pd.concat([faults, ends]).drop_duplicates("node").sort_values("node")


def _first_clash(
    rows: pd.DataFrame, identity: list[str], fact: str
) -> tuple[pd.Series, pd.Series] | None:
    distinct = rows.drop_duplicates([*identity, fact])
    later = distinct[distinct.duplicated(identity)]
    if later.empty:
        return None
    second = later.iloc[0]
    same = (distinct[identity].map(str) == second[identity].map(str)).all(axis="columns")
    return distinct[same].iloc[0], second


def _given_twice(
    problem: str, first: pd.Series, second: pd.Series, column: str | None
) -> InputError:
    of_file = "" if first["file"] == second["file"] else f" of {first['file']}"
    problem = f"{problem} in row {first['row']}{of_file}"
    if column and not of_file:
        problem += "; if a retest starts here, repeat the header above it"
    return InputError(problem, file=second["file"], row=int(second["row"]), column=column)
