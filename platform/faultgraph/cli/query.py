"""`faultgraph query`: Cypher, or a cookbook query by its name."""

import json
from enum import StrEnum
from typing import Annotated, Any

import typer

from faultgraph.cli.console import pairs, remark, say, say_sections, show, workspace

_INFINITIES = {"Infinity": "Infinity", "-Infinity": "-Infinity"}


class TableFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def query(
    context: typer.Context,
    cypher: Annotated[str | None, typer.Argument(metavar="[CYPHER|NAME]")] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(
            metavar="K=V", help="In your own Cypher, V is JSON if it reads as that, else text."
        ),
    ] = None,
    format: TableFormat = TableFormat.TABLE,
    write: Annotated[bool, typer.Option("--write", help="Let the query change things.")] = False,
    source: Annotated[
        bool, typer.Option("--show", help="Print a cookbook query's Cypher.")
    ] = False,
    schema: Annotated[
        bool,
        typer.Option("--schema", help="Describe the graph, or the label or relationship named."),
    ] = False,
) -> None:
    """Run Cypher or a cookbook query, read-only. With neither, list the cookbook."""
    from faultgraph.exports import csv_text

    if schema:
        from faultgraph import graph_guide

        say_sections(graph_guide.entry(cypher) if cypher else graph_guide.overview())
        return
    here = workspace(context)
    cookbook = here.cookbook()
    if cypher is None:
        for recipe in cookbook.values():
            names = (p.name if p.default is None else f"[{p.name}]" for p in recipe.parameters)
            say(f"{recipe.name}  {' '.join(names)}\n    {recipe.purpose}")
        return
    if source and cypher in cookbook:
        say(cookbook[cypher].cypher.rstrip())
        return

    given = pairs("--param", param)
    parameters = given if cypher in cookbook else {name: _value(v) for name, v in given.items()}
    result = here.run_query(cypher, parameters, write=write)
    table = result.table
    if format == TableFormat.JSON:
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        # JSON has no infinity. As null, an open reading would look like none at all.
        strict = json.loads(json.dumps(rows), parse_constant=_INFINITIES.get)
        print(json.dumps(strict, indent=1))
    elif len(table.columns) and format == TableFormat.CSV:
        print(csv_text(table), end="")
    elif len(table.columns):
        show(table, digits=None)
    if result.plan:
        remark(result.plan)
    if result.changes:
        remark(", ".join(f"{what.replace('_', ' ')}: {n}" for what, n in result.changes.items()))


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
