"""Training, evaluating and choosing a rig's models."""

from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph.cli.console import Device, Seed, say, say_sections, show, workspace
from faultgraph.cli.rudder.options import RigName, show_table
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder.settings import BLEND, FALSE_ALARMS, MODELS, PAPER_THRESHOLDS

if TYPE_CHECKING:
    from faultgraph.rudder.models import ModelReport
    from faultgraph_models.scores import Scores

models = typer.Typer(help="List a rig's models, choose one or remove one.", no_args_is_help=True)

ModelName = Annotated[str, typer.Argument(metavar="MODEL")]
Kind = Annotated[str, typer.Option("--model", help=f"{', '.join(MODELS)}.")]
Thresholds = Annotated[
    str, typer.Option(help="auto, paper (0.63,0.58), or DISTANCE,PEARSON for the edge tests.")
]
Window = Annotated[int | None, typer.Option(help="Moments in a window. Default: from the data.")]

_MOST_ROWS = 30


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


def _rate(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise FaultgraphError(
            f"--false-alarms takes a share such as 5% or 0.05, not '{text}'."
        ) from None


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


def _show_model(report: "ModelReport", most: int | None = None) -> None:
    from faultgraph.rudder.layouts import model_sections

    say_sections(model_sections(report, most))
    for label, scores in report.scores_by_label.items():
        say(f"\nThe label {label}:")
        _show_scores(scores, every_model=False)
    if report.scores and not report.scores_by_label:
        say()
        _show_scores(report.scores, every_model=False)
    if report.objection:
        say(f"\nIt is worse than the model that was current: {report.objection}.")


def train(
    context: typer.Context,
    rig: RigName,
    model: Kind = BLEND,
    false_alarms: Annotated[
        str, typer.Option(metavar="RATE", help="The share of healthy runs that may be marked.")
    ] = f"{FALSE_ALARMS:.0%}",
    seed: Seed = 0,
    thresholds: Thresholds = "auto",
    window: Window = None,
    device: Device = "auto",
    force: Annotated[bool, typer.Option("--force", help="Make it current even if worse.")] = False,
) -> None:
    """Train on the labelled runs, and make the model current unless it is worse."""
    report = workspace(context).rudder.train(
        rig,
        model,
        false_alarms=_rate(false_alarms),
        seed=seed,
        thresholds=_thresholds(thresholds),
        window=window,
        device=device,
        force=force,
    )
    _show_model(report, _MOST_ROWS)
    if not report.current:
        say(f"It isn't current. To use it: faultgraph rudder models use {rig} {report.name}")


def evaluate(
    context: typer.Context,
    rig: RigName,
    model: Kind = BLEND,
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="One of several labels.")
    ] = None,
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
                label=label,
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
        label=label,
        folds=folds,
        paper=paper,
        baselines=baselines,
        seed=seed,
        thresholds=chosen,
        window=window,
        device=device,
    )
    _show_scores(scores, every_model=True)


@models.command("list")
def list_models(context: typer.Context, rig: RigName) -> None:
    """List the models, with their training runs and validation scores."""
    show_table(workspace(context).rudder.models(rig).drop(columns="classes"), most=3)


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
