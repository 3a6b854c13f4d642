"""Net lists, and the column that says which pins are joined.

Most have a row for each pin. Those with a row for each net are first turned into such:

    Signal,J1 pin,P1 pin        Net,Connector,Pin,Connector,Pin,Connector,Pin        Net,Pins
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from faultgraph_ingestion.tables import Table, header_key
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.cells.column_names import TOPOLOGY_COLUMNS
from faultgraph_ingestion.wiring.cells.columns import NO_COLUMN, Columns, is_known_header
from faultgraph_ingestion.wiring.cells.pins import (
    DESIGNATOR,
    NOT_CONNECTED,
    SPLICE_NAME,
    PinIndex,
    split_pin,
)
from faultgraph_ingestion.wiring.designs.draft import Draft
from faultgraph_ingestion.wiring.designs.plug_names import told_apart
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport, ReadReport
from faultgraph_schema.errors import Remedy
from faultgraph_schema.wiring.tables import Topology
from faultgraph_schema.wording import some

# As board-design programs name a pin that is on no net.
_NO_NET = r"(?i)(?:unconnected|no.?connect(?:ion)?|not connected|unused|reserved|spare|n\.?/?c)\b.*"

_PIN = r"(?i:pins?|cavity|cav|contact|terminal)(?: ?(?i:no\.?|number|#))?"
_SIDE = r"(?i:from|to|connector|conn|plug)"
_PLUG_IN_HEADER = [
    re.compile(rf"(?:{_SIDE}[ :(]+)*({DESIGNATOR})\)?(?:[ _:(-]+{_PIN}\)?)?"),
    re.compile(rf"(?:{_SIDE} )?{_PIN}[ _:(]+(?:on |of )?({DESIGNATOR})\)?"),
    re.compile(rf"([^\W\d][\w-]*) {_PIN}"),
]
_KEYS = {ours: set(names) for ours, names in TOPOLOGY_COLUMNS.items()}
_LISTS = ("pins", "nodes", "points", "connections", "testpoints")


def with_plugs_and_pins(columns: Columns, report: FileReport) -> Columns:
    """A net list may write `J1-1` in one cell, or a plug only beside the first of its pins."""
    is_net_list = bool({"wire", "net"} & set(columns.headers))
    if "plug" in columns and "pin" in columns:
        return _written_out(columns, report) if is_net_list and "node" not in columns else columns
    whole = next(filter(columns.__contains__, ("pin", "node")), None)
    if whole is None or "plug" in columns:
        return columns
    places = [split_pin(cell) for cell in columns[whole].tolist()]
    split = pd.DataFrame(places, index=columns[whole].index, columns=["plug", "pin"], dtype="str")
    columns.refuse(
        split["pin"].isna(),
        whole,
        "{} lacks its plug or its pin; write it like J1-12",
        Remedy("If a column holds the plugs, name it", "column", "plug=HEADER"),
    )
    rest = Columns(
        columns.table, {o: theirs for o, theirs in columns.headers.items() if o != "node"}
    )
    return rest.with_column("plug", split["plug"]).with_column("pin", split["pin"])


def _written_out(columns: Columns, report: FileReport) -> Columns:
    plugs, pins = columns["plug"], columns["pin"]
    # A dash is a battery's pin.
    columns.refuse(
        pins.str.lower().isin({*MISSING, "?", "tbd"} - {"", "-"}), "pin", "{} isn't a pin"
    )
    columns.refuse(pins.str.contains("[,;&]"), "pin", "{} names several pins; give each a row")
    # A net's name may have a row to itself, and a splice is no pin of its net.
    names_no_pin = (pins == "") & (
        (plugs == "") | plugs.str.fullmatch(SPLICE_NAME.pattern, case=False)
    )
    for ours in {"wire", "net"} & set(columns.headers):
        above = columns[ours].where(names_no_pin).shift().fillna("")
        columns = columns.with_column(ours, columns[ours].mask(columns[ours] == "", above))
    columns = columns.only(~names_no_pin)
    if (blank := columns["plug"] == "").any():
        report.notes.append("a row with no plug is on the plug above it")
        for ours in {"plug", "device"} & set(columns.headers):
            above = columns[ours].mask(blank & (columns[ours] == "")).ffill().fillna("")
            columns = columns.with_column(ours, above)
    (plugs,) = told_apart([(columns["device"], columns["plug"])], report)
    return columns.with_column("plug", plugs)


def joining_column(columns: Columns, options: ReadOptions, *, has_other_wires: bool) -> str:
    """Beside a wire list, a table's signal names only describe its pins."""
    if options.chooses("net", columns.table):
        return "net"
    return "net" if "wire" not in columns and not has_other_wires else "wire"


