"""Faultgraph's Python API. Start with `Workspace`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from faultgraph.wiring.run_options import RunOptions
    from faultgraph.workspace import Workspace
    from faultgraph_cypher.address import Address
    from faultgraph_schema.errors import FaultgraphError

__all__ = ["Address", "FaultgraphError", "RunOptions", "Workspace"]

_MODULES = {
    "Address": "faultgraph_cypher.address",
    "FaultgraphError": "faultgraph_schema.errors",
    "RunOptions": "faultgraph.wiring.run_options",
    "Workspace": "faultgraph.workspace",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `faultgraph --help` needn't wait for pandas and the driver."""
    if name not in _MODULES:
        raise AttributeError(f"module 'faultgraph' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name]), name)
