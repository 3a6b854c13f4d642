"""From format 1: each run joins its airframe's record."""

import datetime
import json
import re
import secrets
from functools import partial
from typing import Any

from faultgraph_cypher.formats import Write
from faultgraph_cypher.keys import key
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction, native

_CYPHER = statements_beside(__file__)

_DATE_KEY = re.compile(
    r"(?:test|run|start)?(?:date|datetime|timestamp)|tested(?:on)?|started|datum"
)
_VERDICT_KEY = re.compile(r"(?:overall|test|final|dut|uut)?(?:result|status|verdict)")
_TIME_KEY = re.compile(r"(?:start)?time|uhrzeit")
_TIME = re.compile(
    r"(?:^|[T ,])([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))? ?([ap]m)?$", re.IGNORECASE
)


def upgrade(write: Write) -> None:
    for aircraft in write(lambda tx: tx.value(_CYPHER["aircraft"])):
        write(partial(_enter_runs, aircraft))


def _enter_runs(aircraft: str, tx: Transaction) -> None:
    tx.lock(key("aircraft", aircraft))
    for row in tx.run(_CYPHER["runs"], aircraft=key("aircraft", aircraft)):
        test, stored = "T" + secrets.token_hex(4), _local(row["stored"])
        header = {re.sub(r"[\W_]", "", k.lower()): v for k, v in json.loads(row["header"]).items()}
        dates = [value for name, value in header.items() if _DATE_KEY.fullmatch(name)]
        times = [value for name, value in header.items() if _TIME_KEY.fullmatch(name)]
        # A run with no date was given the day on which it was stored.
        dated = bool(dates) or native(row["date"]) != stored.date()
        run = {
            "key": row["key"],
            "id": test,
            "dated": dated,
            "time": _time_of_day([*dates, *times]) if dates else None,
            "first_received": stored,
            "received": stored,
            "failures_only": False,
            "says_failed": any(
                _VERDICT_KEY.fullmatch(name) and value.lower().startswith("fail")
                for name, value in header.items()
            ),
        }
        said = [_confirmation(one, test, row["confirmations"]) for one in row["confirmations"]]
        tx.run(_CYPHER["set"], rows=[run, *said])
        # A run with no serial, with its retests, is an airframe of its own.
        whose = [row["serial"]] if row["serial"] else [None, test]
        tx.run(_CYPHER["join_airframe"], run=row["key"], airframe=key("airframe", aircraft, *whose))


def _confirmation(said: dict[str, Any], test: str, all: list[dict[str, Any]]) -> dict[str, Any]:
    repaired = said.get("repair_recorded")
    row = {
        "key": said["key"],
        "id": "C" + secrets.token_hex(4),
        "test": test,
        "superseded": said["superseded"],
        "recorded": _local(said["recorded"]),
        "repair_recorded": repaired and _local(repaired),
    }
    # A repair was carried over to a corrected cause. The earlier confirmation still tells of it.
    if repaired and any(
        one.get("repair_recorded") == repaired
        and one["subject"] == said["subject"]
        and one["recorded"] < said["recorded"]
        and one["cause"] != said["cause"]
        for one in all
    ):
        row["repair"] = None
    return row


def _local(moment: Any) -> datetime.datetime:
    local = native(moment).astimezone()
    return local.astimezone(datetime.timezone(local.utcoffset()))


def _time_of_day(texts: list[str]) -> datetime.time | None:
    found = next(filter(None, (_TIME.search(text.strip()) for text in texts)), None)
    if found is None:
        return None
    hour, half = int(found[1]), (found[4] or "").lower()
    hour = hour % 12 + 12 * (half == "pm") if half else hour
    return datetime.time(hour, int(found[2]), int(found[3] or 0))
