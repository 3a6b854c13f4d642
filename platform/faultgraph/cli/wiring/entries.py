"""People's entries in a record: `wiring confirm`, `work`, `concede`, `release` and the like."""

import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph.cli.console import say, workspace
from faultgraph.cli.outcomes import By
from faultgraph.cli.wiring import options as o
from faultgraph.cli.wiring.verdicts import named_airframe, say_headline, write_owed
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wiring.classes import PLAIN_NAMES

if TYPE_CHECKING:
    from faultgraph_rules.wiring.record.events import Disposition

Reference = Annotated[str, typer.Option(help="The paper that allows it, such as its number.")]
OptionalReference = Annotated[str | None, typer.Option(help="The paper that goes with it.")]
At = Annotated[
    str | None, typer.Option(metavar="'YYYY-MM-DD [HH:MM]'", help="When it was. Default: now.")
]
More = Annotated[list[str] | None, typer.Argument(hidden=True)]


def confirm(
    context: typer.Context,
    aircraft: o.Aircraft,
    run: Annotated[
        str | None, typer.Argument(metavar="RUN|FAULT", help="A run, or a fault's id.")
    ] = None,
    finding: Annotated[
        str | None, typer.Argument(help="After a run: a rank in its work list, or a fault's id.")
    ] = None,
    cause: Annotated[
        str | None,
        typer.Option(
            help="Fault1 to Fault4, a plain name, 'no fault found', 'wrong drawing' or "
            "'not fitted'. Default: the finding's."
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
    on: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A plug, wire or part that the repair disturbed too."),
    ] = None,
    set_up: Annotated[
        bool, typer.Option("--set-up", help="Confirm all of the airframe's open set-up faults.")
    ] = False,
    seen: o.Seen = None,
    serial: o.Serial = None,
    by: By = None,
) -> None:
    """Record what the check of a finding really found, and the repair."""
    when = _day_or_moment(repaired_on, "--repaired-on")
    wiring = workspace(context).wiring
    if set_up:
        if finding or cause or repair is not None or correct_repair or when or node or on:
            raise FaultgraphError("--set-up confirms findings as they are. It takes only a note.")
        airframe = named_airframe(wiring, aircraft, serial, run)
        for said in wiring.confirm_set_up(airframe, note=note or reason, by=by, seen=seen):
            say(f"Confirmed at {said.where}: {PLAIN_NAMES[said.cause]}. Event {said.id}.")
        say_headline(wiring.verdict_of(airframe))
        return
    if run is None:
        raise FaultgraphError("Name a fault, or a run and a finding's rank. Or give --set-up.")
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
        on=on or (),
    )
    repaired = f" {'Corrected repair' if said.corrects else 'Repair'}: {said.repair}"
    say(f"Confirmed at {said.where}: {PLAIN_NAMES[said.cause]}.{repaired if said.repair else ''}")
    if said.retracts:
        say("The repair that was recorded before no longer stands.")
    say(f"Recorded as event {said.id}, by {said.by}.")
    say_headline(wiring.verdict_of(stored))


def _day_or_moment(text: str | None, option: str) -> datetime.date | None:
    from faultgraph_ingestion.times import parse_moment

    if not text:
        return None
    day, time = parse_moment(text)
    if day is None:
        raise FaultgraphError(f"{option} takes 2026-03-04 or '2026-03-04 09:10', not '{text}'.")
    return day if time is None else datetime.datetime.combine(day, time)


def concede(
    context: typer.Context,
    aircraft: o.Aircraft,
    fault: Annotated[str, typer.Argument(help="Its id, or with --serial its number, as F3.")],
    reference: Reference,
    reason: Annotated[str, typer.Option(help="Why it is acceptable.")],
    up_to: Annotated[
        float | None,
        typer.Option(metavar="OHMS", help="The worst value accepted. Default: the first reading."),
    ] = None,
    seen: o.Seen = None,
    serial: o.Serial = None,
    by: By = None,
) -> None:
    """Accept a fault's readings as they are. A worse reading opens it again."""
    wiring = workspace(context).wiring
    run = wiring.find_fault(aircraft, fault, serial)
    _tell(wiring.concede(run, fault, reference, reason, by=by, seen=seen, up_to=up_to))
    say_headline(wiring.verdict_of(run))


