"""`faultgraph wiring`."""

import typer

from faultgraph.cli.wiring import (
    correcting,
    deciding,
    diagnosing,
    fleet,
    following_up,
    importing,
    listing,
    planning,
    training,
    verdicts,
    watching,
)

app = typer.Typer(help="Diagnose aircraft wiring tests.", no_args_is_help=True)

for command in (
    importing.load,
    importing.add,
    diagnosing.diagnose,
    watching.watch,
    verdicts.verdict,
    following_up.confirm,
    following_up.status,
    following_up.history,
    correcting.withdraw,
    fleet.patterns,
    fleet.marginal,
    fleet.associations,
    planning.require,
    planning.plan,
    deciding.concede,
    deciding.defer,
    deciding.inspect,
    deciding.release,
    training.train,
    training.evaluate,
    importing.simulate,
    fleet.simulate_line,
    listing.aircraft,
    listing.runs,
    training.models,
    training.use,
    training.meta_paths,
    correcting.move,
    correcting.rename,
    correcting.retime,
    correcting.remove,
):
    app.command()(command)