def net_names(columns: Columns, ours: str, report: FileReport) -> pd.Series:
    """Each row's net, or "" for a pin that is on none."""
    names = _named(columns[ours])
    # In our own table of nodes, a blank is a pin with no wire.
    if "node" in columns or ours not in columns:
        return names
    carried = _carried_down(columns[ours])
    if not _joins(names, columns["plug"]) and _joins(carried, columns["plug"]):
        report.warnings.append(f"a row with no '{columns.headers[ours]}' is on the net above it")
        names = carried
    if (names == "").any():
        report.warnings.append(f"the pin in row {columns.list_rows(names == '')} is on no net")
    return names


def join_misspelt(draft: Draft, report: ReadReport) -> None:
    """A pin alone on `pwr` belongs to `PWR`. Two whole nets may well differ by no more."""
    spellings = defaultdict(list)
    for name in sorted(draft.pieced, key=lambda name: (-len(draft.pieced[name]), name)):
        spellings[unicodedata.normalize("NFKC", name).casefold().rstrip(". ")].append(name)
    for usual, *others in spellings.values():
        for name in others:
            is_slip = len(draft.pieced[name]) == 1
            if is_slip:
                draft.pieced[usual] += draft.pieced.pop(name)
            outcome = "one net" if is_slip else "two nets"
            report.overall_warnings.append(f"'{name}' and '{usual}' are read as {outcome}.")
    if alone := [name for name, ends in draft.pieced.items() if len(ends) == 1]:
        report.overall_warnings.append(f"Nets with only one pin: {some(alone)}.")


def _named(cells: pd.Series) -> pd.Series:
    return cells.mask(
        cells.str.lower().isin(NOT_CONNECTED - {"open"}) | cells.str.fullmatch(_NO_NET), ""
    )


def _carried_down(cells: pd.Series) -> pd.Series:
    return _named(cells.mask(cells == "").ffill().fillna(""))


def _joins(names: pd.Series, plugs: pd.Series) -> bool:
    """Whether most of these names lead from one plug to another."""
    named = names != ""
    return bool((plugs[named].groupby(names[named]).nunique() > 1).mean() > 0.5)


def check_is_joined(
    topology: Topology, tables: Sequence[Columns], draft: Draft, options: ReadOptions
) -> None:
    """Refuse a design that has few wires or none, though some column could give it them."""
    ends = topology.wires["wire"].value_counts()
    if (ends > 1).mean() >= 0.5 or options.columns.get("net", "").lower() == NO_COLUMN:
        return
    pins = PinIndex((name, node.plug, node.pin) for name, node in draft.nodes.items())
    for columns in tables:
        read = {theirs for ours, theirs in columns.headers.items() if ours not in ("net", "to")}
        for header in (name for name in columns.table.columns if name not in read):
            if ours := _could_be(columns, header, pins):
                outcome = "mostly one-ended wires" if len(ends) else "no wires"
                raise columns.table.error(
                    f"the design comes out with {outcome}, though this column could join its pins",
                    columns.table.header_row,
                    header,
                    [
                        Remedy("If it does, say so", "column", f'"{ours}={header}"'),
                        Remedy("If no column does, say that", "column", f"net={NO_COLUMN}"),
                    ],
                )


def _could_be(columns: Columns, header: str, pins: PinIndex) -> str | None:
    cells = columns.table.cells[header]
    own = map(pins.find, columns["plug"].tolist(), columns["pin"].tolist())
    others = [
        pins.find(cell) not in (None, pin) for cell, pin in zip(cells.tolist(), own, strict=True)
    ]
    if 2 * sum(others) > len(cells) and columns.headers.get("to") != header:
        return "to"
    if "plug" not in columns or cells.equals(columns["pin"]):
        return None
    plugs = columns["plug"]
    if cells.isin(plugs).mean() > 0.5 and not cells.equals(plugs):
        return "to_plug"
    for names in (_named(cells), _carried_down(cells)):
        # A gauge or a colour is shared too, but by many pins of one plug.
        pairs = pd.DataFrame({"name": names, "plug": plugs})[names != ""]
        if _joins(names, plugs) and pairs.duplicated().mean() < 0.25 and names.nunique() > 1:
            return "net"
    return None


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
