"""`faultgraph db`: the workspace's Neo4j."""

from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli.console import say, workspace
from faultgraph.cli.outcomes import By
from faultgraph_schema.errors import FaultgraphError

app = typer.Typer(
    help="The workspace's Neo4j: connect to it, stop it, back it up.", no_args_is_help=True
)


@app.command()
def status(context: typer.Context) -> None:
    """Say whether the server runs, and how to connect another client."""
    here = workspace(context)
    say(f"Workspace: {here.folder}")
    if here.is_private and here.server.address() is None:
        say("Server:    private, stopped (any command that needs it starts it)")
        return
    address = here.database.address
    say(f"Server:    {'private' if here.is_private else 'from NEO4J_URI'}, running")
    say(f"URI:       {address.uri}")
    say(f"User:      {address.username}")
    say(f"Password:  in {here.server.password_file if here.is_private else 'NEO4J_PASSWORD'}")
    say(f"Database:  {address.database or 'the default'}")


@app.command()
def start(context: typer.Context) -> None:
    """Start the private server, fetching Neo4j first if need be."""
    workspace(context).database.address  # noqa: B018 (connecting starts it)
    status(context)


@app.command()
def stop(context: typer.Context) -> None:
    """Stop the private server."""
    here = workspace(context)
    if not here.is_private:
        raise FaultgraphError("NEO4J_URI names your own server, which Faultgraph leaves running.")
    say("Stopped." if here.server.stop() else "It wasn't running.")


@app.command()
def backup(
    context: typer.Context,
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the file.")] = False,
) -> None:
    """Write everything, models and confirmed causes too, to one file."""
    say(f"Wrote {_counted(workspace(context).backup(file, replace=replace))} to {file}.")


@app.command()
def restore(
    context: typer.Context,
    file: Path,
    replace: Annotated[
        bool, typer.Option("--replace", help="Lose what the workspace holds now.")
    ] = False,
) -> None:
    """Fill an empty workspace from a backup."""
    say(f"Restored {_counted(workspace(context).restore(file, replace=replace))}.")


@app.command()
def time_zone(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="As Europe/Paris.")] = None,
) -> None:
    """Show, or set, the zone in which a log's time is taken where it has no offset."""
    say(f"Times with no offset are taken in {workspace(context).time_zone(name)}.")


@app.command()
def acknowledge(
    context: typer.Context,
    by: By = None,
    reason: Annotated[str | None, typer.Option(help="What was entered again.")] = None,
) -> None:
    """After the store has lost writes, say that they are made good. Until then none is clear."""
    from faultgraph.losses import acknowledge_loss

    waiting = acknowledge_loss(workspace(context), by, reason)
    say(f"Acknowledged for {', '.join(waiting)}.")


def _counted(counts: dict[str, int]) -> str:
    return " and ".join(f"{count:,} {what}" for what, count in counts.items())
