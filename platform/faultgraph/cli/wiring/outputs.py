"""The files that wiring commands write."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import pandas as pd

    from faultgraph.wiring.api import Wiring
    from faultgraph_cypher.wiring.runs import Airframe, Run

T = TypeVar("T", bound="Run | Airframe")


def one_of_each_airframe(runs: Sequence[T]) -> list[T]:
    return list({run.airframe: run for run in runs}.values())


def write_csv(path: Path | None, table: Callable[[T], "pd.DataFrame"], runs: Sequence[T]) -> None:
    from faultgraph.exports import append_csv, replacing

    if path:
        with replacing(path) as stream:
            for number, run in enumerate(runs):
                append_csv(stream, table(run), header=number == 0)


def write_owed(
    wiring: "Wiring",
    runs: Sequence["Run | Airframe"],
    retest: Path | None,
    retest_rows: Path | None,
    workbook: Path | None,
    report: Path | None,
) -> None:
    """What the airframes of these runs owe now."""
    import pandas as pd

    from faultgraph.exports import replacing

    write_csv(retest, wiring.retest_list, one_of_each_airframe(runs))
    if retest_rows:
        # Together, since only some airframes' programs may have columns for volts.
        programs = pd.concat(map(wiring.retest_rows, one_of_each_airframe(runs)))
        write_csv(retest_rows, lambda _: programs, runs[:1])
    if workbook:
        with replacing(workbook) as stream:
            stream.write(wiring.workbook(runs))
    if report:
        with replacing(report) as stream:
            stream.write(wiring.report(runs).encode())
