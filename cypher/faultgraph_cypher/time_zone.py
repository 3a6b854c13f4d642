"""The workspace's time zone, in which a time with no offset is taken."""

from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import tzlocal

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import FaultgraphError

_CYPHER = statements_beside(__file__)


def read_zone(tx: Transaction) -> ZoneInfo:
    """This machine's, until one is stored."""
    return _stored_zone(tx.value(_CYPHER["read"]) or tzlocal.get_localzone_name() or "UTC")


def kept_zone(tx: Transaction) -> ZoneInfo:
    """The first time that is stored fixes the zone, so that all machines then read times alike."""
    if name := tx.value(_CYPHER["read"]):
        return _stored_zone(name)
    zone = read_zone(tx)
    tx.run(_CYPHER["store"], name=zone.key)
    return zone


def store_zone(tx: Transaction, name: str) -> None:
    tx.run(_CYPHER["store"], name=_as_spelt(name))


def _stored_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError:  # an earlier release stored it as it was typed
        return ZoneInfo(_as_spelt(name))


def _as_spelt(name: str) -> str:
    """Windows finds a zone's file in any letter case, and Linux doesn't."""
    zones = {zone.lower(): zone for zone in available_timezones()}
    if (spelt := zones.get(name.lower().replace("\\", "/"))) is None:
        raise FaultgraphError(f"'{name}' isn't a time zone, such as Europe/Paris.")
    return spelt
