"""`faultgraph rudder …`"""

import typer

from faultgraph.cli.rudder import (
    confirming,
    diagnosing,
    importing,
    listing,
    training,
    watching,
    wear,
)

app = typer.Typer(help="Diagnose test rigs, such as an electric rudder's.", no_args_is_help=True)
for command in (
    importing.describe,
    importing.load,
    importing.add,
    training.train,
    diagnosing.diagnose,
    watching.watch,
    diagnosing.verdict,
    wear.trend,
    wear.failed,
    training.evaluate,
    importing.simulate,
    confirming.confirm,
    confirming.history,
    confirming.withdraw,
    listing.rename,
    listing.move,
    listing.remove,
):
    app.command()(command)
app.command("list")(listing.list_stored)
app.command("show")(listing.show_run)
app.add_typer(training.models, name="models")
