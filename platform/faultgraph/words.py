"""What programs built on the API need of the lower packages: types, classes, colours, helpers."""

from faultgraph_cypher.queries import QueryResult
from faultgraph_cypher.recipes import Recipe
from faultgraph_cypher.server.windows import keep_private
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_schema.errors import InputError, NotFoundError, Remedy, ServerError
from faultgraph_schema.wiring.about import About, ItemKind
from faultgraph_schema.wiring.classes import COLOURS, FAULTS, PLAIN_NAMES, SUCCESS
from faultgraph_schema.wiring.record_tables import Verdict
from faultgraph_schema.wording import counted

__all__ = [
    "COLOURS",
    "FAULTS",
    "PLAIN_NAMES",
    "SUCCESS",
    "About",
    "Airframe",
    "InputError",
    "ItemKind",
    "NotFoundError",
    "QueryResult",
    "Recipe",
    "Remedy",
    "Run",
    "ServerError",
    "Verdict",
    "counted",
    "keep_private",
]
