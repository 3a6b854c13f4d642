"""`faultgraph rudder …`"""

import typer

from faultgraph.cli.rudder import diagnosis, intake, runs, training, units

app = typer.Typer(help="Diagnose test rigs, such as an electric rudder's.", no_args_is_help=True)
for command in (
    intake.describe,
    intake.load,
    intake.add,
    training.train,
    diagnosis.diagnose,
    diagnosis.watch,
    diagnosis.verdict,
    units.trend,
    units.failed,
    units.reset,
    training.evaluate,
    intake.simulate,
    runs.confirm,
    runs.history,
    runs.withdraw,
    runs.rename,
    runs.move,
    runs.remove,
):
    app.command()(command)
app.command("list")(runs.list_stored)
app.command("show")(runs.show_run)
app.add_typer(training.models, name="models")
