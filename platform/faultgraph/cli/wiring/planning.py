"""`wiring require` and `plan`."""

from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli.console import pairs, remark, say, show, workspace
from faultgraph.cli.outcomes import By, exit_unless_good
from faultgraph.cli.wiring import options as o
from faultgraph.wiring.run_options import RunOptions
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wording import counted, some


def require(
    context: typer.Context,
    aircraft: o.Aircraft,
    tests: Annotated[
        list[str] | None,
        typer.Argument(help="To add: insulation, isolation, hipot, shorts. Or none, to drop all."),
    ] = None,
    volts: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[TEST=]VOLTS",
            help="The least test voltage: 500 for insulation, or hipot=1500. 0 takes it away.",
        ),
    ] = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="TEST", help="No longer require it.")
    ] = None,
    reason: o.Reason = None,
    by: By = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only list the verdicts that would change.")
    ] = False,
) -> None:
    """Add to, or show, the kinds of test that every airframe needs to be clear."""
    from faultgraph.wiring.record.history import in_words

    wiring = workspace(context).wiring
    unnamed = "hipot" if "hipot" in (tests or ()) and "insulation" not in (tests or ()) else None
    given = [text if "=" in text else f"{unnamed or 'insulation'}={text}" for text in volts or ()]
    try:
        least = {kind: float(text.rstrip("Vv ")) for kind, text in pairs("--volts", given).items()}
    except ValueError as error:
        raise FaultgraphError("--volts takes a number of volts, as 500 or hipot=1500.") from error
    if tests or least or drop:
        changes = wiring.require(
            aircraft, tests or (), least, drop=drop or (), by=by, reason=reason, dry_run=dry_run
        )
        if len(changes):
            show(changes)
    say(f"An airframe of {aircraft} needs {in_words(wiring.requirements(aircraft))}.")
    for kind, value in wiring.required_volts(aircraft).items():
        say(f"A reading of {kind} counts only at {value:g} V or more.")


@o.run_options(["columns", "units"])
def plan(
    context: typer.Context,
    aircraft: o.Aircraft,
    serial: Annotated[
        str | None, typer.Option(help="This serial's wires, and only what it still owes.")
    ] = None,
    revision: Annotated[
        int | None, typer.Option(help="Default: the serial's, else the latest.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="Write the program.")] = None,
    audit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="List what this program or log can't show.")
    ] = None,
    *,
    options: RunOptions,
) -> None:
    """Write a smallest program that proves an airframe, or audit one. An audit's gap exits 1."""
    from faultgraph.exports import csv_text, refuse_overwriting, write_csv

    refuse_overwriting([out], [audit] if audit else [])
    wiring = workspace(context).wiring
    if out or not audit:
        rows = wiring.plan(aircraft, serial, revision)
        if out:
            write_csv(rows, out)
            kinds = [f"{number:,} {kind}" for kind, number in rows["test"].value_counts().items()]
            say(
                f"Wrote {counted(len(rows), 'row')} to {out}: {', '.join(kinds) or 'none is owed'}."
            )
        else:
            say(csv_text(rows).removesuffix("\n"))
        for note in wiring.plan_notes(aircraft, serial, revision):
            (say if out else remark)(note)
    if audit:
        owed = wiring.audit(
            aircraft, audit, serial, revision, columns=options.columns, units=options.units
        )
        by_eye = owed["requirement"] == "inspection"
        for what in owed.loc[~by_eye, "what"]:
            say(f"{audit.name} never shows that {what}.")
        if by_eye.all():
            say(f"{audit.name} shows all that a program can.")
        if by_eye.any():
            say(f"No reading can show {some(owed.loc[by_eye, 'item'], 20)}: see `wiring inspect`.")
        exit_unless_good(bool(by_eye.all()))
