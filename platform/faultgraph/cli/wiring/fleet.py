"""`wiring patterns`, `marginal`, `associations` and `about`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph.cli.console import remark, say, say_sections, workspace
from faultgraph.cli.wiring.options import Aircraft, Serial

if TYPE_CHECKING:
    import pandas as pd

    from faultgraph.wiring.api import Wiring
    from faultgraph.wiring.fleet.analysing import Fleet

Out = Annotated[Path | None, typer.Option(metavar="CSV", help="Write the table.")]
Report = Annotated[
    Path | None, typer.Option(metavar="HTML", help="The whole fleet on one page, with charts.")
]


def patterns(
    context: typer.Context,
    aircraft: Aircraft,
    out: Out = None,
    report: Report = None,
    operators: Annotated[
        bool,
        typer.Option(
            "--operators",
            help="Also try the people whom the logs name. It isn't stored or reported.",
        ),
    ] = False,
) -> None:
    """List what goes wrong on its airframes more often than chance, and what is drifting."""
    from faultgraph.wiring.reports.fleet import patterns_section, too_few

    wiring, fleet = _analyse(context, aircraft, out, report, operators=operators)
    say_sections([too_few(fleet), patterns_section(fleet)])
    _write(wiring, aircraft, fleet.patterns, out, report)


def marginal(
    context: typer.Context,
    aircraft: Aircraft,
    serial: Serial = None,
    out: Out = None,
    report: Report = None,
) -> None:
    """List wires that pass, but are far from the same wire on other airframes."""
    from faultgraph.wiring.reports.fleet import marginal_section, too_few

    wiring, fleet = _analyse(context, aircraft, out, report)
    wires = fleet.marginal if serial is None else wiring.marginal(aircraft, serial)
    say_sections([too_few(fleet), marginal_section(fleet, wires)])
    _write(wiring, aircraft, wires, out, report)


def associations(context: typer.Context, aircraft: Aircraft, out: Out = None) -> None:
    """Show how much likelier a fault is at a node whose partner has one, for each meta-path."""
    from faultgraph.wiring.reports.fleet import associations_section, too_few

    wiring, fleet = _analyse(context, aircraft, out, None)
    say_sections([too_few(fleet), associations_section(fleet)])
    _write(wiring, aircraft, fleet.associations, out, None)


def about(
    context: typer.Context,
    aircraft: Aircraft,
    name: Annotated[
        str, typer.Argument(help="A wire, part, plug, tester connector, bundle or pin.")
    ],
    kind: Annotated[
        str | None,
        typer.Option(
            help="wire, part, plug, equipment, bundle or node, if several have that name."
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="Write its readings.")] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="HTML", help="All of it on one page, with control charts."),
    ] = None,
) -> None:
    """Show one thing's faults, repairs, concessions and readings, over all serials."""
    from faultgraph.exports import refuse_overwriting, replacing, write_csv
    from faultgraph.wiring.reports import about as laid_out

    refuse_overwriting([out, report])
    item = workspace(context).wiring.about(aircraft, name, kind)
    say(laid_out.title(item))
    say_sections([laid_out.summary_section(item), *laid_out.table_sections(item)])
    if out:
        write_csv(item.readings.drop(columns="airframe"), out)
    if report:
        with replacing(report) as stream:
            stream.write(laid_out.report_of(item).encode())


def _analyse(
    context: typer.Context, aircraft: str, *outputs: Path | None, operators: bool = False
) -> tuple["Wiring", "Fleet"]:
    from faultgraph.exports import refuse_overwriting

    refuse_overwriting(outputs)
    wiring = workspace(context).wiring
    fleet = wiring.fleet(aircraft, operators=operators)
    if waiting := wiring.runs(aircraft)["model"].isna().sum():
        remark(f"Runs that aren't diagnosed are left out: {waiting}.")
    return wiring, fleet


def _write(
    wiring: "Wiring", aircraft: str, rows: "pd.DataFrame", out: Path | None, report: Path | None
) -> None:
    from faultgraph.exports import replacing, write_csv

    if out:
        write_csv(rows, out)
    if report:
        with replacing(report) as stream:
            stream.write(wiring.fleet_report(aircraft).encode())
