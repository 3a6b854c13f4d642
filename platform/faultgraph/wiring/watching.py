"""`wiring watch`: each log that lands in a folder gets its airframe's verdict and report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faultgraph.watching.loop import Watch, Watched, out_folder
from faultgraph.wiring.diagnosis.diagnosing import diagnose_runs
from faultgraph.wiring.diagnosis.graphs import prepare
from faultgraph.wiring.fleet.upkeep import update_fleet
from faultgraph.wiring.intake.adding import add_log
from faultgraph.wiring.intake.outcomes import Added, Intake
from faultgraph.wiring.record.verdicts import verdict_of
from faultgraph.wiring.reports.record import report_of
from faultgraph.wiring.run_options import RunOptions
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring import runs, verdicts
from faultgraph_cypher.wiring.aircraft import aircraft_key
from faultgraph_ingestion.tables.files import is_listed
from faultgraph_schema.signatures import sign
from faultgraph_schema.wiring.record_tables import AirframeState, Verdict


def watch(
    store: WiringStore,
    aircraft: str,
    folder: str | Path,
    out: str | Path | None = None,
    options: RunOptions | None = None,
    *,
    once: bool = False,
    settle: float = 1.0,
) -> Iterator[Watched]:
    """Yield what became of each log, for ever or, with `once`, until those there are done.

    `out` gets `LOG.json` and `LOG.html`, or `LOG.error.txt`.
    """
    folder, options = Path(folder), options or RunOptions()
    out = out_folder(folder, out)
    sign(options.by)
    revision = store.find_revision(aircraft, options.revision)
    work = _Logs(store, aircraft, options)
    watching = Watch(work, store.database, aircraft_key(aircraft), folder, out, settle)
    if not once:
        prepare(store, revision)  # so that the first log needn't wait for its design
    store.progress(f"Watching {folder}. Verdicts go to {out}.")
    yield from watching.run(once=once, afterwards=lambda: update_fleet(store, aircraft))


@dataclass
class _Logs:
    wiring: WiringStore
    aircraft: str
    options: RunOptions

    def is_good(self, said: Mapping[str, Any]) -> bool:
        return said["verdict"] == AirframeState.CLEAR

    def is_log(self, file: Path) -> bool:
        return is_listed(file)

    def store(self, log: Path) -> list[Added]:
        signature = sign(self.options.by)
        intake = Intake(
            self.wiring.find_aircraft(self.aircraft),
            self.options,
            signature,
            batch=True,
            unattended=True,
        )
        return add_log(self.wiring, intake, [log])

    def diagnose(self, added: Sequence[Added]) -> dict[str, str | None]:
        stored = [one.run for one in added if one.run]
        diagnose_runs(self.wiring, stored, fleet=False)
        # An airframe gets no verdict while one of its runs in this log couldn't be read.
        unread = {one.serial for one in added if one.error and one.serial}
        labels = {r.airframe: r.serial or r.name for r in stored if r.serial not in unread}
        several = len(labels) + len(unread) > 1
        return {airframe: label if several else None for airframe, label in labels.items()}

    def states(self, subjects: list[str]) -> Mapping[str, tuple[bool, str]]:
        stored = self.wiring.database.read(lambda tx: verdicts.read_digests(tx, subjects))
        return {it: (said == AirframeState.CLEAR, digest) for it, (said, digest) in stored.items()}

    def outputs(self, subject: str) -> tuple[Verdict, str]:
        def read(store: WiringStore) -> tuple[Verdict, str]:
            airframe = store.database.read(lambda tx: runs.get_airframe(tx, subject))
            verdict = verdict_of(store, airframe)
            return verdict, report_of(store, airframe, verdict)

        return self.wiring.holding(subject, read)
