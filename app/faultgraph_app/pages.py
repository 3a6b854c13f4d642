"""The pages, in the order of the menu. A path never changes, since links hold it."""

from faultgraph_app.views import cypher, importing, models, overview
from faultgraph_app.views.rigs import run as rig_run
from faultgraph_app.views.wiring import airframe, explorer, fleet, plan, work_list

PAGES = {
    "overview": ("Overview", overview.show),
    "airframe": ("Airframe", airframe.show),
    "work-list": ("Work list", work_list.show),
    "plan": ("Plan", plan.show),
    "fleet": ("Fleet", fleet.show),
    "explorer": ("Explorer", explorer.show),
    "rudder": ("Rudder", rig_run.show),
    "models": ("Models", models.show),
    "import": ("Import", importing.show),
    "cypher": ("Cypher", cypher.show),
}
