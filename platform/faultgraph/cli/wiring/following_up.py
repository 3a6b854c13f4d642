"""`wiring confirm`, `status` and `history`."""

import datetime
from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli.console import say, show, workspace
from faultgraph.cli.outcomes import By, Format, VerdictFormat, say_json
from faultgraph.cli.wiring import options as o
from faultgraph.cli.wiring.verdicts import named_airframe, say_headline
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wiring.classes import PLAIN_NAMES

_NODES_SHOWN = 20


def confirm(
    context: typer.Context,
    aircraft: o.Aircraft,
    run: Annotated[str, typer.Argument(metavar="RUN|FAULT", help="A run, or a fault's id.")],
    finding: Annotated[
        str | None, typer.Argument(help="After a run: a rank in its work list, or a fault's id.")
    ] = None,
    cause: Annotated[
        str | None,
        typer.Option(
            help="Fault1 to Fault4, a plain name, or 'no fault found'. Default: the finding's."
        ),
    ] = None,
    repair: Annotated[
        str | None, typer.Option(help="A new repair: what was done. '' takes the last one back.")
    ] = None,
    correct_repair: Annotated[
        str | None, typer.Option(help="Other words for the last repair, which keeps its date.")
    ] = None,
    repaired_on: Annotated[
        str | None,
        typer.Option(metavar="'YYYY-MM-DD [HH:MM]'", help="When it was done. Default: now."),
    ] = None,
    reason: Annotated[str | None, typer.Option(help="Why a real fault isn't one.")] = None,
    note: str | None = None,
    node: Annotated[list[str] | None, typer.Option(help="Only this node of the finding.")] = None,
    seen: o.Seen = None,
    serial: o.Serial = None,
    by: By = None,
) -> None:
    """Record what the check of a finding really found, and the repair."""
    when = _day_or_moment(repaired_on) if repaired_on else None
    wiring = workspace(context).wiring
    find = wiring.run if finding else wiring.find_fault
    stored = find(aircraft, run, serial)
    said = wiring.confirm(
        stored,
        finding or run,
        cause,
        repair=repair,
        repaired_on=when,
        note=note,
        nodes=node or (),
        reason=reason,
        by=by,
        seen=seen,
        correct_repair=correct_repair,
    )
    repaired = f" {'Corrected repair' if said.corrects else 'Repair'}: {said.repair}"
    say(f"Confirmed at {said.where}: {PLAIN_NAMES[said.cause]}.{repaired if said.repair else ''}")
    if said.retracts:
        say("The repair that was recorded before no longer stands.")
    say(f"Recorded as event {said.id}, by {said.by}.")
    say_headline(wiring.verdict_of(stored))


def _day_or_moment(text: str) -> datetime.date:
    from faultgraph_ingestion.times import parse_moment

    day, time = parse_moment(text)
    if day is None:
        raise FaultgraphError(
            f"--repaired-on takes 2026-03-04 or '2026-03-04 09:10', not '{text}'."
        )
    return day if time is None else datetime.datetime.combine(day, time)


def history(
    context: typer.Context,
    aircraft: o.Aircraft,
    serial: o.Serial = None,
    run: o.OfRun = None,
    format: VerdictFormat = Format.TEXT,
) -> None:
    """List an airframe's events in the order in which they happened."""
    wiring = workspace(context).wiring
    events = wiring.history(named_airframe(wiring, aircraft, serial, run))
    if format == Format.JSON:
        say_json(events)
        return
    marked = events.assign(
        type=events["type"].mask(events["withdrawn"], "withdrawn " + events["type"])
    )
    show(marked[["event", "happened", "type", "run", "by", "what", "reason"]])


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
