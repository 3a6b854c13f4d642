"""`wiring train`, `evaluate`, `models`, `use` and `meta-paths`."""

from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph.cli.console import Device, Seed, remark, say, show, workspace
from faultgraph_schema.errors import NotFoundError

if TYPE_CHECKING:
    from faultgraph.wiring.learning.models import HeldOutScores

_CHANGES_SHOWN = 20


def train(
    context: typer.Context,
    force: Annotated[bool, typer.Option("--force", help="Use it even if it is worse.")] = False,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train on all confirmed runs. The model becomes current unless it is worse."""
    trained = workspace(context).wiring.train(seed=seed, device=device, force=force)
    if trained.scores:
        _show_scores(trained.scores)
        for sentence in trained.scores.learned:
            say(sentence)
    if changes := len(trained.changes):
        say(f"It gives another cause to {changes:,} of the newest runs' stored findings:")
        show(trained.changes.head(_CHANGES_SHOWN))
    else:
        say("It changes the cause of no stored finding of the newest runs.")
    if trained.current:
        say(f"{trained.model} is the current model.")
    else:
        say(
            f"{trained.model} is stored, but isn't current: {trained.objection}. To use it anyway, "
            f"run `faultgraph wiring use {trained.model}`."
        )


def evaluate(
    context: typer.Context,
    paper_table: Annotated[
        bool, typer.Option("--paper-table", help="Add the paper's 20/40/60/80% table.")
    ] = False,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Score the findings on held-out confirmed runs, beside other models'."""
    wiring = workspace(context).wiring
    _show_scores(wiring.evaluate(seed=seed, device=device))
    if paper_table:
        say("\nThe paper's table. It splits nodes at random, which flatters every model.")
        show(wiring.paper_table(seed=seed, device=device))


def _show_scores(scores: "HeldOutScores") -> None:
    say(f"Scores ({scores.method}):")
    show(scores.by_class)
    means = ", ".join(f"{model} {f1:.3f}" for model, f1 in scores.mean_f1_by_model.items())
    say(f"Mean F1 over the faults: {means}")
    if len(scores.gain):
        say("Mean F1 by the number of labels that were trained on:")
        show(scores.gain)
    say(f"Findings of the confirmed class: {scores.findings_right:,} of {scores.findings:,}")
    say(f"Real faults called real: {scores.real_faults_found:,} of {scores.real_faults:,} nodes")
    say(f"Calibration error: {scores.calibration_error:.3f}")
    if scores.too_few:
        remark("So few findings say next to nothing. Confirm more before you trust these figures.")
    if scores.labels_against_limits:
        remark(f"{scores.labels_against_limits:,} labels contradict the limits, and weren't used.")


def models(context: typer.Context) -> None:
    """List the models, with their training runs and held-out scores."""
    show(workspace(context).wiring.models())


def use(context: typer.Context, model: str) -> None:
    """Make a stored model the current one."""
    workspace(context).wiring.use_model(model)
    say(f"{model} is the current model.")


def meta_paths(
    context: typer.Context,
    model: Annotated[str | None, typer.Argument(help="Default: the current model.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many to show for each channel.")] = 3,
) -> None:
    """Show the meta-paths that a model has learned, with their weights."""
    wiring = workspace(context).wiring
    current = wiring.current_model()
    if not (name := model or (current and current.name)):
        raise NotFoundError("No model is stored yet. Diagnose a run, or train.")
    show(wiring.meta_paths(name).groupby("channel").head(top))
