"""`faultgraph rudder …`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph.cli.console import Device, Seed, remark, say, show, workspace
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder.settings import BLEND, MODELS, PAPER_THRESHOLDS

if TYPE_CHECKING:
    import pandas as pd

    from faultgraph.rudder.models import ModelReport
    from faultgraph_models.scores import Scores

app = typer.Typer(help="Diagnose test rigs, such as an electric rudder's.", no_args_is_help=True)
models = typer.Typer(help="List a rig's models, choose one or remove one.", no_args_is_help=True)
app.add_typer(models, name="models")

RigName = Annotated[str, typer.Argument(metavar="RIG")]
RunName = Annotated[str, typer.Argument(metavar="RUN")]
ModelName = Annotated[str, typer.Argument(metavar="MODEL")]
Name = Annotated[str | None, typer.Option(help="Name the file's run, or prefix its runs' names.")]
Replace = Annotated[bool, typer.Option("--replace", help="Overwrite what has the same name.")]
Kind = Annotated[str, typer.Option("--model", help=f"{', '.join(MODELS)}.")]
Thresholds = Annotated[
    str, typer.Option(help="auto, paper (0.63,0.58), or DISTANCE,PEARSON for the edge tests.")
]
Window = Annotated[int | None, typer.Option(help="Moments in a window. Default: from the data.")]

_VERDICT = ["run", "moments", "verdict", "share", "onset", "also", "drivers"]


def _thresholds(text: str) -> tuple[float, float] | None:
    if text in ("auto", "paper"):
        return PAPER_THRESHOLDS if text == "paper" else None
    try:
        distance, pearson = map(float, text.split(","))
    except ValueError:
        raise FaultgraphError(
            f"--thresholds takes auto, paper or two numbers such as 0.6,0.5, not '{text}'."
        ) from None
    return distance, pearson


def _show(table: "pd.DataFrame", most: int = 10) -> None:
    def text(cell: object) -> object:
        if not isinstance(cell, list):
            return cell
        return ", ".join(cell[:most]) + (", …" if len(cell) > most else "")

    show(table.apply(lambda column: column.map(text) if column.dtype == object else column))


def _show_scores(scores: "Scores", *, every_model: bool) -> None:
    say(f"Held out: {scores.held_out}.")
    say("Macro figures are over all classes; the last five take healthy as the positive class.")
    show(scores.summary)
    ours = scores.summary["model"].iloc[0]
    say(f"\n{ours}, by class:")
    show(scores.by_class[scores.by_class["model"] == ours].drop(columns="model"))
    if every_model and len(scores.summary) > 1:
        say("\nF1 by class:")
        f1 = scores.by_class.pivot_table("f1", "class", "model", sort=False)
        show(f1.reset_index())
    say(f"\nCalibration error: {scores.calibration_error:.3f}")
    for note in scores.notes:
        say(note)


def _show_model(report: "ModelReport") -> None:
    current = ", the current model" if report.current else ""
    say(f"{report.name}{current}: trained on {len(report.trained_on)} runs.")
    say(f"Window: {report.window} moments. Moments with no edge: {report.without_edge:.0%}.")
    for path, (distance, pearson) in report.thresholds.items():
        weight = report.meta_path_weights.get(path)
        weighs = "" if weight is None else f", weight {weight:.2f}"
        say(f"{path}: thresholds {distance:.2f} and {pearson:.2f}{weighs}")
    if report.scores is None:
        say("Every label is healthy, so this model answers healthy or unfamiliar.")
        return
    say("Shares: " + ", ".join(f"{name} {share:.0%}" for name, share in report.shares.items()))
    say()
    _show_scores(report.scores, every_model=False)


@app.command()
def load(
    context: typer.Context, rig: RigName, file: Annotated[Path, typer.Argument(metavar="RIG.toml")]
) -> None:
    """Describe a rig: its label, subsystems and conditions."""
    described = workspace(context).rudder.load(rig, file)
    say(f"{rig}: subsystems {', '.join(described.subsystems)}; the target is {described.target}.")


@app.command()
def add(
    context: typer.Context,
    rig: RigName,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    name: Name = None,
    replace: Replace = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show how it reads.")] = False,
) -> None:
    """Store runs. Those with labels are learned from."""
    rudder = workspace(context).rudder
    if dry_run:
        for file in files:
            preview = rudder.preview(rig, file, name=name)
            show(preview.columns)
            say()
            _show(preview.runs)
            for row, why in preview.skipped.items():
                say(f"Row {row} {why}, and would be left out.")
            for note in preview.remarks:
                say(f"Note: {note}.")
        return
    added = rudder.add(rig, files, name=name, replace=replace)
    counts = {"runs": ("run", "size"), **{n: (n, "sum") for n in ("moments", "labelled", "gaps")}}
    show(added.groupby(["file", "status"], sort=False).agg(**counts).reset_index())


@app.command()
def train(
    context: typer.Context,
    rig: RigName,
    model: Kind = BLEND,
    seed: Seed = 0,
    thresholds: Thresholds = "auto",
    window: Window = None,
    device: Device = "auto",
) -> None:
    """Train on the labelled runs, and make the model current."""
    chosen = _thresholds(thresholds)
    rudder = workspace(context).rudder
    _show_model(
        rudder.train(rig, model, seed=seed, thresholds=chosen, window=window, device=device)
    )


@app.command()
def diagnose(
    context: typer.Context,
    rig: RigName,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="CSV", help="A row for each input row.")
    ] = None,
    name: Name = None,
    replace: Replace = False,
) -> None:
    """Store and diagnose files or, with none, every run that the model hasn't seen."""
    from faultgraph.exports import write_csv

    if out and any(out.resolve() == file.resolve() for file in files or ()):
        raise FaultgraphError(f"--out would overwrite the input {out}. Choose another file.")
    done = workspace(context).rudder.diagnose(rig, files or (), name=name, replace=replace)
    if out:
        write_csv(done.rows, out)
        remark(f"Wrote {out}.")
    shown = done.runs if files else done.runs[done.runs["run"].isin(done.new)]
    if shown.empty:
        say(f"{done.model} has diagnosed every run.")
    else:
        _show(shown[_VERDICT], most=3)
    if gaps := int((shown["with_gaps"] > 0).sum()):
        remark(f"Readings are missing in {gaps} of these runs; a fault there could go unseen.")


