"""Every rig unit at a glance: its latest verdict, and which way it is going."""

from faultgraph.layout import Section
from faultgraph.rudder import layouts
from faultgraph_app import text
from faultgraph_app.connection import workspace


def show(search: str) -> None:
    units = text.matching(workspace().rudder.units(), ["rig", "unit", "run"], search)
    text.sections([Section("Rig units", [layouts.units_table(units)])])
