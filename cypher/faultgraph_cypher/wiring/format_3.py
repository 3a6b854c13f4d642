"""From format 2: times become instants, each run gets a receipt, and verdicts are proved anew."""

import datetime
import json
import re
import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.time_zone import kept_zone
from faultgraph_cypher.transaction import Transaction, native
from faultgraph_cypher.wiring import readings, receipts, records
from faultgraph_cypher.wiring.aircraft import find_revision, lock_aircraft, read_topology
from faultgraph_cypher.wiring.storing import dating
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_rules.wiring.proof.rows import as_rows
from faultgraph_rules.wiring.record.events import by_reading, ends
from faultgraph_rules.wiring.record.filing import Receipt
from faultgraph_rules.wiring.record.times import LONG_AGO, instant, stated, time_text
from faultgraph_schema.wiring.classes import SHORT
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import FAIL, ISOLATION, PASS, UNDECIDED, UNLISTED, VERDICT

_CYPHER = statements_beside(__file__)

Stored = dict[str, Any]


def upgrade(write: Callable[[Callable[[Transaction], Any]], Any]) -> None:
    """An airframe to a transaction, since a fleet wouldn't fit in one."""
    for aircraft, airframe in write(lambda tx: tx.value(_CYPHER["airframes"])):
        write(partial(_upgrade_airframe, aircraft, airframe))


def _upgrade_airframe(aircraft: str, airframe: str, tx: Transaction) -> None:
    lock_aircraft(tx, aircraft)
    tx.run(_CYPHER["withdraw_corrected_repairs"], airframe=airframe)
    zone, came_as = kept_zone(tx), dict[str, str | None]()
    for row in tx.run(_CYPHER["runs"], airframe=airframe):
        run = _native(row["run"])
        tx.run(_CYPHER["findings_of_format_1"], run=run["key"])
        failed = _judge_anew(tx, run)
        linked = row["first"] is not None
        changed = [_timing(run, zone, linked) | {"readings": secrets.token_hex(8)}]
        changed += [_replaced(_native(former), zone, linked) for former in row["replaced"]]
        changed += [_confirmation(_native(said), failed, zone) for said in row["confirmations"]]
        tx.run(_CYPHER["set"], rows=changed)

        changes, name = _changes_of(run["name"], [_native(one) for one in row["changes"]])
        tx.run(_CYPHER["link_changes"], run=run["key"], changes=[one["key"] for one in changes])
        receipt = _receipt(run, name, changes, came_as.get(row["first"], run.get("serial")))
        receipts.store_receipt(tx, aircraft, run["key"], receipt)
        came_as[run["key"]] = receipt.serial
    records.update_airframe(tx, airframe)


def _native(stored: Stored) -> Stored:
    return {name: native(value) for name, value in stored.items()}


def _zone_of(recorded: datetime.datetime, zone: datetime.tzinfo) -> datetime.tzinfo:
    """Times were those on the wall of the machine that stored them."""
    offset = recorded.utcoffset() or datetime.timedelta()
    return zone if recorded.astimezone(zone).utcoffset() == offset else datetime.timezone(offset)


def _timing(run: Stored, zone: datetime.tzinfo, linked: bool) -> Stored:
    row = {"key": run["key"]}
    if dated := run.get("dated", "date" in run):
        row |= dating(run["date"], run.get("time"), _zone_of(run["received"], zone))
    # A link to the run that it retests places a log with no date, and so does `watch`.
    watched = not dated and run.get("stored", run["received"]) != run["received"]
    return row if linked or watched else row | {"first_received": LONG_AGO}


def _judge_anew(tx: Transaction, run: Stored) -> list[Reading]:
    """A reading may lose its pass to a stricter limit, and none gains one. Returns what failed."""
    revision = find_revision(tx, run["aircraft"], run["revision"])
    topology, before = read_topology(tx, revision), readings.read_judged(tx, run["key"], None)
    passes = before[before["result"] == PASS]
    again = judge(passes.drop(columns="result"), topology)
    hooked = topology.nodes.loc[topology.nodes["equipment"].notna(), "node"]
    reached = again["node"].isin(hooked) & again["other"].fillna(again["node"]).isin(hooked)
    again.loc[(again["qualifier"] == UNLISTED) & ~reached & (len(hooked) > 0), "result"] = UNDECIDED
    if len(lost := again[again["result"] != PASS]):
        now = pd.concat([before.drop(index=lost.index), lost])
        readings.write_readings(tx, run["key"], revision.key, secrets.token_hex(8), now)
        nodes = [*lost["node"], *lost["other"].dropna()]
        tx.run(_CYPHER["no_longer_passed"], run=run["key"], nodes=nodes)
    return list(by_reading(as_rows(before[before["result"] == FAIL])))


def _replaced(former: Stored, zone: datetime.tzinfo, linked: bool) -> Stored:
    failed = [
        {"node": node, "other": other or None, "kind": kind, "qualifier": VERDICT, "result": FAIL}
        for fault in json.loads(former["faults"])
        for node, other, kind in fault["readings"]
    ]
    return _timing(former, zone, linked) | {"failed": json.dumps(failed)}


def _confirmation(said: Stored, failed: list[Reading], zone: datetime.tzinfo) -> Stored:
    row = {"key": said["key"], "corrects": said.get("mends"), "mends": None}
    if "readings" not in said:
        within = [reading for reading in failed if {*said["nodes"]}.issuperset(ends(reading))]
        of_its_kind = [r for r in within if (r[2] == ISOLATION) == (said["cause"] == SHORT)]
        row["readings"] = json.dumps(of_its_kind or within)
    if said.get("repair"):
        recorded = said.get("repair_recorded") or said["recorded"]
        span = instant(recorded)
        if day := said.get("repaired_on"):
            given = stated(day, said.get("repaired_at"), _zone_of(recorded, zone))
            span = given.until(recorded) if given.earliest <= recorded else span
        row |= {"repaired_from": span.earliest, "repaired_until": span.latest}
    return row


def _changes_of(name: str, changes: list[Stored]) -> tuple[list[Stored], str]:
    """A run's own, newest first, and its first name. They named it as it was then."""
    own = []
    for change in sorted(changes, key=lambda one: one["recorded"], reverse=True):
        if change["what"] == f"was renamed {name}":
            name = change["run"]
        elif change["run"] != name:
            continue
        elif change["what"].startswith(("was moved to", "was removed", "was renamed")):
            break  # another run had the name before
        own.append(change)
    return own, name


def _receipt(run: Stored, name: str, changes: list[Stored], serial: str | None) -> Receipt:
    whats = [change["what"] for change in changes]
    for what in whats:
        if moved := re.fullmatch("was moved here from (?:serial (.*)|no serial)", what):
            serial = moved[1]
    as_logged = run["dated"] and not any(what.startswith("was tested at") for what in whats)
    when = time_text(run["date"], run.get("time")) if as_logged else None
    # `watch` numbered the runs of a log that was written over.
    in_log = re.sub(r" \(\d+\)$", "", name) if run["stored"] != run["received"] else name
    return Receipt(serial, in_log, when, run["header"], run["received"], digest=run["digest"])
