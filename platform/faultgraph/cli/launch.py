"""`faultgraph demo` and `faultgraph app`."""

from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli.console import say, show, workspace


def demo(context: typer.Context) -> None:
    """Fill the workspace with a simulated line, aircraft and rudder rig, and diagnose them."""
    from faultgraph.cli.wiring.diagnosis import summarise

    here = workspace(context)
    tests, rig = here.demo()
    say("All of the demo's data is simulated.\n")
    line = here.wiring.airframes(tests[0].aircraft)
    released = line["released_by"].notna().sum()
    say(f"{tests[0].aircraft}: {released} of {len(line)} airframes are released.\n")
    summarise(here.wiring, tests[-1:])
    say(f"\nNew runs of the rudder rig, diagnosed by {rig.model}:")
    show(rig.runs[["run", "verdict", "share", "onset"]].astype({"onset": "Int64"}), digits=2)
    selected = f' --workspace "{here.folder}"' if context.obj else ""
    say(f"\nTo explore it in your browser, run: faultgraph app{selected}")


def app(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: 8501, or else any free port.")
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="NAME", help="The name by which a team reaches this machine.")
    ] = "127.0.0.1",
    sign_in: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The OpenID provider, and people's roles.")
    ] = None,
    cert: Annotated[Path | None, typer.Option(metavar="PEM", help="A TLS certificate.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="PEM", help="Its private key.")] = None,
    proxy: Annotated[
        str | None, typer.Option(metavar="IP", help="The address of a proxy that does the TLS.")
    ] = None,
) -> None:
    """Open the workspace in a browser: for you alone, or for a team that signs in."""
    from importlib.metadata import entry_points

    def announce(words: str) -> None:
        print(words, flush=True)

    serve = entry_points(group="faultgraph.app")["serve"].load()
    where = {"host": host, "sign_in": sign_in, "cert": cert, "key": key, "proxy": proxy}
    serve(workspace(context), port, announce, **where)
