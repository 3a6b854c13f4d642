"""`wiring verdict`."""

from typing import TYPE_CHECKING

import typer

from faultgraph.cli.console import say, show, workspace
from faultgraph.cli.outcomes import Format, VerdictFormat, exit_unless_good, say_json
from faultgraph.cli.wiring import options as o
from faultgraph.cli.wiring.outputs import write_owed
from faultgraph_schema.errors import FaultgraphError, Remedy

if TYPE_CHECKING:
    from faultgraph.wiring.api import Wiring
    from faultgraph_cypher.wiring.runs import Airframe, Run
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
    (say_json if format == Format.JSON else _say_in_full)(owes)
    exit_unless_good(owes.verdict == AirframeState.CLEAR)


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
    words = [f"{owes.aircraft}, {owes.name}: {owes.verdict}.", owes.summary]
    if owes.rests_on:
        words.append(f"It rests on {owes.rests_on}.")
    if len(owes.concessions):
        words.append(f"Conceded under {', '.join(owes.concessions['reference'].unique())}.")
    if owes.released:
        words.append(f"Released by {owes.released['by']}, {owes.released['recorded']}.")
    say(" ".join(words))


def _say_in_full(owes: "Verdict") -> None:
    say_headline(owes)
    for title, real in (("Open set-up faults", False), ("Open real faults", True)):
        listed = owes.faults[owes.faults["real"] == real]
        if len(listed):
            say(f"\n{title}:")
            cause = listed["cause"].mask(listed["recurring"], listed["cause"] + ", recurring")
            columns = ["number", "fault", "cause", "where", "run", "state", "why"]
            show(
                listed.assign(cause=cause, number="F" + listed["number"].astype(str))[columns].head(
                    _FAULTS_SHOWN
                )
            )
        if len(listed) > _FAULTS_SHOWN:
            say(f"and {len(listed) - _FAULTS_SHOWN:,} more; --format json lists them all.")
    if owes.faults["why"].str.contains("give the time", regex=False).any():
        say(
            "\nA run's time is given with `wiring retime`, a repair's with `confirm --repaired-on`."
        )
    say("\nPins:")
    show(owes.coverage.rename(columns={"kind": "test", "examples": "such as"}))
    if owes.verdict == "incomplete" and len(owes.owed):
        by_eye = set(owes.owed["requirement"]) == {"inspection"}
        how = "`wiring inspect` records a check" if by_eye else "`wiring plan` has the rows"
        say(f"\nNothing shows yet ({owes.requirements_owed:,} in all; {how}):")
        for _, owed in owes.owed.groupby("requirement", sort=False):
            show(owed[["requirement", "what"]].head(_FAULTS_SHOWN))
    for title, listed in (
        ("Logs that couldn't be read", owes.unread),
        ("Concessions", owes.concessions),
        ("Deferred work", owes.deferrals),
        ("Overrides", owes.overrides),
        ("Marginal wires, as advice", owes.marginal.drop(columns="serial")),
    ):
        if len(listed):
            say(f"\n{title}:")
            show(listed)
    if owes.caveats:
        say("\n".join(["", *owes.caveats]))
