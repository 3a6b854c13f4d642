"""Where the names in a result lead to in the app."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from faultgraph.layout import Link, Links, Mentions, Row
from faultgraph_schema.wiring.about import ItemKind
from faultgraph_schema.wiring.record_tables import Verdict

_MOST_LINKS = 40


def run_address(verdict: Verdict, run: str) -> dict[str, str]:
    serial = {"serial": verdict.serial} if verdict.serial else {}
    return {"aircraft": verdict.aircraft, "run": run, **serial}


def airframe_link(label: str, aircraft: str, serial: object, run: str) -> Link:
    """To its page in the app. With no serial, a run and its retests are an airframe."""
    which = {"serial": serial} if isinstance(serial, str) else {"run": run}
    return Link(label, "airframe", {"aircraft": aircraft, **which})


def about_link(aircraft: str, name: str, kind: str | None = None) -> Link:
    """To the app's page for a wire, part, plug or tester connector."""
    return Link(
        name, "about", {"aircraft": aircraft, "name": name} | ({"kind": kind} if kind else {})
    )


def about_links(lead: str, aircraft: str, named: Iterable[tuple[str, str]]) -> Links:
    """The same for each of these kinds and names."""
    onward: list[Link | str] = [about_link(aircraft, name, kind) for kind, name in named]
    if len(onward) > _MOST_LINKS:
        onward[_MOST_LINKS:] = [f"and {len(onward) - _MOST_LINKS:,} more"]
    return Links(lead, onward)


def owed_mentions(aircraft: str, owed: Row) -> Mentions:
    """What a row of `UNPROVED` says, with its wire, part and pins."""
    kinds = {"item": None, "node": ItemKind.PIN, "other": ItemKind.PIN}
    named = [about_link(aircraft, owed[name], kind) for name, kind in kinds.items() if owed[name]]
    return Mentions(owed["what"], named)


class EntryMentions:
    """What an airframe's events say, with the things of `ENTRY_PLACES` that each is on."""

    def __init__(self, aircraft: str, places: pd.DataFrame | None) -> None:
        self._links: defaultdict[str, list[Link]] = defaultdict(list)
        for event, kind, name in [] if places is None else places.itertuples(index=False):
            self._links[event].append(about_link(aircraft, name, kind))

    def what(self, event: Row) -> Mentions:
        return Mentions(event["what"], self._links[event["event"]])


def wire_name(wire: Row) -> str:
    return f"{wire['from']} to {wire['to']}" if pd.notna(wire["to"]) else str(wire["from"])


def wire_address(wire: Row) -> dict[str, str]:
    """What names it in a link to the app's Fleet page."""
    return {"serial": wire["serial"], "wire": f"{wire_name(wire)} {wire['test']}"}


def wire_link(aircraft: str, wire: Row) -> Link:
    """To a marginal wire's chart in the app, against the same wire on other airframes."""
    address = {"aircraft": aircraft, "view": "wires"} | wire_address(wire)
    return Link(wire_name(wire), "fleet", address)
