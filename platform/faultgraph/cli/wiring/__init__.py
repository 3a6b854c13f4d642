"""`faultgraph wiring`."""

import typer

from faultgraph.cli.wiring import (
    correcting,
    diagnosis,
    entries,
    fleet,
    intake,
    planning,
    training,
    verdicts,
)

app = typer.Typer(help="Diagnose aircraft wiring tests.", no_args_is_help=True)

for command in (
    intake.load,
    intake.add,
    diagnosis.diagnose,
    diagnosis.watch,
    verdicts.verdict,
    entries.confirm,
    entries.work,
    verdicts.status,
    verdicts.history,
    correcting.withdraw,
    fleet.about,
    fleet.patterns,
    fleet.marginal,
    fleet.associations,
    planning.require,
    planning.plan,
    entries.concede,
    entries.defer,
    entries.inspect,
    entries.release,
    entries.release_report,
    training.train,
    training.evaluate,
    intake.simulate,
    intake.simulate_line,
    intake.aircraft,
    intake.runs,
    training.models,
    training.use,
    training.meta_paths,
    correcting.move,
    correcting.rename,
    correcting.retime,
    correcting.remove,
):
    app.command()(command)
