"""`faultgraph wiring`."""

import typer

from faultgraph.cli.wiring import (
    correcting,
    diagnosing,
    entries,
    fleet,
    importing,
    planning,
    training,
    verdicts,
)

app = typer.Typer(help="Diagnose aircraft wiring tests.", no_args_is_help=True)

for command in (
    importing.load,
    importing.add,
    diagnosing.diagnose,
    diagnosing.watch,
    verdicts.verdict,
    entries.confirm,
    verdicts.status,
    verdicts.history,
    correcting.withdraw,
    fleet.patterns,
    fleet.marginal,
    fleet.associations,
    planning.require,
    planning.plan,
    entries.concede,
    entries.defer,
    entries.inspect,
    entries.release,
    training.train,
    training.evaluate,
    importing.simulate,
    importing.simulate_line,
    importing.aircraft,
    importing.runs,
    training.models,
    training.use,
    training.meta_paths,
    correcting.move,
    correcting.rename,
    correcting.retime,
    correcting.remove,
):
    app.command()(command)
