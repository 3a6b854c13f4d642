"""Tables with a row for each net, whose plugs stand in the header or in any number of columns.

```
Signal,J1 pin,P1 pin        Net,Connector,Pin,Connector,Pin,Connector,Pin        Net,Pins
```
"""

import re
from dataclasses import dataclass, replace

import pandas as pd

from faultgraph_ingestion.tables import Table, header_key
from faultgraph_ingestion.wiring.cells.column_names import TOPOLOGY_COLUMNS
from faultgraph_ingestion.wiring.cells.columns import Columns, is_known_header
from faultgraph_ingestion.wiring.cells.pins import DESIGNATOR, NOT_CONNECTED, split_pin

_PIN = r"(?i:pins?|cavity|cav|contact|terminal)(?: ?(?i:no\.?|number|#))?"
_SIDE = r"(?i:from|to|connector|conn|plug)"
_PLUG_IN_HEADER = [
    re.compile(rf"(?:{_SIDE}[ :(]+)*({DESIGNATOR})\)?(?:[ _:(-]+{_PIN}\)?)?"),
    re.compile(rf"(?:{_SIDE} )?{_PIN}[ _:(]+(?:on |of )?({DESIGNATOR})\)?"),
    re.compile(rf"([^\W\d][\w-]*) {_PIN}"),
]
_KEYS = {ours: set(map(header_key, names)) for ours, names in TOPOLOGY_COLUMNS.items()}
_LISTS = ("pins", "nodes", "points", "connections", "testpoints")


@dataclass(frozen=True)
class _End:
    """Where a row names pins: their column, and their plug's column or name, if it has one."""

    pins: str
    plug_column: str | None = None
    plug: str = ""


def as_net_list(table: Table) -> Columns | None:
    """The same nets with a row for each pin, or None if the table has another form."""
    keys = {name: header_key(table.repeats.get(name, name)) for name in table.columns}
    ends = _repeated_pairs(keys) or _plugs_in_header(table, keys) or _listed(keys)
    if not ends:
        return None
    named = [name for ours in ("wire", "net") for name, key in keys.items() if key in _KEYS[ours]]
    rows: list[tuple[str, str, str]] = []
    origins: dict[int, tuple[int, str | None]] = {}
    for row, cells in table.cells.to_dict("index").items():
        places = [(end, place) for end in ends for place in _places(end, cells)]
        name = cells[named[0]] if named else ""
        # Rows may share a name, such as SHIELD, and still be apart.
        if not name or name.lower() in NOT_CONNECTED or len(ends) > 1:
            name = f"{name} ({' to '.join('-'.join(place) for _, place in places)})".strip()
        for end, place in places:
            origins[len(rows)] = row, end.pins
            rows.append((*place, name))
    cells = pd.DataFrame(rows, columns=["plug", "pin", "wire"], dtype="str")
    pins = replace(table, cells=cells, origins=origins, repeats={})
    return Columns(pins, {ours: ours for ours in cells.columns})


def _places(end: _End, cells: dict[str, str]) -> list[tuple[str, str]]:
    plug = cells[end.plug_column] if end.plug_column else end.plug
    is_list = not end.plug_column and not end.plug
    listed = re.split(r"[,;&\s]+" if is_list else r" *[,;&\n] *", cells[end.pins])
    pins = [pin for pin in listed if pin.lower() not in NOT_CONNECTED]
    if is_list:
        return [(plug, pin or "") for plug, pin in map(split_pin, pins)]
    return [(plug, pin.removeprefix(f"{plug}-")) for pin in pins]


def _repeated_pairs(keys: dict[str, str]) -> list[_End]:
    """Two such pairs are a from-to list."""
    plugs, pins = (
        [name for name, key in keys.items() if key.rstrip("0123456789") in _KEYS[ours]]
        for ours in ("plug", "pin")
    )
    is_regular = (
        len(plugs) == len(pins) > 2 and len({keys[n].rstrip("0123456789") for n in pins}) == 1
    )
    return [_End(pin, plug) for plug, pin in zip(plugs, pins, strict=True)] if is_regular else []


def _plugs_in_header(table: Table, keys: dict[str, str]) -> list[_End]:
    names_plugs = _KEYS["plug"].union(
        *(_KEYS[f"{side}{part}"] for side in ("from", "to") for part in ("", "_plug", "_device"))
    )
    if names_plugs & set(keys.values()):
        return []
    ends = []
    for name in table.columns:
        match = next(filter(None, (form.fullmatch(name) for form in _PLUG_IN_HEADER)), None)
        if match and not is_known_header(name):
            ends.append(_End(name, plug=match[1]))
    return ends if len({end.plug for end in ends}) == len(ends) > 1 else []


def _listed(keys: dict[str, str]) -> list[_End]:
    has_name = (_KEYS["net"] | _KEYS["wire"]) & set(keys.values())
    names_plugs = (_KEYS["plug"] | _KEYS["from"] | _KEYS["from_plug"]) & set(keys.values())
    lists = [name for name, key in keys.items() if key in _LISTS]
    return [_End(lists[0])] if lists and has_name and not names_plugs else []