def defer(
    context: typer.Context,
    aircraft: o.Aircraft,
    wire: Annotated[list[str], typer.Option(help="The wires, as --wire W1 W2.")],
    reference: Reference,
    more: More = None,
    serial: o.Serial = None,
    run: o.OfRun = None,
    revision: Annotated[int | None, typer.Option(help="For a serial with no run yet.")] = None,
    at: At = None,
    reason: o.Reason = None,
    by: By = None,
) -> None:
    """Leave wires for later. The airframe stays incomplete until a later test passes them."""
    from faultgraph_cypher.wiring.runs import Airframe

    wiring = workspace(context).wiring
    of = Airframe.of(aircraft, serial) if serial else named_airframe(wiring, aircraft, serial, run)
    wires, when = [*wire, *(more or ())], _day_or_moment(at, "--at")
    _tell(wiring.defer(of, wires, reference, reason, by=by, revision=revision, at=when))
    say_headline(wiring.verdict_of(of))


def work(
    context: typer.Context,
    aircraft: o.Aircraft,
    on: Annotated[list[str], typer.Option(help="The plugs, wires and parts, as --on P1 W2.")],
    what: Annotated[str, typer.Option(help="What was done.")],
    more: More = None,
    serial: o.Serial = None,
    run: o.OfRun = None,
    at: At = None,
    by: By = None,
) -> None:
    """Record work that no fault called for. Every net that it disturbed is owed again."""
    wiring = workspace(context).wiring
    of = named_airframe(wiring, aircraft, serial, run)
    made = wiring.work(of, [*on, *(more or ())], what, at=_day_or_moment(at, "--at"), by=by)
    say(f"Work on {', '.join(made.on)}. Recorded as event {made.id}, by {made.by}.")
    say_headline(wiring.verdict_of(of))


def inspect(
    context: typer.Context,
    aircraft: o.Aircraft,
    items: Annotated[list[str] | None, typer.Argument(help="The wires and parts.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="All that owe an inspection.")] = False,
    serial: o.Serial = None,
    run: o.OfRun = None,
    reference: OptionalReference = None,
    note: str | None = None,
    by: By = None,
) -> None:
    """Record a person's check of what no reading can show. The verdict lists what owes one."""
    if bool(items) == everything:
        raise FaultgraphError("Name the wires and parts that were inspected, or give --all.")
    wiring = workspace(context).wiring
    of = named_airframe(wiring, aircraft, serial, run)
    _tell(wiring.inspect(of, items or None, reference=reference, note=note, by=by))
    say_headline(wiring.verdict_of(of))


def release(
    context: typer.Context,
    aircraft: o.Aircraft,
    by: Annotated[str, typer.Option(help="The inspector who signs.")],
    serial: o.Serial = None,
    run: o.OfRun = None,
    with_deferred: Annotated[
        bool, typer.Option("--with-deferred", help="Though it owes deferred work.")
    ] = False,
    revision: Annotated[
        int | None, typer.Option(help="The one that it is built to, where a newer one differs.")
    ] = None,
    reference: OptionalReference = None,
    report: o.Report = None,
) -> None:
    """Sign an airframe off. It must be clear. Any later event of its own ends the release."""
    from faultgraph.exports import refuse_overwriting

    refuse_overwriting([report])
    wiring = workspace(context).wiring
    of = named_airframe(wiring, aircraft, serial, run)
    _tell(
        wiring.release(
            of, by=by, with_deferred=with_deferred, reference=reference, revision=revision
        )
    )
    write_owed(wiring, [of], None, None, None, report)
    say_headline(wiring.verdict_of(of))


def release_report(
    context: typer.Context,
    aircraft: o.Aircraft,
    out: Annotated[Path, typer.Option(metavar="HTML", help="Where to write it.")],
    serial: o.Serial = None,
    run: o.OfRun = None,
    event: Annotated[str | None, typer.Option(help="The release. Default: the last.")] = None,
) -> None:
    """Write a release's report again, as it was signed."""
    from faultgraph.exports import refuse_overwriting, replacing

    refuse_overwriting([out])
    wiring = workspace(context).wiring
    report = wiring.release_report(named_airframe(wiring, aircraft, serial, run), event)
    with replacing(out) as stream:
        stream.write(report.encode())
    say(f"Wrote {out}.")


def _tell(made: "Disposition") -> None:
    say(f"{made.what}. Recorded as event {made.id}, by {made.by}.")
