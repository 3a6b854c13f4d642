"""The files that wiring commands write."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from faultgraph.wiring.api import Wiring
    from faultgraph_cypher.wiring.runs import Run


def one_of_each_airframe(runs: Sequence["Run"]) -> list["Run"]:
    return list({run.airframe: run for run in runs}.values())


def write_csv(
    path: Path | None, table: Callable[["Run"], "pd.DataFrame"], runs: Sequence["Run"]
) -> None:
    from faultgraph.exports import append_csv, replacing

    if path:
        with replacing(path) as stream:
            for number, run in enumerate(runs):
                append_csv(stream, table(run), header=number == 0)


def write_owed(
    wiring: "Wiring",
    runs: Sequence["Run"],
    retest: Path | None,
    retest_rows: Path | None,
    workbook: Path | None,
    report: Path | None,
) -> None:
    """What the airframes of these runs owe now."""
    from faultgraph.exports import replacing

    write_csv(retest, wiring.retest_list, one_of_each_airframe(runs))
    write_csv(retest_rows, wiring.retest_rows, one_of_each_airframe(runs))
    if workbook:
        with replacing(workbook) as stream:
            stream.write(wiring.workbook(runs))
    if report:
        with replacing(report) as stream:
            stream.write(wiring.report(runs).encode())
