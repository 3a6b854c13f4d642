"""A fleet on one page that needs nothing else, for a weekly meeting."""

import datetime

from faultgraph.templates import report_beside
from faultgraph.wiring.fleet.analysing import fleet
from faultgraph.wiring.store import WiringStore

_MOST_WIRES_DRAWN = 6


def fleet_report(store: WiringStore, aircraft: str) -> str:
    from plotly.offline import get_plotlyjs

    from faultgraph.wiring.fleet import charts

    found = fleet(store, aircraft)
    return report_beside(__file__).render(
        fleet=found,
        charts=charts,
        drawn=found.marginal["sigmas"].nlargest(_MOST_WIRES_DRAWN).index,
        plotly=get_plotlyjs(),
        now=f"{datetime.datetime.now():%Y-%m-%d %H:%M}",
    )
