"""A fleet laid out: its patterns, its marginal wires and its associations."""

import datetime
from collections.abc import Iterable
from functools import partial

import pandas as pd

from faultgraph.layout import (
    Badge,
    Block,
    Chart,
    Headings,
    Link,
    Links,
    Listing,
    Page,
    Row,
    Section,
    Sentence,
    Tone,
)
from faultgraph.layout.html import report_html
from faultgraph.wiring.fleet import charts
from faultgraph.wiring.fleet.analysing import Fleet, fleet
from faultgraph.wiring.reports.links import about_links, airframe_link, wire_link, wire_name
from faultgraph.wiring.store import WiringStore
from faultgraph_schema.wiring.about import ItemKind

_MOST_WIRES_DRAWN = 6
_MOST_LINKS = 200
# How the explorer calls each sort of member.
_EXPLORED_AS = {"pin": "node", "plug": "plug", "equipment": "equipment"}


def fleet_report(store: WiringStore, aircraft: str) -> str:
    """The whole fleet on one page that needs nothing else, for a weekly meeting."""
    found = fleet(store, aircraft)
    counts = (
        f"Airframes: {len(found.airframes)}. Patterns: {len(found.patterns)}. Marginal wires: "
        f"{len(found.marginal)}. Written {datetime.datetime.now():%Y-%m-%d %H:%M}."
    )
    places = charts.hot_spots(found)
    worst = found.marginal["sigmas"].nlargest(_MOST_WIRES_DRAWN).index
    sections = [
        Section(None, [Sentence(counts, Tone.QUIET)]),
        too_few(found),
        patterns_section(found),
        Section("Where the real faults are", [Chart(lambda: places, "map")] if places else []),
        causes_section(found),
        marginal_section(found, found.marginal),
        Section(None, [wire_section(found, wire) for wire in worst]),
        associations_section(found),
    ]
    title = f"{aircraft}: the fleet"
    return report_html(title, [Page(title, sections)])


def too_few(fleet: Fleet) -> Section:
    """What can't be said yet, for want of airframes."""
    return Section(None, [Sentence(fleet.too_few, Tone.WARNING)] if fleet.too_few else [])


def patterns_section(fleet: Fleet) -> Section:
    """A card for each standing cause, the strongest first."""
    if fleet.patterns.empty:
        none = f"No pattern: chance explains the faults of these {len(fleet.airframes)} airframes."
        return Section(None, [] if fleet.too_few else [Sentence(none)])
    cards = [_pattern(fleet, number) for number in range(len(fleet.patterns))]
    return Section(f"Standing causes ({len(cards)})", cards)


def causes_section(fleet: Fleet) -> Section:
    return Section("Causes", [Chart(partial(charts.pareto, fleet), "pareto")])


def marginal_section(fleet: Fleet, wires: pd.DataFrame) -> Section:
    """These of the fleet's marginal wires, the worst first."""
    if wires.empty:
        none = "No wire is far from the same wire on other airframes."
        return Section(None, [] if fleet.too_few else [Sentence(none)])
    airframes = {name: _airframe_link(fleet, name) for name in wires["serial"].unique()}
    columns: Headings = {
        "Serial": lambda wire: airframes[wire["serial"]],
        "Wire": partial(wire_link, fleet.aircraft),
        "Test": "test",
        "Ohms": "ohms",
        "Expected": "expected",
        "Sigmas": "sigmas",
        "Run": "run",
    }
    why = "These pass, but are far from the same wire on other airframes."
    listed = Listing(wires.sort_values("sigmas", ascending=False), columns, ".3g")
    return Section("Marginal wires", [Sentence(why, Tone.QUIET), listed])


def wire_section(fleet: Fleet, number: int) -> Section:
    """One marginal wire, drawn against the same wire on the other airframes."""
    wire = fleet.marginal.loc[number]
    drawn = Chart(partial(charts.against_siblings, fleet, number), "siblings")
    ends = wire[["from", "to"]].dropna()
    onward = explorer_links(fleet, wire["serial"], "node", ends, wire["run"])
    about = about_links("On all serials:", fleet.aircraft, [(ItemKind.PIN, end) for end in ends])
    return Section(f"Serial {wire['serial']}, {wire_name(wire)}", [drawn, onward, about])


def associations_section(fleet: Fleet) -> Section:
    def ratio(row: Row) -> Badge | str | None:
        if row["ratio"] is None:
            return None
        words = f"{row['ratio']:.3g} ({row['ratio_low']:.3g} to {row['ratio_high']:.3g})"
        return Badge(words, Tone.BAD) if row["ratio_low"] > 1 else words

    columns: Headings = {
        "Meta-path": "meta_path",
        "Paper's score": "score",
        "TN-GTN's weight": "weight",
        "Cause": "cause",
        "Pairs": "pairs",
        "Ratio": ratio,
    }
    meaning = (
        "The ratio is how much likelier a pin is to fail where its partner has the same fault. "
        "The paper's score is the least that it gives such partners. The weight is the current "
        "model's."
    )
    return Section(
        "Associations", [Sentence(meaning, Tone.QUIET), Listing(fleet.associations, columns)]
    )


def explorer_links(
    fleet: Fleet, airframe: str, kind: str, names: Iterable[str], run: str | None = None
) -> Links:
    """To these pins, plugs or equipment, in that run of the airframe or else in its first."""
    first = _airframe(fleet, airframe)
    address = {"aircraft": fleet.aircraft, "run": run or first["run"], "kind": kind}
    if pd.notna(first["serial"]):
        address["serial"] = first["serial"]
    onward: list[Link | str] = [Link(name, "explorer", address | {"name": name}) for name in names]
    if len(onward) > _MOST_LINKS:
        onward[_MOST_LINKS:] = [f"and {len(onward) - _MOST_LINKS:,} more"]
    return Links(f"Explore on {airframe}:", onward)


def _pattern(fleet: Fleet, number: int) -> Section:
    pattern, scope = fleet.patterns.iloc[number], fleet.scopes[number]
    names = fleet.airframes["name"][fleet.series[number]["observed"].notna()]
    affected = names[names.isin(pattern["serials"].split(", "))].tolist() or [names.iloc[-1]]
    blocks: list[Block] = [
        Sentence(pattern["action"], Tone.STRONG),
        Sentence(fleet.evidence(number)),
        Sentence(f"Serials {pattern['serials']}", Tone.QUIET),
        Chart(partial(charts.over_serials, fleet, number), f"pattern {fleet.aircraft} {number}"),
        Links("Airframes:", [_airframe_link(fleet, name) for name in affected]),
    ]
    if scope.of in _EXPLORED_AS:
        kind = _EXPLORED_AS[scope.of]
        blocks.append(explorer_links(fleet, affected[-1], kind, scope.parts))
        named = [(kind, name) for name in scope.parts[:_MOST_LINKS]]
        blocks.append(about_links("On all serials:", fleet.aircraft, named))
    return Section(f"{pattern['kind'].capitalize()}: {pattern['where']}", blocks)


def _airframe(fleet: Fleet, name: str) -> pd.Series:
    return fleet.airframes[fleet.airframes["name"] == name].iloc[0]


def _airframe_link(fleet: Fleet, name: str) -> Link:
    airframe = _airframe(fleet, name)
    return airframe_link(name, fleet.aircraft, airframe["serial"], airframe["run"])
