"""`wiring concede`, `defer`, `inspect` and `release`."""

from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph.cli.console import say, workspace
from faultgraph.cli.outcomes import By
from faultgraph.cli.wiring import options as o
from faultgraph.cli.wiring.outputs import write_owed
from faultgraph.cli.wiring.verdicts import named_airframe, say_headline
from faultgraph_schema.errors import FaultgraphError

if TYPE_CHECKING:
    from faultgraph_rules.wiring.record.events import Disposition

Reference = Annotated[str, typer.Option(help="The paper that allows it, such as its number.")]
OptionalReference = Annotated[str | None, typer.Option(help="The paper that goes with it.")]
More = Annotated[list[str] | None, typer.Argument(hidden=True)]


def concede(
    context: typer.Context,
    aircraft: o.Aircraft,
    fault: Annotated[str, typer.Argument(help="Its id, or with --serial its number, as F3.")],
    reference: Reference,
    reason: Annotated[str, typer.Option(help="Why it is acceptable.")],
    seen: o.Seen = None,
    serial: o.Serial = None,
    by: By = None,
) -> None:
    """Accept a fault's readings as they are. A worse reading opens it again."""
    wiring = workspace(context).wiring
    run = wiring.find_fault(aircraft, fault, serial)
    _tell(wiring.concede(run, fault, reference, reason, by=by, seen=seen))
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
    reason: o.Reason = None,
    by: By = None,
) -> None:
    """Leave wires for later. Their readings make no findings, and the airframe stays incomplete."""
    from faultgraph_cypher.wiring.runs import Airframe

    wiring = workspace(context).wiring
    of = Airframe.of(aircraft, serial) if serial else named_airframe(wiring, aircraft, serial, run)
    _tell(wiring.defer(of, [*wire, *(more or ())], reference, reason, by=by, revision=revision))
    if wiring.attempts(of):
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
    reference: OptionalReference = None,
    report: o.Report = None,
) -> None:
    """Sign an airframe off. It must be clear. Any later event takes the release away."""
    from faultgraph.exports import refuse_overwriting

    refuse_overwriting([report])
    wiring = workspace(context).wiring
    of = named_airframe(wiring, aircraft, serial, run)
    _tell(wiring.release(of, by=by, with_deferred=with_deferred, reference=reference))
    write_owed(wiring, [of], None, None, None, report)
    say_headline(wiring.verdict_of(of))


def _tell(made: "Disposition") -> None:
    say(f"{made.what}. Recorded as event {made.id}, by {made.by}.")
