"""A log that can't be stored keeps its airframe incomplete, until it is stored or withdrawn."""

from collections.abc import Sequence

from faultgraph.wiring.intake.outcomes import Intake
from faultgraph.wiring.intake.receipts import LogFiles, stores_unread
from faultgraph.wiring.record.assessing import update_airframe
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import events, receipts, runs
from faultgraph_cypher.wiring.aircraft import lock_aircraft
from faultgraph_cypher.wiring.receipts import Receipt
from faultgraph_rules.wiring.record.events import UnreadLog, signed
from faultgraph_schema.limits import MAX_NAME_CHARACTERS
from faultgraph_schema.wording import readable


def note(
    store: WiringStore,
    intake: Intake,
    files: LogFiles,
    stored: Sequence[Receipt],
    refused: Sequence[tuple[Receipt, Exception]],
) -> None:
    """Put on the records what became of one log's runs."""
    aircraft, still_unread = intake.aircraft.name, {receipt.serial for receipt, _ in refused}

    def settled(tx: Transaction) -> list[tuple[str, str]]:
        return [
            (airframe, event)
            for airframe, event, receipt in receipts.unread_logs(tx, aircraft)
            if receipt.serial not in still_unread and any(stores_unread(receipt, s) for s in stored)
        ]

    def write(tx: Transaction) -> None:
        lock_aircraft(tx, aircraft)
        airframes = []
        for airframe, event in settled(tx):
            receipts.mark_stored(tx, airframe, event)
            airframes.append(airframe)
        for receipt, error in refused if intake.batch else ():
            serial = receipt.serial or ""
            if 0 < len(serial) <= MAX_NAME_CHARACTERS and not receipts.is_on_record(
                tx, aircraft, receipt
            ):
                airframes.append(runs.merge_airframe(tx, aircraft, serial).airframe)
                entry = signed("U", intake.signature, readable(str(error)))
                log = UnreadLog(**entry, file=", ".join(files.names))
                events.store_entry(tx, airframes[-1], log, **vars(receipt))
        for airframe in dict.fromkeys(airframes):
            update_airframe(tx, airframe)

    if intake.dry_run or not (intake.batch or intake.aircraft.has_unread_logs):
        return
    if (refused and intake.batch) or store.database.read(settled):
        store.database.write(write)
