"""A log that can't be stored keeps its airframe incomplete, until it is stored or withdrawn."""

from collections.abc import Sequence
from dataclasses import replace

from faultgraph.wiring.intake.outcomes import Intake
from faultgraph.wiring.intake.receipts import LogFiles, stores_unread
from faultgraph.wiring.record.assessing import update_airframe
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import events, receipts, runs
from faultgraph_cypher.wiring.aircraft import lock_aircraft
from faultgraph_cypher.wiring.receipts import Receipt
from faultgraph_rules.wiring.record.events import UnreadLog, signed
from faultgraph_schema.errors import ConflictError, Remedy
from faultgraph_schema.limits import MAX_NAME_CHARACTERS
from faultgraph_schema.wording import readable, some


class LookAlikeError(ConflictError):
    """A log's serial is new, and may be a stored one that was typed in another way."""

    def __init__(self, run: str, serial: str, alike: Sequence[str]) -> None:
        self.alike = alike
        super().__init__(
            f"{run} is of serial {serial}, which is new, and serial {some(alike)} is stored",
            Remedy(f"If they are one airframe, give {alike[0]}; if not, give {serial}", "serial"),
        )


class StoredElsewhereError(ConflictError):
    """One test can't be of two airframes."""

    def __init__(self, receipt: Receipt, run: str, serial: str) -> None:
        super().__init__(
            f"{receipt.run} is the same log as {run} of serial {serial}, and one test can't be of "
            f"two airframes. If it is of {receipt.serial}, move that run there with `wiring move`."
        )


def note(
    store: WiringStore,
    intake: Intake,
    files: LogFiles,
    stored: Sequence[Receipt],
    refused: Sequence[tuple[Receipt, Exception]],
) -> None:
    """Put on the records what became of one log's runs."""
    aircraft = intake.aircraft.name
    unread = [
        (replace(receipt, serial=serial), error)
        for receipt, error in refused
        for serial in _whose(receipt, error)
    ]
    still_unread = {receipt.serial for receipt, _ in unread}

    def settled(tx: Transaction) -> list[tuple[str, str]]:
        return [
            (airframe, event)
            for airframe, event, receipt in receipts.unread_logs(tx, aircraft)
            if receipt.serial not in still_unread and any(stores_unread(receipt, s) for s in stored)
        ]

    def write(tx: Transaction) -> list[str]:
        lock_aircraft(tx, aircraft)
        airframes = []
        for airframe, event in settled(tx):
            receipts.mark_stored(tx, airframe, event)
            airframes.append(airframe)
        for receipt, error in unread:
            if not receipts.is_on_record(tx, aircraft, receipt):
                airframes.append(runs.merge_airframe(tx, aircraft, receipt.serial or "").airframe)
                entry = signed("U", intake.signature, readable(str(error)))
                log = UnreadLog(**entry, file=", ".join(files.names))
                events.store_entry(tx, airframes[-1], log, **vars(receipt))
        return [lapse for key in dict.fromkeys(airframes) for lapse in update_airframe(tx, key)]

    may_settle = intake.batch or intake.aircraft.has_unread_logs
    if not intake.dry_run and (unread or (may_settle and store.database.read(settled))):
        for lapse in store.database.write(write):
            store.progress(lapse)


def _whose(receipt: Receipt, error: Exception) -> Sequence[str]:
    """The serials whose verdicts wait for a log that was refused."""
    if isinstance(error, LookAlikeError):
        return error.alike
    serial = receipt.serial or ""
    is_stored = isinstance(error, StoredElsewhereError)
    return [serial] if 0 < len(serial) <= MAX_NAME_CHARACTERS and not is_stored else []
