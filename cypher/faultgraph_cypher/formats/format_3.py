"""From format 2: times become instants, and each run gets a receipt."""

import datetime
import json
import re
import secrets
from functools import partial
from typing import Any

from faultgraph_cypher.formats import Write
from faultgraph_cypher.keys import key
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.time_zone import kept_zone
from faultgraph_cypher.transaction import Transaction, native
from faultgraph_schema.times import LONG_AGO, instant, stated, time_text

_CYPHER = statements_beside(__file__)

Stored = dict[str, Any]


def upgrade(write: Write) -> None:
    """An airframe to a transaction, since a fleet wouldn't fit in one."""
    for aircraft, airframe in write(lambda tx: tx.value(_CYPHER["airframes"])):
        write(partial(_upgrade_airframe, aircraft, airframe))


def _upgrade_airframe(aircraft: str, airframe: str, tx: Transaction) -> None:
    tx.lock(key("aircraft", aircraft))
    if not (runs := tx.run(_CYPHER["runs"], airframe=airframe)):
        return
    tx.run(_CYPHER["withdraw_corrected_repairs"], airframe=airframe)
    zone, came_as = kept_zone(tx), dict[str, str | None]()
    for row in runs:
        run = _native(row["run"])
        tx.run(_CYPHER["findings_of_format_1"], run=run["key"])
        failed = tx.value(_CYPHER["failed"], run=run["key"])
        linked = row["first"] is not None
        changed = [_timing(run, zone, linked) | {"readings": secrets.token_hex(8)}]
        # Limits have become stricter since, so its passes are to be judged again.
        changed[0]["judge_again"] = True
        changed += [_replaced(_native(former), zone, linked) for former in row["replaced"]]
        changed += [_confirmation(_native(said), failed, zone) for said in row["confirmations"]]
        tx.run(_CYPHER["set"], rows=changed)

        changes, name = _changes_of(run["name"], [_native(one) for one in row["changes"]])
        tx.run(_CYPHER["link_changes"], run=run["key"], changes=[one["key"] for one in changes])
        receipt = _receipt(run, name, changes, came_as.get(row["first"], run.get("serial")))
        filed_under = key("airframe", aircraft, receipt["serial"])
        tx.run(_CYPHER["receipt"], run=run["key"], receipt=receipt | {"name": filed_under})
        came_as[run["key"]] = receipt["serial"]


def _native(stored: Stored) -> Stored:
    return {name: native(value) for name, value in stored.items()}


def _zone_of(recorded: datetime.datetime, zone: datetime.tzinfo) -> datetime.tzinfo:
    """Times were those on the wall of the machine that stored them."""
    offset = recorded.utcoffset() or datetime.timedelta()
    return zone if recorded.astimezone(zone).utcoffset() == offset else datetime.timezone(offset)


def _timing(run: Stored, zone: datetime.tzinfo, linked: bool) -> Stored:
    row = {"key": run["key"]}
    if dated := run.get("dated", "date" in run):
        span = stated(run["date"], run.get("time"), _zone_of(run["received"], zone))
        row |= {"dated": True, "tested_from": span.earliest, "tested_until": span.latest}
    # A link to the run that it retests places a log with no date, and so does `watch`.
    watched = not dated and run.get("stored", run["received"]) != run["received"]
    return row if linked or watched else row | {"first_received": LONG_AGO}


def _replaced(former: Stored, zone: datetime.tzinfo, linked: bool) -> Stored:
    failed = [
        {
            "node": node,
            "other": other or None,
            "kind": kind,
            "qualifier": "verdict",
            "result": "fail",
        }
        for fault in json.loads(former["faults"])
        for node, other, kind in fault["readings"]
    ]
    return _timing(former, zone, linked) | {"failed": json.dumps(failed)}


def _confirmation(said: Stored, failed: list[list[str]], zone: datetime.tzinfo) -> Stored:
    row = {"key": said["key"], "corrects": said.get("mends"), "mends": None}
    if "readings" not in said:
        nodes = {"", *said["nodes"]}
        within = [[a, b, kind] for a, b, kind in failed if a in nodes and b in nodes]
        is_short = said["cause"] == "Short"
        of_its_kind = [[a, b, kind] for a, b, kind in within if (kind == "isolation") == is_short]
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


def _receipt(run: Stored, name: str, changes: list[Stored], serial: str | None) -> Stored:
    whats = [change["what"] for change in changes]
    for what in whats:
        if moved := re.fullmatch("was moved here from (?:serial (.*)|no serial)", what):
            serial = moved[1]
    as_logged = run["dated"] and not any(what.startswith("was tested at") for what in whats)
    when = time_text(run["date"], run.get("time")) if as_logged else None
    # `watch` numbered the runs of a log that was written over.
    in_log = re.sub(r" \(\d+\)$", "", name) if run["stored"] != run["received"] else name
    return {
        "serial": serial,
        "run": in_log,
        "when": when,
        "header": run["header"],
        "written": run["received"],
        "ends_in_mid_line": False,
        "digest": run["digest"],
    }
