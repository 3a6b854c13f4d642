"""`wiring load` and `add`, the lists of what they stored, and simulated files for them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph.cli.console import Seed, remark, say, show, workspace
from faultgraph.cli.outcomes import exit_if_refused
from faultgraph.cli.wiring import options as o
from faultgraph.wiring.run_options import RunOptions

if TYPE_CHECKING:
    from faultgraph.wiring.api import Wiring
    from faultgraph.wiring.intake.outcomes import Added
    from faultgraph_cypher.wiring.runs import Run

_MOST_CHANGES_SHOWN = 30


@o.run_options(["columns", "units", "hidden_rows", "struck_rows"])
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
    configuration: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[=SERIALS]", help="The KBL configuration or modules that are built."
        ),
    ] = None,
    dry_run: o.DryRun = False,
    *,
    options: RunOptions,
) -> None:
    """Store an aircraft's topology, or its next revision."""
    loaded = workspace(context).wiring.load(
        aircraft,
        paths,
        columns=options.columns,
        units=options.units,
        max_resistance=max_resistance,
        min_insulation=min_insulation,
        configurations=configuration or (),
        hidden_rows=options.hidden_rows,
        struck_rows=options.struck_rows,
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


@o.run_options()
def add(
    context: typer.Context,
    aircraft: o.Aircraft,
    files: Annotated[list[Path], typer.Argument(help="Test runs, or folders of them.")],
    dry_run: o.DryRun = False,
    *,
    options: RunOptions,
) -> None:
    """Store test runs. A label column makes one confirmed."""
    _, refused = store_runs(workspace(context).wiring, aircraft, files, options, dry_run=dry_run)
    exit_if_refused(refused)


def store_runs(
    wiring: "Wiring", aircraft: str, files: list[Path], options: RunOptions, *, dry_run: bool
) -> tuple[list["Run"], int]:
    """Store the runs as the command's options say. Return them, and how many were refused."""
    stored, refused = [], 0
    for added in wiring.add_each(aircraft, files, options, dry_run=dry_run):
        tell(added, dry_run=dry_run)
        refused += added.error is not None
        stored += [added.run] if added.run else []
    return stored, refused


def tell(added: "Added", *, dry_run: bool = False) -> None:
    from faultgraph.wiring.intake.receipts import Filing
    from faultgraph_schema.times import time_text

    if added.error:
        remark(f"Error: {added.error}")
    if added.report is None or added.counts is None:
        return
    if dry_run:
        when = time_text(added.date, added.time) if added.date else "no date"
        whose = f"serial {added.serial}" if added.serial else "no serial"
        say(f"Run {added.name} ({whose}, {when}, revision {added.revision}): {added.outcome}")
        say("\n".join([*added.report.lines(), *added.remarks]))
        show(added.counts)
        return
    for warning in [*added.report.warnings(), *added.remarks]:
        remark(warning)
    told: dict[str | None, str] = {
        Filing.NEW: f"Stored {added.run}.",
        Filing.REPLACES: f"Replaced {added.run}.",
        Filing.GROWN: f"Stored {added.run} again, with all that its log now says.",
        Filing.STORED: f"{added.run} is stored already.",
    }
    if added.outcome in told:
        remark(told[added.outcome])


def aircraft(context: typer.Context) -> None:
    """List the aircraft."""
    show(workspace(context).wiring.aircraft())


def runs(context: typer.Context, aircraft: Annotated[str | None, typer.Argument()] = None) -> None:
    """List the runs of an aircraft, or of all."""
    show(workspace(context).wiring.runs(aircraft).drop(columns=["pseudo_nodes", "real_nodes"]))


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
    test: Annotated[
        str, typer.Option(help="continuity, insulation, scan, or nodes for a row to each pin.")
    ] = "scan",
    parts: Annotated[float, typer.Option(help="The share of its wires with parts.")] = 0.1,
) -> None:
    """Write a simulated aircraft and test runs as files."""
    files = workspace(context).wiring.simulate(
        folder,
        aircraft=aircraft,
        nodes=nodes,
        wired=wires,
        runs=runs,
        faults=faults,
        seed=seed,
        test=test,
        parts=parts,
    )
    say("\n".join(map(str, files if aircraft else [folder / "aircraft", *files])))


def simulate_line(
    context: typer.Context,
    folder: Path,
    nodes: int = 2000,
    airframes: int = 20,
    quiet: Annotated[bool, typer.Option("--quiet", help="Plant no standing cause.")] = False,
    seed: Seed = 0,
) -> None:
    """Write a made-up production line, with standing causes and poor crimps to find."""
    wiring = workspace(context).wiring
    logs = wiring.simulate_line(folder, nodes=nodes, airframes=airframes, quiet=quiet, seed=seed)
    say(f"Wrote an aircraft, {len(logs)} logs and the truth about them to {folder}.")
