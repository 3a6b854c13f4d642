"""Plugs that a row doesn't name in full: stated once above their pins, or told by their device."""

import re
from collections import defaultdict

import pandas as pd

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.tables.headers import filled, read_preamble
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.cells.column_names import TOPOLOGY_COLUMNS
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.pins import DESIGNATOR, NOT_CONNECTED, on_device, split_pin
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_schema.wording import some

_TITLE = re.compile(rf"(?i:connector |plug )?({DESIGNATOR})(?i: pin-?out| pins)?:?")


def with_stated_plugs(columns: Columns) -> Columns:
    for side in ("", "from", "to"):
        plug, pin = (f"{side}_plug", f"{side}_pin") if side else ("plug", "pin")
        if pin not in columns or plug in columns or (side or "node") in columns:
            continue
        with_plug = sum(split_pin(cell)[1] is not None for cell in columns[pin].tolist())
        if with_plug > len(columns[pin]) / 2:
            continue
        is_own = not side or (
            side == "from" and bool(columns.end("to")) and "to_pin" not in columns
        )
        is_own |= side == "from" and "to_plug" in columns
        names = [*TOPOLOGY_COLUMNS[plug], *TOPOLOGY_COLUMNS.get(side, [])]
        if is_own:
            names += TOPOLOGY_COLUMNS["plug"]
        if plugs := _stated(columns, set(names), takes_titles=is_own):
            index = columns.table.cells.index
            columns = columns.only(pd.Series(~index.isin(plugs), index=index))
            starts = pd.Series(plugs, dtype="str").sort_index()
            cells = starts.reindex(columns.table.cells.index, method="ffill").fillna("")
            columns = columns.with_column(plug, cells)
    return columns


def _stated(columns: Columns, keys: set[str], *, takes_titles: bool) -> dict[int, str]:
    """Each plug's name, by the row from which it holds."""
    table, plugs = columns.table, {}
    if takes_titles:
        lone = table.cells[(table.cells.iloc[:, 1:] == "").all(axis="columns")].iloc[:, 0]
        # Under the header, `A1` alone may as well be a pin with no wire.
        titles = [(0, table.sheet or ""), *((0, title) for title in table.titles)]
        titles += [(row, text) for row, text in lone.items() if " " in text]
        plugs = {row: match[1] for row, text in titles if (match := _TITLE.fullmatch(text))}
    notes = [(row, read_preamble([(row, filled(cells))], ",")[0]) for row, cells in table.notes]
    for row, details in [(0, table.details), *notes]:
        for key, name in details.items():
            if name and header_key(key) in keys:
                plugs[row] = name
    return plugs


def told_apart(sides: list[tuple[pd.Series, pd.Series]], report: FileReport) -> list[pd.Series]:
    """Each side's plugs, with the device in front of those whose name several devices use."""
    devices_of = defaultdict(set)
    for devices, plugs in sides:
        for device, plug in zip(devices.tolist(), plugs.tolist(), strict=True):
            if device.lower() not in MISSING and plug.lower() not in NOT_CONNECTED:
                devices_of[plug].add(device)
    shared = {plug for plug, devices in devices_of.items() if len(devices) > 1}
    if not shared:
        return [plugs for _, plugs in sides]
    renamed = sorted(on_device(device, plug) for plug in shared for device in devices_of[plug])
    report.warnings.append(f"named after where they are, since they share a name: {some(renamed)}")
    return [
        plugs.mask(plugs.isin(shared) & (devices != ""), devices.combine(plugs, on_device))
        for devices, plugs in sides
    ]
