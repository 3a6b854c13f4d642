"""A run's stored diagnosis, as tables for people."""

import numpy as np
import pandas as pd

from faultgraph.wiring.catalogue import summaries
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import diagnoses, runs, verdicts
from faultgraph_cypher.wiring.readings import read_at_nodes
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_rules.wiring.design.limits import far_above
from faultgraph_schema.tables import checked, table
from faultgraph_schema.wiring import listings, tables
from faultgraph_schema.wiring.classes import PLAIN_NAMES

# Spelt out, because Excel garbles Ω in a CSV file.
_UNITS = ((1e9, "Gohm"), (1e6, "Mohm"), (1e3, "kohm"), (1, "ohm"))
_WORST_FIRST = {tables.FAIL: 0, tables.UNDECIDED: 1, tables.PASS: 2}


def reading_text(qualifier: str, ohms: float, result: str) -> str:
    if qualifier in (tables.VERDICT, tables.UNLISTED):
        return result if qualifier == tables.VERDICT else "not listed as failed"
    if qualifier in (tables.OPEN, tables.BLANK):
        return "open" if qualifier == tables.OPEN else "not measured"
    if np.isnan(ohms):  # a test that isn't read in ohms
        return result
    scale, unit = next((pair for pair in _UNITS if ohms >= pair[0]), _UNITS[-1])
    return f"{qualifier.strip(tables.EXACT)}{ohms / scale:.5g} {unit}"


def reading_table(store: WiringStore, run: Run, only: list[str] | None = None) -> pd.DataFrame:
    """Every reading with its limits and result. A from-to reading stands at both its ends."""
    readings = store.database.read(lambda tx: read_at_nodes(tx, run.key, only))
    return readings.assign(far_above=far_above(readings))


def node_table(store: WiringStore, run: Run, only: list[str] | None = None) -> pd.DataFrame:
    """A row for each tested node, with its diagnosis and its worst reading of each kind."""
    nodes = store.database.read(lambda tx: diagnoses.read_nodes(tx, run.key, only))
    # Of two findings at a node, the one whose class the node has.
    members = _members(store, run).merge(nodes[["node", "diagnosis"]]).drop_duplicates("node")
    readings = reading_table(store, run, only)
    worst = readings.iloc[np.argsort(readings["result"].map(_WORST_FIRST), kind="stable")]
    shown = {}
    for kind in (tables.CONTINUITY, tables.INSULATION, tables.ISOLATION):
        of_kind = worst[worst["kind"] == kind].drop_duplicates("node")
        texts = map(reading_text, of_kind["qualifier"], of_kind["ohms"], of_kind["result"])
        shown[kind] = nodes["node"].map(dict(zip(of_kind["node"], texts, strict=True)))
    overruled = store.database.read(lambda tx: verdicts.read_overruled(tx, run.key))
    diagnosis = nodes["node"].map(overruled).astype("str").fillna(nodes["diagnosis"])
    if run.hook_up:
        hooked_to = store.design_of(run).nodes.set_index("node")["equipment"]
        shown["equipment"] = nodes["node"].map(hooked_to)
    listed = nodes.assign(
        run=run.name,
        serial=run.serial,
        diagnosis=diagnosis,
        predicted=nodes["diagnosis"],
        cause=diagnosis.map(PLAIN_NAMES),
        finding=nodes["node"].map(members.set_index("node")["rank"]),
        model=next(iter(summaries(store, [run])["model"]), None),
        **shown,
    )
    return checked(listings.NODES, listed).round(4)


def finding_table(store: WiringStore, run: Run) -> pd.DataFrame:
    """What the model alone says, quick set-up fixes first. `work_list` adds what people found."""
    findings = store.database.read(lambda tx: diagnoses.read_findings(tx, run.key))
    return table(listings.FINDINGS, findings).round(4)


def work_list(store: WiringStore, run: Run) -> pd.DataFrame:
    """The run's findings, each with its fault's present state. A person's cause comes first.

    A rank stands twice where someone has set some of its nodes apart.
    """

    def read(tx: Transaction) -> tuple[pd.DataFrame, ...]:
        return (
            diagnoses.read_findings(tx, run.key),
            verdicts.read_failures(tx, run.key),
            verdicts.read_faults(tx, run.airframe),
        )

    findings, seen, faults = store.database.read(read)
    of_fault = ["fault", "state", "why", "repair", "note", "token", "number"]
    of_fleet = ["recurring", "pattern", "set_up_suspected", "seen_before"]
    listed = _with_model(seen.merge(faults[of_fault + of_fleet], on="fault"), findings)
    listed = listed.assign(run=run.name, serial=run.serial)
    ordered = listed.sort_values(["rank", "nodes", "fault"], ascending=[True, False, True])
    return checked(listings.WORK_LIST, ordered.drop(columns="set_up_suspected")).round(4)


def open_findings(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    """The work list of its whole airframe: each fault that is open now, as it was last seen."""

    def read(tx: Transaction) -> list[pd.DataFrame]:
        faults = verdicts.read_faults(tx, run.airframe, cleared=False)
        parts = [table(listings.WORK_LIST)]
        for name, seen in faults.groupby("run"):
            key = runs.run_key(run.aircraft, run.serial, name)
            listed = _with_model(seen, diagnoses.read_findings(tx, key))
            parts.append(table(listings.WORK_LIST, listed.assign(serial=run.serial)))
        return parts

    listed = pd.concat(store.database.read(read))
    return listed.sort_values(["real", "run", "rank"], ignore_index=True).round(4)


def _with_model(seen: pd.DataFrame, findings: pd.DataFrame) -> pd.DataFrame:
    """Add what the model said to rows of the record, whose own words stand."""
    of_model = table(listings.FINDINGS, findings).assign(predicted=lambda rows: rows["diagnosis"])
    of_model = of_model.drop(columns=seen.columns.drop("rank"), errors="ignore")
    listed = seen.merge(of_model, on="rank", how="left")
    moves = {
        found.rank: "; ".join(map("{} is at {}".format, found.belongs_at, found.found_at))
        for found in findings.itertuples()
        if found.belongs_at
    }
    return listed.assign(
        review=(listed["review"].ne(False) | listed["set_up_suspected"])
        & listed["confirmed"].isna(),
        moves=listed["rank"].map(moves),
    )


def moves(store: WiringStore, run: Run) -> pd.DataFrame:
    """For misplaced wires and swapped leads: the node where each belongs, and where it is."""
    return store.database.read(lambda tx: diagnoses.read_moves(tx, run.key))


def finding_readings(store: WiringStore, run: Run, rank: int | None = None) -> pd.DataFrame:
    """The readings that a finding, or each, explains, and those that contradict it."""
    rows = store.database.read(lambda tx: diagnoses.read_finding_readings(tx, run.key, rank))
    texts = map(reading_text, rows["qualifier"], rows["ohms"], rows["result"])
    return rows.assign(reading=pd.Series(list(texts), dtype="str"))


def finding_nodes(store: WiringStore, run: Run, rank: int) -> list[str]:
    members = _members(store, run)
    return sorted(members.loc[members["rank"] == rank, "node"])


def _members(store: WiringStore, run: Run) -> pd.DataFrame:
    """Which finding explains which node. A node may be in two, as a swap and a leak."""
    return store.database.read(lambda tx: diagnoses.read_members(tx, run.key))