@app.command()
def evaluate(
    context: typer.Context,
    rig: RigName,
    model: Kind = BLEND,
    folds: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Hold out each of its values in turn.")
    ] = None,
    paper: Annotated[bool, typer.Option("--paper", help="Ten folds of random moments.")] = False,
    ablations: Annotated[
        bool, typer.Option("--ablations", help="Compare reductions and edge tests instead.")
    ] = False,
    baselines: Annotated[bool, typer.Option(help="Score seven plain models too.")] = True,
    seed: Seed = 0,
    thresholds: Thresholds = "auto",
    window: Window = None,
    device: Device = "auto",
) -> None:
    """Score the model on held-out units or runs, beside plain models."""
    chosen = _thresholds(thresholds)
    rudder = workspace(context).rudder
    if ablations:
        show(
            rudder.ablate(
                rig,
                folds=folds,
                paper=paper,
                seed=seed,
                thresholds=chosen,
                window=window,
                device=device,
            )
        )
        return
    scores = rudder.evaluate(
        rig,
        model,
        folds=folds,
        paper=paper,
        baselines=baselines,
        seed=seed,
        thresholds=chosen,
        window=window,
        device=device,
    )
    _show_scores(scores, every_model=True)


@app.command()
def simulate(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]")] = Path("rudder-simulated"),
    runs: Annotated[int, typer.Option(help="Each unit makes ten, one in each state.")] = 200,
    moments: Annotated[int, typer.Option(help="The length of each run.")] = 100,
    seed: Seed = 0,
    replace: Replace = False,
) -> None:
    """Write a simulated rudder's rig.toml, labelled runs, and new runs to diagnose."""
    from faultgraph.rudder.simulating import Simulating

    files = Simulating.simulate(folder, runs=runs, moments=moments, seed=seed, replace=replace)
    for path in vars(files).values():
        say(str(path))


