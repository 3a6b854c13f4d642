"""What has been taken in, as it came. A receipt outlasts whatever is done to its run."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction, native
from faultgraph_cypher.wiring.aircraft import aircraft_key
from faultgraph_cypher.wiring.runs import airframe_key

_CYPHER = statements_beside(__file__)


@dataclass(frozen=True)
class Receipt:
    """One run of a log, as it came in."""

    serial: str | None
    run: str
    # As `time_text` gives it.
    when: str | None
    header: str
    # When its file was last written.
    written: datetime.datetime
    # Of its file. A receipt that a migration made has neither.
    size: int | None = None
    sha256: str | None = None
    ends_in_mid_line: bool = False
    # Of the run's lines in the file, and of its readings.
    fingerprint: str | None = None
    digest: str = ""

    @property
    def timed(self) -> bool:
        return bool(self.when and ":" in self.when)

    @property
    def place(self) -> str:
        """Which of its serial's runs in the file it is."""
        return self.run.rpartition("#")[2] if "#" in self.run else ""


@dataclass(frozen=True)
class Filed:
    """A receipt, and what has become of it."""

    receipt: Receipt
    # The run's key. None if it was removed.
    run: str | None
    # Other readings have taken the place of these.
    outdated: bool
    # The airframe has had a test or a check since.
    worked_on_since: bool


def store_receipt(tx: Transaction, aircraft: str, run_key: str, receipt: Receipt) -> None:
    tx.run(
        _CYPHER["store"],
        aircraft=aircraft_key(aircraft),
        run=run_key,
        receipt=vars(receipt),
        filed_under=airframe_key(aircraft, receipt.serial),
    )


def earlier_receipts(tx: Transaction, aircraft: str, new: Receipt) -> list[Filed]:
    """Its serial's, newest first. With no serial, those of its name or its readings."""
    filed_under = airframe_key(aircraft, new.serial)
    rows = tx.run(_CYPHER["of_serial"], filed_under=filed_under, run=new.run, digest=new.digest)
    return [Filed(_receipt(row.pop("receipt")), **row) for row in rows]


def under_another_serial(tx: Transaction, aircraft: str, new: Receipt) -> tuple[str, str] | None:
    """The name and the serial of a run that this very log gave."""
    same = {"digest": new.digest, "header": new.header, "when": new.when, "serial": new.serial}
    found = tx.value(_CYPHER["twins"], aircraft=aircraft_key(aircraft), **same)
    return (found[0], found[1]) if found else None


def known_runs(tx: Transaction, aircraft: str, new: Sequence[Receipt]) -> dict[int, str]:
    """By place in the list, the keys of the stored runs whose lines in the log are unchanged."""
    rows = [
        {
            "place": place,
            "filed_under": airframe_key(aircraft, receipt.serial),
            "run": receipt.run,
            "fingerprint": receipt.fingerprint,
        }
        for place, receipt in enumerate(new)
    ]
    return dict(tx.value(_CYPHER["known"], rows=rows))


def is_on_record(tx: Transaction, aircraft: str, new: Receipt) -> bool:
    """Whether these very bytes have been stored, or noted as unread."""
    filed_under = airframe_key(aircraft, new.serial)
    return tx.value(_CYPHER["came_whole"], filed_under=filed_under, sha256=new.sha256, run=new.run)


def unread_logs(tx: Transaction, aircraft: str) -> list[tuple[str, str, Receipt]]:
    """The airframe's key and the event's id of each that isn't stored yet, with its receipt."""
    rows = tx.run(_CYPHER["unread"], aircraft=aircraft)
    return [(row["airframe"], row["id"], _receipt(row["receipt"])) for row in rows]


def mark_stored(tx: Transaction, airframe: str, event: str) -> None:
    tx.run(_CYPHER["mark_stored"], airframe=airframe, id=event)


def delete_receipts(tx: Transaction, aircraft: str) -> None:
    tx.run(_CYPHER["delete"], aircraft=aircraft_key(aircraft))


def _receipt(stored: dict[str, Any]) -> Receipt:
    return Receipt(**{field.name: native(stored.get(field.name)) for field in fields(Receipt)})
