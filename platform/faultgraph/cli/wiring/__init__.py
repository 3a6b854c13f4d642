"""`faultgraph wiring`."""

import typer

from faultgraph.cli.wiring import diagnosing, following_up, importing, listing, training

app = typer.Typer(help="Diagnose aircraft wiring tests.", no_args_is_help=True)

for command in (
    importing.load,
    importing.add,
    diagnosing.diagnose,
    following_up.confirm,
    following_up.status,
    training.train,
    training.evaluate,
    importing.simulate,
    listing.aircraft,
    listing.runs,
    training.models,
    training.use,
    training.meta_paths,
    listing.remove,
):
    app.command()(command)
