"""A fleet on one page that needs nothing else, for a weekly meeting."""

import datetime
from pathlib import Path

from faultgraph.wiring.fleet.analysing import fleet
from faultgraph.wiring.store import WiringStore

_MOST_WIRES_DRAWN = 6


def fleet_report(store: WiringStore, aircraft: str) -> str:
    import jinja2
    from plotly.offline import get_plotlyjs

    from faultgraph.wiring.fleet import charts

    found = fleet(store, aircraft)
    template = jinja2.Template(
        Path(__file__).with_name("report.html").read_text(encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return template.render(
        fleet=found,
        charts=charts,
        drawn=found.marginal["sigmas"].nlargest(_MOST_WIRES_DRAWN).index,
        plotly=get_plotlyjs(),
        now=f"{datetime.datetime.now():%Y-%m-%d %H:%M}",
    )
