"""A loss of writes, which holds up every aircraft and every rig until it is acknowledged."""

from faultgraph.workspace import Workspace
from faultgraph_schema.errors import ConflictError


def lost_writes(workspace: Workspace) -> list[str]:
    """The aircraft and rigs that are waiting."""
    return [*workspace.wiring.lost_writes(), *workspace.rudder.lost_writes()]


def acknowledge_loss(workspace: Workspace, by: str | None, reason: str | None) -> list[str]:
    """For all of those, which it returns."""
    sides = [side for side in (workspace.wiring, workspace.rudder) if side.lost_writes()]
    if not sides:
        raise ConflictError("No loss of writes is waiting to be acknowledged.")
    return [name for side in sides for name in side.acknowledge_loss(by=by, reason=reason)]
