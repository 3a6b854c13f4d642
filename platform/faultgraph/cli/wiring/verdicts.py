"""`wiring verdict`, `history` and `status`, and the files that say what an airframe owes."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from faultgraph.cli.console import say, say_sections, show, workspace
from faultgraph.cli.outcomes import Format, VerdictFormat, exit_unless_good, say_json
from faultgraph.cli.wiring import options as o
from faultgraph_schema.errors import FaultgraphError, Remedy
from faultgraph_schema.wiring.classes import PLAIN_NAMES

if TYPE_CHECKING:
    import pandas as pd

    from faultgraph.wiring.api import Wiring
    from faultgraph_cypher.wiring.runs import Airframe, Run
    from faultgraph_schema.wiring.record_tables import Verdict

T = TypeVar("T", bound="Run | Airframe")

_NODES_SHOWN = 20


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
    from faultgraph.wiring.reports.verdict import verdict_sections
    from faultgraph_schema.wiring.record_tables import AirframeState

    files = retest, retest_rows, workbook, report
    refuse_overwriting(files)
    wiring = workspace(context).wiring
    if serial is None and run is None:
        airframes = wiring.airframes(aircraft)
        if len(airframes) and any(files):
            unread = airframes.loc[airframes["runs"] == 0, "serial"]
            with_no_run = [wiring.airframe(aircraft, one) for one in unread]
            write_owed(wiring, [*wiring.stored_runs(aircraft), *with_no_run], *files)
        if format == Format.JSON:
            say_json(airframes)
        else:
            show(airframes.drop(columns=["aircraft", "retests", "model", "progress"]))
        exit_unless_good(set(airframes["verdict"]) == {AirframeState.CLEAR})
        return

    latest = named_airframe(wiring, aircraft, serial, run)
    owes = wiring.verdict_of(latest)
    if any(files):
        write_owed(wiring, wiring.attempts(latest) or [latest], *files)
    if format == Format.JSON:
        say_json(owes)
    else:
        say_sections(verdict_sections(owes))
    exit_unless_good(owes.verdict == AirframeState.CLEAR)


def history(
    context: typer.Context,
    aircraft: o.Aircraft,
    serial: o.Serial = None,
    run: o.OfRun = None,
    format: VerdictFormat = Format.TEXT,
) -> None:
    """List an airframe's events in the order in which they happened."""
    from faultgraph.wiring.reports.verdict import history_section

    wiring = workspace(context).wiring
    airframe = named_airframe(wiring, aircraft, serial, run)
    events = wiring.history(airframe)
    if format == Format.JSON:
        say_json(events)
    else:
        say_sections([history_section(wiring.verdict_of(airframe), events)])


def status(
    context: typer.Context,
    aircraft: o.Aircraft,
    run: o.RunName,
    serial: o.Serial = None,
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="Every node in doubt.")] = None,
) -> None:
    """Show each pin of the run's airframe that was in doubt: cleared, open or uncovered."""
    from faultgraph.exports import refuse_overwriting, write_csv
    from faultgraph_schema.wiring.record_tables import FaultState

    refuse_overwriting([out])
    wiring = workspace(context).wiring
    first, *retests = wiring.attempts(wiring.run(aircraft, run, serial))
    nodes = wiring.status(first)
    if out:
        write_csv(nodes, out)
    say(f"{aircraft}, {first}; retests: {', '.join(one.name for one in retests) or 'none'}")
    counts = nodes["state"].value_counts()
    say("Nodes in doubt: " + ", ".join(f"{counts.get(state, 0):,} {state}" for state in FaultState))
    say_headline(wiring.verdict_of(first))
    for state in FaultState:
        listed = nodes[nodes["state"] == state]
        if state != FaultState.CLEARED and len(listed):
            say(f"\n{state.capitalize()}:")
            named = listed.assign(diagnosis=listed["diagnosis"].map(PLAIN_NAMES))
            show(named[["node", "plug", "pin", "diagnosis", "reason"]].head(_NODES_SHOWN))
            if len(listed) > _NODES_SHOWN:
                say(f"and {len(listed) - _NODES_SHOWN:,} more; --out lists them all.")


def named_airframe(
    wiring: "Wiring", aircraft: str, serial: str | None, run: str | None
) -> "Run | Airframe":
    if run is not None:
        return wiring.run(aircraft, run, serial)
    if serial is None:
        raise FaultgraphError(
            "Say which airframe", Remedy("Give its serial", "serial"), Remedy("Or a run", "run")
        )
    return wiring.airframe(aircraft, serial)


def say_headline(owes: "Verdict") -> None:
    """Print the verdict in a line."""
    from faultgraph.layout import Section
    from faultgraph.wiring.reports.verdict import banner

    say_sections([Section(None, [banner(owes)])])


def one_of_each_airframe(runs: Sequence[T]) -> list[T]:
    return list({run.airframe: run for run in runs}.values())


def write_each(path: Path | None, table: Callable[[T], "pd.DataFrame"], runs: Sequence[T]) -> None:
    from faultgraph.exports import append_csv, replacing

    if path:
        with replacing(path) as stream:
            for number, run in enumerate(runs):
                append_csv(stream, table(run), header=number == 0)


def write_owed(
    wiring: "Wiring",
    runs: Sequence["Run | Airframe"],
    retest: Path | None,
    retest_rows: Path | None,
    workbook: Path | None,
    report: Path | None,
) -> None:
    """What the airframes of these runs owe now."""
    import pandas as pd

    from faultgraph.exports import replacing

    write_each(retest, wiring.retest_list, one_of_each_airframe(runs))
    if retest_rows:
        # Together, since only some airframes' programs may have columns for volts.
        programs = pd.concat(map(wiring.retest_rows, one_of_each_airframe(runs)))
        write_each(retest_rows, lambda _: programs, runs[:1])
    if workbook:
        with replacing(workbook) as stream:
            stream.write(wiring.workbook(runs))
    if report:
        with replacing(report) as stream:
            stream.write(wiring.report(runs).encode())
