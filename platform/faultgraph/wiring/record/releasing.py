"""Signing an airframe off, and keeping what was signed."""

from html import escape

from faultgraph.wiring.record import owed
from faultgraph.wiring.record.assessing import update_airframe
from faultgraph.wiring.record.deciding import CHANGED
from faultgraph.wiring.record.history import why_lapsed
from faultgraph.wiring.record.verdicts import verdict_of
from faultgraph.wiring.reports.record import report_of
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import events, runs
from faultgraph_cypher.wiring.aircraft import find_revision, lock_aircraft
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_rules.wiring.record import decisions
from faultgraph_rules.wiring.record.events import Disposition
from faultgraph_rules.wiring.record.releases import lapses
from faultgraph_rules.wiring.record.state import assess
from faultgraph_schema.errors import ConflictError, NotFoundError
from faultgraph_schema.signatures import sign


def release(
    store: WiringStore,
    run: Run | Airframe,
    *,
    by: str | None = None,
    with_deferred: bool = False,
    reference: str | None = None,
    seen: str | None = None,
    revision: int | None = None,
) -> Disposition:
    """Sign the airframe off. `seen` is the verdict's `digest`, as it was shown.

    Where a newer revision changes its design, `revision` must name the one that it is built to.
    """
    signature = sign(by)

    def write(tx: Transaction) -> Disposition:
        lock_aircraft(tx, run.aircraft)
        latest = find_revision(tx, run.aircraft).number
        state = assess(events.read_record(tx, run.airframe, latest))
        if seen not in (None, state.digest):
            raise ConflictError(CHANGED)
        made = decisions.release(state, with_deferred, reference, signature, revision)
        events.store_entry(tx, run.airframe, made)
        update_airframe(tx, run.airframe)
        keep_release(store.inside(tx), run.airframe)
        return made

    return store.database.write(write)


def keep_release(store: WiringStore, airframe_key: str) -> None:
    """Keep the evidence and the report of the release that stands, if there is one."""

    def keep(tx: Transaction) -> None:
        airframe = runs.get_airframe(tx, airframe_key)
        verdict = verdict_of(store, airframe)
        if verdict.released and not events.kept_report(tx, str(verdict.released["event"])):
            evidence, report = owed.evidence(store, airframe), report_of(store, airframe, verdict)
            events.keep_with_release(tx, str(verdict.released["event"]), evidence, report)

    store.database.write(keep)


def release_report(store: WiringStore, run: Run | Airframe, event: str | None = None) -> str:
    """The report of that release, or of the airframe's last, as it was signed.

    One that no longer stands says so at its top.
    """

    def read(tx: Transaction) -> str:
        record = events.read_record(tx, run.airframe)
        made = [e for e in record.in_order if isinstance(e, Disposition) and e.signed]
        named = [release for release in made if event is None or release.id == event.capitalize()]
        if not named:
            raise NotFoundError(f"This airframe has no release {event or 'on record'}.")
        release = named[-1]
        report = events.kept_report(tx, release.id)
        if report is None:
            raise NotFoundError(f"{release.id} had lapsed before Faultgraph kept such reports.")
        if release.id in record.withdrawn:
            why = "it has been withdrawn"
        elif ended_by := lapses(record).get(release):
            why = f"it has lapsed, since {why_lapsed(record, ended_by)}"
        else:
            return report
        notice = f"<h1>This release no longer stands: {escape(why)}.</h1>"
        return report.replace("<body>", f"<body>\n{notice}", 1)

    return store.database.read(read)
