"""Every rig unit at a glance: its latest verdict, and which way it is going."""

from faultgraph.layout import Section, records
from faultgraph.rudder import layouts
from faultgraph_app import text
from faultgraph_app.connection import workspace


def show(search: str) -> None:
    rudder = workspace().rudder
    units = text.matching(rudder.units(), ["rig", "unit", "run"], search)
    healthy = rudder.rigs().set_index("rig")["healthy"]
    standings = {
        (rig, run["run"]): layouts.standing(run, healthy[rig])
        for rig in set(units["rig"])
        for run in records(rudder.runs(rig))
    }
    units = units.assign(
        standing=[standings[it] for it in zip(units["rig"], units["run"], strict=True)]
    )
    text.sections([Section("Rig units", [layouts.units_table(units)])])
