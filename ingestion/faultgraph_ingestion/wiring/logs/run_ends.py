"""The pins that each row of a run is about."""

import re
from collections.abc import Container
from functools import cached_property

import pandas as pd

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.pins import PinIndex, on_device
from faultgraph_rules.wiring.design.limits import with_limits
from faultgraph_rules.wiring.design.netlist import NO_NET, nets
from faultgraph_rules.wiring.outcomes import are_apart
from faultgraph_schema.errors import InputError, Remedy
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.parts import WHEN_OPERATED
from faultgraph_schema.wiring.tables import (
    ALL,
    BETWEEN_OPERATED,
    BLANK,
    CONTINUITY,
    DIODE,
    GROUND,
    READINGS,
    Topology,
)
from faultgraph_schema.wording import some

# What one pin is measured against, where that is no pin of the topology.
_AGAINST = {
    **dict.fromkeys(
        ["gnd", "ground", "earth", "chassis", "structure", "airframe", "masse"], GROUND
    ),
    **dict.fromkeys(["all", "allothers", "allother", "allpins", "allotherpins", "allgnd"], ALL),
    **dict.fromkeys(["others", "rest", "*"], ALL),
    # These may or may not be bonded to the structure.
    **dict.fromkeys(["shield", "shell"], "shield"),
}
_OPERATING = ("pulled", "energised", "energized", "operated", "worked", "actuated")


