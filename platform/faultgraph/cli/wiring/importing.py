"""`wiring load`, `add` and `simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faultgraph.cli.console import Seed, pairs, remark, say, show, workspace
from faultgraph.cli.outcomes import exit_if_refused
from faultgraph.cli.wiring import options as o

if TYPE_CHECKING:
    from faultgraph.wiring.api import Wiring
    from faultgraph_cypher.wiring.runs import Run

_MOST_CHANGES_SHOWN = 30


def load(
    context: typer.Context,
    aircraft: o.Aircraft,
    paths: Annotated[
        list[Path], typer.Argument(help="Tables, workbooks, KBL, WireViz or folders.")
    ],
    max_resistance: Annotated[
        str | None, typer.Option(help="The continuity limit. Default: 2 ohm.")
    ] = None,
    min_insulation: Annotated[
        str | None, typer.Option(help="The insulation limit. Default: 100 Mohm.")
    ] = None,
    column: o.Columns = None,
    unit: o.Units = None,
    dry_run: o.DryRun = False,
) -> None:
    """Store an aircraft's topology, or its next revision."""
    loaded = workspace(context).wiring.load(
        aircraft,
        paths,
        columns=pairs("--column", column),
        units=pairs("--unit", unit),
        max_resistance=max_resistance,
        min_insulation=min_insulation,
        dry_run=dry_run,
    )
    if dry_run:
        say("\n".join(loaded.report.lines()))
    else:
        for warning in loaded.report.warnings():
            remark(warning)
        counts = ", ".join(f"{what}: {count:,}" for what, count in loaded.report.counts.items())
        outcome = "Stored" if loaded.new else "Already stored:"
        say(f"{outcome} {aircraft}, revision {loaded.revision} ({counts}).")
    if len(loaded.changes) and (loaded.new or dry_run):
        say("Changes since the last revision:")
        show(loaded.changes.value_counts(["part", "change"], sort=False).reset_index())
        say()
        show(loaded.changes if dry_run else loaded.changes.head(_MOST_CHANGES_SHOWN))
        if not dry_run and len(loaded.changes) > _MOST_CHANGES_SHOWN:
            say(f"and {len(loaded.changes) - _MOST_CHANGES_SHOWN:,} more.")


def add(
    context: typer.Context,
    aircraft: o.Aircraft,
    files: Annotated[list[Path], typer.Argument(help="Test runs, or folders of them.")],
    serial: o.Serial = None,
    date: o.Day = None,
    tester: o.Tester = None,
    name: o.Name = None,
    revision: o.Revision = None,
    retest_of: o.RetestOf = None,
    replace: o.Replace = False,
    column: o.Columns = None,
    unit: o.Units = None,
    dry_run: o.DryRun = False,
) -> None:
    """Store test runs. A label column makes one confirmed."""
    _, refused = store_runs(workspace(context).wiring, aircraft, files, context.params)
    exit_if_refused(refused)


def store_runs(
    wiring: "Wiring", aircraft: str, files: list[Path], given: dict[str, Any]
) -> tuple[list["Run"], int]:
    """Store the runs as the command's options say. Return them, and how many were refused."""
    from faultgraph.wiring.importing import RunOptions

    plain = ("name", "serial", "tester", "revision", "retest_of", "replace")
    options = RunOptions(
        **{name: given[name] for name in plain},
        date=given["date"] and given["date"].date(),
        columns=pairs("--column", given["column"]),
        units=pairs("--unit", given["unit"]),
    )
    stored, refused = [], 0
    for added in wiring.add_each(aircraft, files, options, dry_run=given["dry_run"]):
        if added.report is None or added.counts is None:
            remark(f"Error: {added.error}")
            refused += 1
        elif added.run is None:
            say("\n".join([f"Run {added.name}", *added.report.lines()]))
            show(added.counts)
        else:
            for warning in added.report.warnings():
                remark(warning)
            remark(f"Stored {added.run}." if added.new else f"{added.run} is stored already.")
            stored.append(added.run)
    return stored, refused


def simulate(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="A new folder.")] = Path("simulated-wiring"),
    aircraft: Annotated[
        str | None, typer.Option(help="Use this stored topology, not a made-up one.")
    ] = None,
    nodes: Annotated[int, typer.Option(help="The made-up aircraft's size.")] = 13_892,
    wires: Annotated[bool, typer.Option(help="Whether its nodes are paired into wires.")] = True,
    runs: Annotated[int, typer.Option(help="All but the last are confirmed.")] = 5,
    faults: Annotated[float, typer.Option(help="A multiple of the paper's fault rates.")] = 1.0,
    seed: Seed = 0,
) -> None:
    """Write a simulated aircraft and test runs as files."""
    files = workspace(context).wiring.simulate(
        folder, aircraft=aircraft, nodes=nodes, wired=wires, runs=runs, faults=faults, seed=seed
    )
    say("\n".join(map(str, files if aircraft else [folder / "aircraft", *files])))
