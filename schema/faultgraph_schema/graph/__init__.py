"""The stored graph, declared once: each label, relationship and property, with its meaning.

The declaration is in the TOML files beside this one. A property reads `name = "type: meaning"`.
Those under `own`, not `has`, are bookkeeping, which a later release may change. `with` names
groups of properties that several entries share, and `joins` the ends of a relationship.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

SHARED, WIRING, RUDDER = AREAS = ("shared", "wiring", "rudder")
# Every node has this label, and under it a unique `key`.
COMMON_LABEL = "Faultgraph"


@dataclass(frozen=True)
class Property:
    name: str
    # text, json, integer, number, boolean, date, time, datetime, bytes, or "list of" one of those.
    type: str
    meaning: str
    own: bool


@dataclass(frozen=True)
class Declared:
    """A label or a type of relationship, as one area uses it."""

    name: str
    area: str
    meaning: str
    properties: tuple[Property, ...]
    # For a relationship: each start's label, with the labels that it leads to.
    joins: Mapping[str, tuple[str, ...]]
    # The whole of it is bookkeeping.
    own: bool
    # It also has a property for each column of a user's file.
    has_columns: bool

    @property
    def patterns(self) -> list[str]:
        """As a query would match it."""
        joined = (f"(:{a})-[:{self.name}]->(:{'|'.join(b)})" for a, b in self.joins.items())
        return list(joined) or [f"(:{self.name})"]


@cache
def declaration() -> tuple[Declared, ...]:
    """Area by area, the labels and then the relationships."""
    declared = []
    for area in AREAS:
        text = Path(__file__).with_name(f"{area}.toml").read_text(encoding="utf-8")
        entries = tomllib.loads(text)
        groups = entries.pop("groups", {})
        declared += [_declared(name, area, entry, groups) for name, entry in entries.items()]
    return tuple(declared)


def labels() -> frozenset[str]:
    """Every node label. A rig's subsystems add their own names to these."""
    return frozenset([COMMON_LABEL, *(one.name for one in declaration() if not one.joins)])


def _declared(name: str, area: str, entry: dict[str, Any], groups: dict[str, Any]) -> Declared:
    is_own = entry.get("bookkeeping", False)
    parts = [entry, *(groups[group] for group in entry.get("with", ()))]
    properties = []
    for table in ("has", "own"):
        for part in parts:
            for called, said in part.get(table, {}).items():
                of_type, _, meaning = said.partition(": ")
                properties.append(Property(called, of_type, meaning, is_own or table == "own"))
    joins = {start: tuple(ends) for start, ends in entry.get("joins", {}).items()}
    has_columns = entry.get("has_columns", False)
    return Declared(name, area, entry["meaning"], tuple(properties), joins, is_own, has_columns)
