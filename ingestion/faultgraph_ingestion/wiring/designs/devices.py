"""Plugs of one name on several devices, and devices of one name in several locations."""

from collections import defaultdict

import pandas as pd

from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.cells.pins import NOT_CONNECTED, on_device
from faultgraph_ingestion.wiring.report import FileReport, some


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
