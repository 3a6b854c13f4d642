"""The workspace's time zone, in which a time with no offset is taken."""

from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzlocal

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import FaultgraphError

_CYPHER = statements_beside(__file__)


def read_zone(tx: Transaction) -> ZoneInfo:
    """This machine's, until one is stored."""
    return ZoneInfo(tx.value(_CYPHER["read"]) or tzlocal.get_localzone_name() or "UTC")


def kept_zone(tx: Transaction) -> ZoneInfo:
    """The first time that is stored fixes the zone, so that all machines then read times alike."""
    if name := tx.value(_CYPHER["read"]):
        return ZoneInfo(name)
    zone = read_zone(tx)
    store_zone(tx, zone.key)
    return zone


def store_zone(tx: Transaction, name: str) -> None:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise FaultgraphError(f"'{name}' isn't a time zone, such as Europe/Paris.") from error
    tx.run(_CYPHER["store"], name=name)
