"""`wiring verdict` and `require`."""

from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph.cli.console import say, show, workspace
from faultgraph.cli.outcomes import Format, VerdictFormat, exit_unless_good, say_json
from faultgraph.cli.wiring import options as o
from faultgraph.cli.wiring.outputs import write_owed
from faultgraph_schema.errors import FaultgraphError, Remedy

if TYPE_CHECKING:
    from faultgraph.wiring.api import Wiring
    from faultgraph_cypher.wiring.runs import Run
    from faultgraph_schema.wiring.record_tables import Verdict

# Of each sort, set-up and real.
_FAULTS_SHOWN = 20


def verdict(
    context: typer.Context,
    aircraft: o.Aircraft,
    serial: o.Serial = None,
    run: o.OfRun = None,
    format: VerdictFormat = Format.TEXT,
    retest: o.Retest = None,
    retest_rows: o.RetestRows = None,
    workbook: o.Workbook = None,
    report: o.Report = None,
) -> None:
    """Say what an airframe still owes, or list them all. Exits 0 only for `clear`."""
    from faultgraph.exports import refuse_overwriting
    from faultgraph_rules.wiring.record.state import CLEAR

    files = retest, retest_rows, workbook, report
    refuse_overwriting(files)
    wiring = workspace(context).wiring
    if serial is None and run is None:
        airframes = wiring.airframes(aircraft)
        if len(airframes) and any(files):
            write_owed(wiring, wiring.stored_runs(aircraft), *files)
        if format == Format.JSON:
            say_json(airframes)
        else:
            show(airframes.drop(columns=["aircraft", "retests", "model"]))
        exit_unless_good(set(airframes["verdict"]) == {CLEAR})
        return

    latest = airframe_run(wiring, aircraft, serial, run)
    owes = wiring.verdict_of(latest)
    if any(files):
        write_owed(wiring, wiring.attempts(latest), *files)
    (say_json if format == Format.JSON else _say_in_full)(owes)
    exit_unless_good(owes.verdict == CLEAR)


def airframe_run(wiring: "Wiring", aircraft: str, serial: str | None, run: str | None) -> "Run":
    if run is not None:
        return wiring.run(aircraft, run, serial)
    if serial is None:
        raise FaultgraphError(
            "Say which airframe", Remedy("Give its serial", "serial"), Remedy("Or a run", "run")
        )
    return wiring.latest_run(aircraft, serial)


def say_headline(owes: "Verdict") -> None:
    overridden = f" Overrides: {len(owes.overrides)}." if len(owes.overrides) else ""
    say(f"{owes.aircraft}, {owes.name}: {owes.verdict}. {owes.summary}{overridden}")


def _say_in_full(owes: "Verdict") -> None:
    say_headline(owes)
    for title, real in (("Open set-up faults", False), ("Open real faults", True)):
        listed = owes.faults[owes.faults["real"] == real]
        if len(listed):
            say(f"\n{title}:")
            cause = listed["cause"].mask(listed["recurring"], listed["cause"] + ", recurring")
            columns = ["fault", "cause", "where", "run", "state", "why"]
            show(listed.assign(cause=cause)[columns].head(_FAULTS_SHOWN))
        if len(listed) > _FAULTS_SHOWN:
            say(f"and {len(listed) - _FAULTS_SHOWN:,} more; --format json lists them all.")
    if owes.faults["why"].str.contains("give the time", regex=False).any():
        say(
            "\nA run's time is given with `wiring retime`, a repair's with `confirm --repaired-on`."
        )
    say("\nPins:")
    show(owes.coverage.rename(columns={"kind": "test", "examples": "such as"}))
    if len(owes.overrides):
        say("\nOverrides:")
        show(owes.overrides)
    if owes.caveats:
        say("\n".join(["", *owes.caveats]))


def require(
    context: typer.Context,
    aircraft: o.Aircraft,
    tests: Annotated[
        list[str] | None, typer.Argument(help="continuity, insulation, isolation; or none.")
    ] = None,
) -> None:
    """Set, or show, the kinds of test that every airframe needs to be clear."""
    wiring = workspace(context).wiring
    if tests:
        wiring.require(aircraft, [] if tests == ["none"] else tests)
    kinds = "".join(f"{kind}, and " for kind in wiring.required(aircraft))
    say(f"An airframe of {aircraft} needs {kinds}each kind of test that it has had.")
