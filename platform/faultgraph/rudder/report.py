"""A rig's verdicts as one page to hand over."""

import datetime
from collections.abc import Iterable

import pandas as pd

from faultgraph.layout import Block, Drawing, Listing, Page, Row, Section, Sentence, Tone
from faultgraph.layout.html import report_html
from faultgraph.rudder import layouts
from faultgraph.rudder.browsing import bands_of
from faultgraph.rudder.catalogue import is_outdated, known_classes
from faultgraph.rudder.charts import over_band
from faultgraph.rudder.trends import Trend, trend_of
from faultgraph.rudder.units import Followed, follow_around
from faultgraph.rudder.verdicts import RunVerdict, verdict_of
from faultgraph.store import Store
from faultgraph_cypher.rudder import rigs
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.rudder.tables import UNJUDGED, WITHIN
from faultgraph_schema.rudder.verdicts import colours

# Every run has its row, and so many a section, those that aren't healthy first.
_MOST_SECTIONS = 40
_FEW_SIGNALS, _MOST_SIGNALS = 2, 4


def report(store: Store, rig: str, runs: Iterable[str] | None = None) -> str:
    """One HTML page that needs nothing else, of the runs named or of all."""
    names = None if runs is None else [runs] if isinstance(runs, str) else list(runs)
    return store.database.read(lambda tx: report_of(tx, rig, names))[1]


def report_of(tx: Transaction, rig: str, names: list[str] | None) -> tuple[list[RunVerdict], str]:
    """The verdicts of the runs that get a section, and the page."""
    followed = follow_around(tx, rigs.require_rig(tx, rig), names)
    listed = followed.runs if names is None else followed.runs[followed.runs["run"].isin(names)]
    diagnosed = listed.dropna(subset="verdict").sort_values("healthy", kind="stable")["run"]
    verdicts = [verdict_of(tx, followed, run) for run in diagnosed[:_MOST_SECTIONS]]
    sections = [_overview(listed, known_classes(tx, followed.rig))]
    for model in followed.models:
        if model.current and not is_outdated(model):
            sections.append(_trends(trend_of(followed, model.name)))
    sections += [_run(tx, followed, said) for said in verdicts]
    if left_out := len(diagnosed) - len(verdicts):
        more = Sentence(f"{left_out:,} more runs are in the table alone.", Tone.QUIET)
        sections.append(Section(None, [more]))
    return verdicts, report_html(f"Verdicts: {rig}", [Page(f"Verdicts: {rig}", sections)])


def _overview(listed: pd.DataFrame, classes: list[str]) -> Section:
    palette = colours(classes, classes[0])

    def verdict(run: Row) -> Sentence:
        named = ", and ".join([run["name"] or "not diagnosed", *run["also"]])
        return Sentence(named, colour=palette.get(run["verdict"]))

    columns: layouts.Headings = {
        "Run": "run",
        "Unit": "unit",
        "Date": lambda run: run["date"] and run["date"].date(),
        "Health": layouts.standing,
        "Verdict": verdict,
        "Share": lambda run: None if run["share"] is None else f"{run['share']:.0%}",
        "Onset": "onset",
        "Shown by": lambda run: next(iter(run["drivers"]), None),
        "Found by people": lambda run: ", ".join(run["confirmed"] or run["labels"]) or None,
        "Model": "model",
    }
    written = f"Written {datetime.datetime.now():%Y-%m-%d %H:%M}."
    return Section(
        None,
        [
            Sentence(f"{written} The diagnosis is advice, and certifies nothing.", Tone.QUIET),
            Sentence(f"Healthy: {listed['healthy'].sum()} of {len(listed)} runs.", Tone.STRONG),
            Listing(listed, columns, name="Runs"),
        ],
    )


def _trends(trend: Trend) -> Section:
    key = "The green band is the healthy range. A dot marks a warning, or a run outside it."
    blocks: list[Block] = [Sentence(key, Tone.QUIET)]
    blocks += [Sentence(drifted, Tone.WARNING) for drifted in trend.stand]
    for unit, its in trend.by_unit():
        runs = its.runs
        marked = runs["warning"] | (runs["distance"] > 1)
        points = runs.assign(value=runs["distance"], low=0.0, high=1.0, marked=marked)
        line = over_band(points, runs["run"].iloc[0], runs["run"].iloc[-1])
        drawing = Drawing("Distance from healthy, run by run", line)
        blocks.append(Section(unit or "The rig", [*layouts.unit_outlook(its), drawing]))
    return Section("Trend", blocks)


def _run(tx: Transaction, followed: Followed, said: RunVerdict) -> Section:
    its_own_first = sorted(followed.models, key=lambda model: model.name != said.model)
    models = [model for model in its_own_first if model.name == said.model or model.current]
    bands = bands_of(tx, followed.rig, followed.stored[said.run], models)
    bands["marked"] = ~bands["status"].isin([WITHIN, UNJUDGED])
    named = {*said.drivers["parameter"], *said.changed, *said.broken_relations["parameter"]}
    count = _MOST_SIGNALS if len(named) > _FEW_SIGNALS else _FEW_SIGNALS
    drawings = []
    for name in layouts.telling_signals(bands, said)[:count]:
        signal = bands[bands["parameter"] == name]
        line = over_band(signal, "moment 1", f"{said.moments:,}")
        drawings.append(Drawing(f"{name}: {layouts.signal_state(signal, said.changed)}", line))
    return Section(said.run, [*layouts.answer(said), *drawings, *layouts.explanation(said)])
