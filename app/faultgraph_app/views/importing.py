"""Upload files, see how they would be read, then store and diagnose them."""

from faultgraph_app import links, text
from faultgraph_app.views.rigs import importing as rigs
from faultgraph_app.views.wiring import intake as wiring

_KINDS = {
    "topology": ("Aircraft topology", wiring.topology),
    "runs": ("Wiring test runs", wiring.runs),
    "rig": ("Rig tables", rigs.tables),
}


def show() -> None:
    asking, answer = text.beside(2, 3)
    with asking:
        kind = links.choose(
            "Import", list(_KINDS), lambda one: {"what": one}, shown=lambda one: _KINDS[one][0]
        )
    _KINDS[kind][1](asking, answer)