class DesignIndex:
    """The look-ups that reading a run needs of a topology."""

    def __init__(self, topology: Topology, program: pd.DataFrame | None = None) -> None:
        """A `program` that names its steps stands in for the design's."""
        self.topology = topology
        has_steps = program is not None and "step" in program and program["step"].notna().any()
        self.program: pd.DataFrame = program if has_steps else topology.program
        nodes = topology.nodes
        self.pins = PinIndex(
            zip(*(nodes[c].tolist() for c in ("node", "plug", "pin")), strict=True)
        )

    @cached_property
    def nets(self) -> pd.Series:
        return nets(self.topology)

    @cached_property
    def _wired(self) -> pd.Series:
        return self.nets[self.nets != NO_NET]

    @cached_property
    def _far_ends(self) -> dict[str, str]:
        """Of each pin whose net has just two."""
        wired = self._wired
        pins = wired[wired.map(wired.value_counts()) == 2].sort_values().index.tolist()
        return dict(zip(pins[::2] + pins[1::2], pins[1::2] + pins[::2], strict=True))

    def is_wired(self, node: str) -> bool:
        return self.topology.joins_nothing or node in self._wired

    def far_end(self, node: str) -> str | None:
        return self._far_ends.get(node)

    @cached_property
    def _ends_of_wires(self) -> dict[str, list[str]]:
        return self.topology.wires.groupby("wire")["node"].agg(list).to_dict()

    def ends_of_wire(self, wire: str) -> list[str]:
        return self._ends_of_wires.get(wire, [])

    def are_apart(self, one: str, two: str) -> bool:
        """Whether no wire is known to join two pins."""
        return bool(self._wired.get(one, one) != self._wired.get(two, two))

    def joined_and_apart(self, ends: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        """Whether each row's two pins are on one net, and whether no current passes between."""
        neither = pd.Series(False, index=ends.index)
        if (ends["other"] == "").all():
            return neither, neither
        near, far = ends["node"].map(self._wired), ends["other"].map(self._wired)
        is_worked, is_spare = ends["operated"] != "", ends["spare"] != ""
        rows = ends[(ends["other"] != "") & ((near != far) | is_worked) & ~is_spare]
        apart = is_spare & (ends["other"] != "")
        if len(rows):
            pairs = rows.assign(kind=CONTINUITY, against="", operated=ends["operated"][is_worked])
            limited = with_limits(table(READINGS, pairs), self.topology)
            apart[rows.index] = are_apart(limited, self.topology).to_numpy()
        return (near == far) & ~apart, apart

    @cached_property
    def operable(self) -> dict[str, str]:
        """The parts that can be pulled or worked, by their names in lower case."""
        parts = (self.topology.all_options or self.topology).parts
        return {name.lower(): name for name in parts["part"][parts["kind"].isin(WHEN_OPERATED)]}


def against(place: str) -> str:
    return _AGAINST.get(header_key(place) or place, "")


def names_no_pin(place: str) -> bool:
    """Whether this stands for ground, or for all other pins."""
    return bool(against(place))


def sides(columns: Columns) -> list[str]:
    """A run's rows have two ends, or are about one pin each."""
    if columns.end("from") and columns.end("to"):
        return ["from", "to"]
    if columns.end("") and columns.end("to"):
        return ["", "to"]
    if columns.end(""):
        return [""]
    if columns.end("from"):
        raise columns.missing("the other end of each reading", "to")
    missing = columns.missing("the tested pins: node, plug and pin, or from and to", "node")
    by_step = Remedy("If one names the steps of a loaded program, say so", "column", "step=HEADER")
    raise columns.table.error(missing.problem, missing.row, remedies=[*missing.remedies, by_step])


def read_ends(
    columns: Columns, design: DesignIndex, insulates: pd.Series, may_lack_pins: pd.Series
) -> pd.DataFrame:
    """Each row's `node` and `other` in name order, and what a lone node is measured `against`.

    A `spare` pin is one of a known plug that the design lacks. It has the name that it would have.
    `source` is the one of them that the row names first, and `joined` and `apart` are what the
    design says of the two. In the rows that test how well a pin `insulates`, `GND` is the
    structure, even where the design has a pin of that name.
    """
    columns = _with_wires_as_ends(columns, design)
    near, *far = (_read_end(columns, side, design.pins) for side in sides(columns))
    one, two = near["node"], far[0]["node"] if far else columns[""]
    if far:
        to_structure = insulates & (one != "") & (two != "") & (far[0]["word"] == GROUND)
        two, far[0]["against"] = (
            two.mask(to_structure, ""),
            far[0]["against"].mask(to_structure, GROUND),
        )
    ends = pd.DataFrame({"node": one, "other": two, "against": near["against"]})
    ends["spare"] = near["spare"]
    first_column = next(filter(None, map(columns.end, sides(columns))))[0]
    if far:
        ends["against"] += far[0]["against"]
        ends["spare"] = near["spare"].mask(near["spare"] == "", far[0]["spare"])
        columns.refuse((one == two) & (one != ""), first_column, "{} is measured against itself")
        swap = (one == "") | ((two != "") & (two < one))
        ends = ends.assign(node=one.mask(swap, two), other=two.mask(swap, one))
    columns.refuse(
        (ends["node"] == "") & ~may_lack_pins, first_column, "{} names no pin of the topology"
    )
    ends["operated"] = _read_operated(columns, design)
    joined, apart = design.joined_and_apart(ends)
    return ends.assign(source=one.mask(one == "", two), joined=joined, apart=apart)


def _with_wires_as_ends(columns: Columns, design: DesignIndex) -> Columns:
    """A column that is headed `W7` holds the reading between that wire's two ends."""
    if not columns.table.origins:
        return columns
    cells = columns.table.cells.copy()
    for row, name in cells["from"][cells["to"] == ""].items():
        if not design.pins.find(name) and len(ends := design.ends_of_wire(name)) == 2:
            cells.loc[row, ["from", "to"]] = ends
    return columns.with_cells(cells)


def _read_end(columns: Columns, side: str, index: PinIndex) -> pd.DataFrame:
    place_column, pin_column = columns.end(side) or ("", None)
    places, pins = columns[place_column], columns[pin_column or ""]
    columns.refuse(
        (places == "") & ~pins.str.lower().isin(MISSING), place_column, "the pin's plug is missing"
    )
    pairs = list(zip(places.tolist(), pins.tolist(), strict=True))
    devices = columns[f"{side}_device"].tolist()
    nodes = [
        (device and index.find(on_device(device, place), pin)) or index.find(place, pin) or ""
        for device, (place, pin) in zip(devices, pairs, strict=True)
    ]
    if place_column == "node" and "plug" in columns and "pin" in columns:
        at_pin = map(index.find, columns["plug"].tolist(), columns["pin"].tolist())
        differs = [
            bool(node) and other not in (None, node)
            for node, other in zip(nodes, at_pin, strict=True)
        ]
        problem = "the topology has {} on another plug or pin than this row gives"
        columns.refuse(pd.Series(differs, index=places.index), "node", problem)
    # A name with a digit in it is a pin's.
    wordy = places[~places.str.contains("[0-9]")].unique()
    words = places.map({word: against(word) for word in wordy}).astype("str").fillna("")
    ends = pd.DataFrame({"node": nodes}, index=places.index, dtype="str")
    lacks_pin = pins.str.lower().isin(MISSING)
    ends["word"] = words.astype("str").where(lacks_pin, "")
    ends["against"] = ends["word"].where(ends["node"] == "", "")
    is_blank = places.str.lower().isin(MISSING) & lacks_pin
    unknown = ends.index[(ends["node"] + ends["against"] == "") & ~is_blank]
    spares = [index.spare(places[row], pins[row]) for row in unknown]
    if None in spares:
        raise unknown_pin(columns, side, unknown[spares.index(None)], index)
    ends["spare"] = ""
    if spares:
        ends.loc[unknown, "node"] = ends.loc[unknown, "spare"] = spares
    return ends


def unknown_pin(columns: Columns, side: str, row: int, index: PinIndex) -> InputError:
    place_column, pin_column = columns.end(side) or ("", None)
    place, pin = columns[place_column][row], columns[pin_column or ""][row]
    problem = index.explain_unknown(place, pin)
    if header_key(place) == header_key(columns.headers[place_column]):
        problem = "a table with another header starts here; give each a file or a sheet"
    column = pin_column if pin_column and problem.startswith("plug") else place_column
    return columns.error(problem, row, column)


def checked_spares(cells: pd.DataFrame, columns: Columns, design: DesignIndex) -> pd.DataFrame:
    """Continuity looks for a wire, so on a spare pin it is a slip, or of another design.

    A row of two readings may leave that one blank, which is then no cell.
    """
    seeks_wire = (cells["spare"].fillna("") != "") & cells["kind"].isin([CONTINUITY, DIODE])
    is_blank = (cells["qualifier"] == BLANK) & cells.index.duplicated(keep=False)
    for row in cells.index[seeks_wire & ~is_blank][:1]:
        for side in sides(columns):
            place, pin = (columns[ours or ""][row] for ours in columns.end(side) or ("", ""))
            if not design.pins.find(place, pin) and design.pins.spare(place, pin):
                raise unknown_pin(columns, side, row, design.pins)
    return cells[~seeks_wire] if seeks_wire.any() else cells


def _read_operated(columns: Columns, design: DesignIndex) -> pd.Series:
    """The parts that each row has pulled or worked, as the design names them."""
    cells, read = columns["operated"], {}
    if "operated" not in columns:
        return cells
    for row, cell in cells.drop_duplicates().items():
        text = cell.lower()
        words = [text] if text in design.operable else re.split(r" *(?:[,;&+]| and ) *", text)
        names = [word for phrase in words for word in _words(phrase, design.operable)]
        if unknown := [name for name in names if name not in design.operable]:
            known = some(sorted(design.operable.values())) or "none"
            problem = (
                f"'{unknown[0][:60]}' is no breaker, fuse, relay or switch of the design, "
                f"whose table of parts has: {known}"
            )
            raise columns.error(problem, row, "operated")
        read[cell] = BETWEEN_OPERATED.join(sorted({design.operable[name] for name in names}))
    return cells.map(read).astype("str")


def _words(phrase: str, known: Container[str]) -> list[str]:
    if phrase in known:
        return [phrase]
    return [word for word in phrase.split() if word not in (*MISSING, *_OPERATING)]
