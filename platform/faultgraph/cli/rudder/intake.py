"""Describing a rig, and storing its runs."""

from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli.console import Seed, remark, say, show, workspace
from faultgraph.cli.outcomes import exit_if_refused
from faultgraph.cli.rudder.options import (
    ColumnNames,
    Date,
    Label,
    LabelFromFolder,
    Name,
    Refusals,
    Replace,
    RigName,
    SideBySide,
    Unit,
    names_in,
    read_options,
    show_table,
)
from faultgraph_schema.errors import ConflictError, Remedy

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")]


def describe(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    out: Annotated[Path | None, typer.Option(metavar="RIG.toml", help="Default: print it.")] = None,
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column of states.")
    ] = None,
    healthy: Annotated[str | None, typer.Option(help="The label of the healthy state.")] = None,
    columns: ColumnNames = None,
    side_by_side: SideBySide = False,
) -> None:
    """Draft a rig.toml from a table."""
    from faultgraph.exports import whole_file
    from faultgraph.rudder import description

    if out and out.exists():
        raise ConflictError(f"{out} exists.", Remedy("Choose another file", "out"))
    picked = {name: it for name, it in {"label": label, "healthy": healthy}.items() if it}
    text = description.describe(
        file, columns=names_in(columns), side_by_side=side_by_side, **picked
    )
    if out is None:
        say(text.rstrip())
        return
    with whole_file(out) as stream:
        stream.write(text.encode())
    remark(f"Wrote {out}.")


def load(
    context: typer.Context,
    rig: RigName,
    file: Annotated[Path, typer.Argument(metavar="RIG.toml")],
    dry_run: DryRun = False,
) -> None:
    """Describe a rig: its label, subsystems and conditions. A changed description loses nothing."""
    rudder = workspace(context).rudder
    changes = rudder.changes(rig, file)
    if not dry_run:
        described = rudder.load(rig, file)
        names = ", ".join(described.subsystems)
        say(f"{rig}: subsystems {names}; the target is {described.target}.")
    for change in changes or ["Nothing changes."]:
        (say if dry_run else remark)(change)


def add(
    context: typer.Context,
    rig: RigName,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    name: Name = None,
    label: Label = None,
    label_from_folder: LabelFromFolder = False,
    unit: Unit = None,
    date: Date = None,
    columns: ColumnNames = None,
    side_by_side: SideBySide = False,
    replace: Replace = False,
    dry_run: DryRun = False,
) -> None:
    """Store runs. Those with labels are learned from."""
    rudder, options, refused = workspace(context).rudder, read_options(context.params), Refusals()
    if dry_run:
        preview = rudder.preview(rig, files, on_refused=refused, **options)
        if len(preview.runs):
            show(preview.columns)
            say()
            show_table(preview.runs)
        for row, why in preview.skipped.items():
            say(f"Row {row} {why}, and would be left out.")
        for note in preview.remarks:
            say(f"Note: {note}.")
    elif len(added := rudder.add(rig, files, replace=replace, on_refused=refused, **options)):
        counts = {
            "runs": ("run", "size"),
            **{n: (n, "sum") for n in ("moments", "labelled", "gaps")},
        }
        show(added.groupby(["file", "status"], sort=False).agg(**counts).reset_index())
    exit_if_refused(refused.count)


def simulate(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]")] = Path("rudder-simulated"),
    runs: Annotated[int, typer.Option(help="Each unit makes ten, one in each state.")] = 200,
    moments: Annotated[int, typer.Option(help="The length of each run.")] = 100,
    seed: Seed = 0,
    replace: Replace = False,
) -> None:
    """Write a simulated rudder's rig.toml, labelled runs, and new runs to diagnose."""
    from faultgraph.rudder import simulation

    files = simulation.simulate(folder, runs=runs, moments=moments, seed=seed, replace=replace)
    for path in vars(files).values():
        say(str(path))
