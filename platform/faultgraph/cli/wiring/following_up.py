"""`wiring confirm` and `status`."""

import datetime
from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli.console import say, show, workspace
from faultgraph.cli.wiring import options as o
from faultgraph_schema.wiring.classes import PLAIN_NAMES

_NODES_SHOWN = 20


def confirm(
    context: typer.Context,
    aircraft: o.Aircraft,
    run: o.RunName,
    finding: Annotated[int, typer.Argument(help="Its rank in the work list.")],
    cause: Annotated[
        str | None,
        typer.Option(
            help="Fault1 to Fault4, a plain name, or 'no fault found'. Default: the finding's."
        ),
    ] = None,
    repair: Annotated[str | None, typer.Option(help="What was done about it.")] = None,
    repaired_on: Annotated[
        datetime.datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="For a repair recorded after its retest."),
    ] = None,
    note: str | None = None,
    node: Annotated[list[str] | None, typer.Option(help="Only this node of the finding.")] = None,
    serial: o.Serial = None,
) -> None:
    """Record what the check of a finding really found, and the repair."""
    wiring = workspace(context).wiring
    said = wiring.confirm(
        wiring.run(aircraft, run, serial),
        finding,
        cause,
        repair=repair,
        repaired_on=repaired_on.date() if repaired_on else None,
        note=note,
        nodes=node or (),
    )
    repaired = f" Repair: {said.repair}" if said.repair else ""
    say(f"Confirmed at {said.where}: {PLAIN_NAMES[said.cause]}.{repaired}")


def status(
    context: typer.Context,
    aircraft: o.Aircraft,
    run: o.RunName,
    serial: o.Serial = None,
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="Every node in doubt.")] = None,
) -> None:
    """Show what a run's retests have cleared, what is open, and what they uncovered."""
    from faultgraph.exports import write_csv
    from faultgraph.wiring.clearance import CLEARED, STATES

    wiring = workspace(context).wiring
    first, *retests = wiring.attempts(wiring.run(aircraft, run, serial))
    nodes = wiring.status(first)
    if out:
        write_csv(nodes, out)
    say(f"{aircraft}, {first}; retests: {', '.join(one.name for one in retests) or 'none'}")
    counts = nodes["state"].value_counts()
    say("Nodes in doubt: " + ", ".join(f"{counts.get(state, 0):,} {state}" for state in STATES))
    if untested := wiring.summaries([first])["untested"].item():
        say(f"{untested:,} nodes weren't tested in {first.name}.")
    for state in STATES:
        listed = nodes[nodes["state"] == state]
        if state != CLEARED and len(listed):
            say(f"\n{state.capitalize()}:")
            named = listed.assign(diagnosis=listed["diagnosis"].map(PLAIN_NAMES))
            show(named[["node", "plug", "pin", "diagnosis", "reason"]].head(_NODES_SHOWN))
            if len(listed) > _NODES_SHOWN:
                say(f"and {len(listed) - _NODES_SHOWN:,} more; --out lists them all.")
