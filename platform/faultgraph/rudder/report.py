"""A rig's verdicts as one page to hand over."""

import datetime
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from faultgraph.rudder import charts
from faultgraph.rudder.browsing import bands
from faultgraph.rudder.catalogue import class_colours, find_rig, is_outdated
from faultgraph.rudder.trends import Trend, trend
from faultgraph.rudder.verdicts import list_runs, verdict
from faultgraph.store import Store
from faultgraph.templates import report_beside
from faultgraph_cypher import model_store
from faultgraph_cypher.rudder import runs as run_store
from faultgraph_schema.rudder.tables import UNJUDGED, WITHIN

# Every run has its row, and so many a section, those that aren't healthy first.
_MOST_SECTIONS, _MOST_SIGNALS = 40, 4


def report(store: Store, rig: str, runs: Iterable[str] | None = None) -> str:
    """One HTML page that needs nothing else, of the runs named or of all."""
    found, table = find_rig(store, rig), list_runs(store, rig)
    if runs is not None:
        names = [runs] if isinstance(runs, str) else list(runs)
        store.database.read(lambda tx: run_store.require_runs(tx, found, names))
        table = table[table["run"].isin(names)]
    diagnosed = table.dropna(subset="verdict").sort_values("healthy", kind="stable")
    model = store.database.read(lambda tx: model_store.current_model(tx, found.key))
    has_model = model and not is_outdated(model)
    return report_beside(__file__).render(
        rig=rig,
        healthy=found.description.healthy,
        written=datetime.datetime.now(),
        runs=table.astype(object).where(table.notna(), None).to_dict("records"),
        sections=[_section(store, rig, name) for name in diagnosed["run"][:_MOST_SECTIONS]],
        left_out=max(len(diagnosed) - _MOST_SECTIONS, 0),
        trends=_trends(trend(store, rig, around=table["run"])) if has_model else [],
        colours=class_colours(store, rig),
        width=charts.WIDTH,
        height=charts.HEIGHT,
    )


def _section(store: Store, rig: str, run: str) -> dict[str, Any]:
    said, readings = verdict(store, rig, run), bands(store, rig, run)
    readings["marked"] = ~readings["status"].isin([WITHIN, UNJUDGED])
    # A healthy run shows the signals that came nearest to the edge of their bands.
    reach = (readings["value"] - readings["expected"]).abs() / (readings["high"] - readings["low"])
    nearest = reach.groupby(readings["parameter"]).mean().sort_values(ascending=False).index
    named = [*said.drivers["parameter"], *said.broken_relations["parameter"]]
    shown = [name for name in dict.fromkeys(named) if name in nearest][:_MOST_SIGNALS]
    signals = []
    for name in list(dict.fromkeys([*shown, *nearest]))[: 2 if len(shown) <= 2 else _MOST_SIGNALS]:
        its = readings[readings["parameter"] == name]
        counts = its.loc[its["status"] != WITHIN, "status"].value_counts()
        remark = ", ".join(f"{status} in {count:,}" for status, count in counts.items())
        title = f"{name}: {remark or 'within its band'}"
        signals.append(charts.chart(title, its, "moment 1", f"{said.moments:,}"))
    return {"verdict": said, "signals": signals}


def _trends(found: Trend) -> list[dict[str, Any]]:
    sections = []
    for unit, its in found.runs.groupby("unit", dropna=False):
        points = its.assign(value=its["distance"], low=0.0, high=1.0)
        points["marked"] = its["warning"] | (its["distance"] > 1)
        title = f"{'The rig' if pd.isna(unit) else unit}: distance from healthy, run by run"
        own = replace(found, runs=its, moving=found.moving[found.moving["unit"].isin([unit])])
        sections.append(
            {
                "chart": charts.chart(title, points, its["run"].iloc[0], its["run"].iloc[-1]),
                "warnings": own.warnings,
                "earlier": own.earlier_warnings,
                "latest": its.iloc[-1].dropna().to_dict(),
            }
        )
    return sections
