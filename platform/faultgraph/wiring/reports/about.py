"""One wire, part, plug or tester connector laid out, with a control chart for each reading."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from faultgraph.layout import (
    Block,
    Chart,
    Counts,
    Headings,
    Hint,
    Link,
    Links,
    Listing,
    Page,
    Row,
    Section,
    Sentence,
    Tone,
    records,
)
from faultgraph.layout.html import report_html
from faultgraph.wiring.diagnosis.results import reading_text
from faultgraph.wiring.reports.links import about_link, about_links, airframe_link
from faultgraph_schema.wiring.about import FEWEST_FOR_CPK, SAME_READING, About, ItemKind
from faultgraph_schema.wiring.classes import COLOURS
from faultgraph_schema.wiring.record_tables import FaultState
from faultgraph_schema.wiring.tables import EXACT

if TYPE_CHECKING:
    import plotly.graph_objects as go

_MOST_CHARTS, _MOST_PRINTED = 4, 20
_CALLED = {ItemKind.EQUIPMENT: "tester equipment", ItemKind.PIN: "pin"}
_IN_THE_REPORT = "--report has them all"


def report_of(item: About) -> str:
    """All of it on one page that needs nothing else."""
    sections = [summary_section(item), *table_sections(item), charts_section(item)]
    return report_html(title(item), [Page(title(item), sections)])


def title(item: About) -> str:
    return f"{item.aircraft}, {_CALLED.get(item.kind, item.kind)} {item.name}"


def summary_section(item: About) -> Section:
    """What it is, and how often it has gone wrong."""
    faults, standing = item.faults, item.dispositions[~item.dispositions["withdrawn"]]
    counts = {
        "airframes read": item.readings["airframe"].nunique(),
        "faults": len(faults),
        "still open": int((faults["state"] != FaultState.CLEARED).sum()),
        "repairs": int(faults["repair"].notna().sum()),
        "concessions": int((standing["type"] == "concession").sum()),
    }
    design = {name.replace("_", " ").capitalize(): name for name in item.design}
    blocks: list[Block] = [Counts(counts)]
    if len(design) > 1:
        blocks.append(Listing(item.design, design, "g", name="Design"))
    if len(item.neighbours):
        blocks.append(about_links("Joined to:", item.aircraft, item.neighbours.itertuples(False)))
    for kind in item.namesakes:
        other = about_link(item.aircraft, item.name, kind)
        blocks.append(Links(f"The {_CALLED.get(kind, kind)} of this name:", [other]))
        blocks.append(Hint(f"--kind {kind} shows the {_CALLED.get(kind, kind)} of this name."))
    return Section(None, blocks)


def table_sections(item: About) -> list[Section]:
    """What went wrong with it, what was decided, and how it reads."""
    return [_faults(item), _dispositions(item), _readings(item)]


def _airframe(item: About, row: Row) -> Link:
    return airframe_link(row["serial"] or row["run"], item.aircraft, row["serial"], row["run"])


def _faults(item: About) -> Section:
    columns: Headings = {
        "Serial": partial(_airframe, item),
        "Revision": "revision",
        "No.": lambda fault: f"F{fault['number']}",
        "First seen": "first_seen",
        "Cause": lambda fault: Sentence(fault["cause"], colour=COLOURS.get(fault["diagnosis"])),
        "Where": "where",
        "Here?": lambda fault: "possibly" if fault["tied"] else "yes",
        "State": "state",
        "Repair": "repair",
    }
    newest_first = item.faults[::-1]
    listed = Listing(newest_first, columns, most=_MOST_PRINTED, others=_IN_THE_REPORT)
    return Section("Faults and repairs", [listed])


def _dispositions(item: About) -> Section:
    columns: Headings = {
        "Serial": partial(_airframe, item),
        "Event": "event",
        "Type": lambda made: f"withdrawn {made['type']}" if made["withdrawn"] else made["type"],
        "What": "what",
        "Reference": "reference",
        "Reason": "reason",
        "By": "by",
        "Recorded": "recorded",
    }
    listed = Listing(item.dispositions[::-1], columns, most=_MOST_PRINTED, others=_IN_THE_REPORT)
    return Section("Concessions and other entries", [listed])


def _readings(item: About) -> Section:
    """Each of its readings over all airframes, with its limits and its Cpk."""
    if item.capability.empty:
        return Section(None, [Sentence("No test has read it yet.", Tone.QUIET)])

    def amount(column: str, row: Row) -> str | None:
        if row[column] is None:
            return None
        if row["unit"]:
            return f"{row[column]:.4g} {row['unit']}"
        return reading_text(EXACT, float(f"{row[column]:.4g}"), "")

    columns: Headings = {
        "Reading": reading_name,
        "Airframes": "airframes",
        "Failed": "failed",
        "Values": "values",
        "Mean": partial(amount, "mean"),
        "Min. limit": partial(amount, "min"),
        "Max. limit": partial(amount, "max"),
        "Cpk": "cpk",
    }
    method = (
        f"Cpk needs {FEWEST_FOR_CPK} values, and about 25 to be trusted. Each airframe's first "
        "reading counts. An open circuit has no value, so read Cpk together with the failures."
    )
    listed = Listing(item.capability, columns, ".2f", most=_MOST_PRINTED, others=_IN_THE_REPORT)
    return Section("Readings", [listed, Sentence(method, Tone.QUIET)])


def reading_name(row: Row) -> str:
    ends = f"{row['node']} to {row['other']}" if row["other"] else row["node"]
    return f"{ends}, {row['kind']}" + (f", {row['operated']} operated" if row["operated"] else "")


def charts_section(item: About, numbers: Iterable[int] = range(_MOST_CHARTS)) -> Section:
    """Control charts of these rows of its `capability`."""
    rows = records(item.capability)
    cards = [
        Section(reading_name(rows[n]), [Chart(partial(_chart, item, n), f"control chart {n}")])
        for n in numbers
        if n < len(rows)
    ]
    return Section(None, cards)


def _chart(item: About, number: int) -> "go.Figure":
    from faultgraph.wiring.fleet.charts import control_chart

    series = item.capability.iloc[[number]]
    return control_chart(item.readings.merge(series[SAME_READING]), series.iloc[0])