@app.command("list")
def list_stored(
    context: typer.Context, rig: Annotated[str | None, typer.Argument(metavar="[RIG]")] = None
) -> None:
    """List the rigs, or one rig's runs."""
    rudder = workspace(context).rudder
    if rig is None:
        _show(rudder.rigs())
    else:
        _show(rudder.runs(rig)[[*_VERDICT[:-1], "model", "labels", "confirmed"]])


@app.command("show")
def show_run(context: typer.Context, rig: RigName, run: RunName) -> None:
    """Show a run's windows, what drove its verdict, and what was confirmed."""
    rudder = workspace(context).rudder
    _show(rudder.windows(rig, run), most=3)
    for table in (rudder.drivers(rig, run), rudder.confirmations(rig, run)):
        if not table.empty:
            say()
            show(table)


@app.command()
def confirm(
    context: typer.Context,
    rig: RigName,
    run: RunName,
    label: Annotated[str, typer.Argument(metavar="LABEL")],
    first: Annotated[int | None, typer.Option(help="The stretch's first moment, from 1.")] = None,
    last: Annotated[int | None, typer.Option(help="The stretch's last moment.")] = None,
    note: Annotated[str, typer.Option(help="What was found, and the repair.")] = "",
) -> None:
    """Record what a run, or a stretch of it, really was, for the next training."""
    rudder = workspace(context).rudder
    rudder.confirm(rig, run, label, first=first, last=last, note=note)
    show(rudder.confirmations(rig, run).drop(columns="confirmed"))


@app.command()
def withdraw(context: typer.Context, rig: RigName, run: RunName) -> None:
    """Take back a run's confirmations."""
    say(f"Confirmations withdrawn: {workspace(context).rudder.withdraw(rig, run)}.")


@app.command()
def remove(
    context: typer.Context,
    rig: RigName,
    run: Annotated[str | None, typer.Argument(metavar="[RUN]")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Needed to remove a whole rig.")] = False,
) -> None:
    """Remove a run, or a whole rig with its runs and models."""
    rudder = workspace(context).rudder
    if run is not None:
        rudder.remove_run(rig, run)
    elif yes:
        rudder.remove_rig(rig)
    else:
        raise FaultgraphError(
            f"This would remove '{rig}' with its {len(rudder.runs(rig))} runs, its models and its "
            "confirmations. Add --yes to do so."
        )
    say(f"Removed {rig if run is None else run}.")


@models.command("list")
def list_models(context: typer.Context, rig: RigName) -> None:
    """List the models, with their training runs and validation scores."""
    _show(workspace(context).rudder.models(rig).drop(columns="classes"), most=3)


@models.command("show")
def show_model(context: typer.Context, rig: RigName, model: ModelName) -> None:
    """Show a model's settings, scores and training runs."""
    report = workspace(context).rudder.model(rig, model)
    _show_model(report)
    say(f"\nTrained on: {', '.join(report.trained_on)}")


@models.command("use")
def use_model(context: typer.Context, rig: RigName, model: ModelName) -> None:
    """Make a model the current one."""
    workspace(context).rudder.use_model(rig, model)
    say(f"{model} is now the current model of {rig}.")


@models.command("remove")
def remove_model(context: typer.Context, rig: RigName, model: ModelName) -> None:
    """Remove a model and its diagnoses."""
    workspace(context).rudder.remove_model(rig, model)
    say(f"Removed {model}.")
