"""A lab's sheet: a row for each cable, and a column for each wire, such as `J1-1 to P1-1 (Ω)`."""

import re
from dataclasses import replace

from faultgraph_ingestion.tables import Table, header_key
from faultgraph_ingestion.wiring.cells.columns import name_and_unit
from faultgraph_ingestion.wiring.cells.values import MEGA, ohms_per
from faultgraph_ingestion.wiring.logs.keywords import kind_of_test
from faultgraph_ingestion.wiring.logs.layouts.logged import (
    LogEntry,
    Logged,
    LogSource,
    as_readings,
    of_one_unit,
)
from faultgraph_ingestion.wiring.logs.log_header import names_a_serial, read_header
from faultgraph_ingestion.wiring.logs.statuses import check_is_no_result
from faultgraph_schema.wiring.tables import INSULATION

_END = r"[\w+][\w+.:/-]*"
_PAIR = re.compile(rf"({_END}?)(?: to | ?<?[-=]+> ?| ?[→↔] ?| [-–/] )({_END})", re.I)
_JOINED_PAIR = re.compile(r"([A-Za-z]+\d+[-.:]\w+?)[-/_]([A-Za-z]+\d+[-.:]\w+)")
_PIN_OR_WIRE = re.compile(r"[A-Za-z]+\d+[-.:]\w+|W\d\w*")
_TEST = re.compile(r"(?i:(continuity|cont|r|resistance|insulation|ir|isolation))[ :]+(.+)")
_LIMITS = {
    **dict.fromkeys(["max", "maximum", "upperlimit", "maxlimit", "usl"], "max"),
    **dict.fromkeys(["min", "minimum", "lowerlimit", "minlimit", "lsl"], "min"),
    **dict.fromkeys(["limit", "limits", "spec"], "limit"),
}
_HEADERS = ("serial", "serial number", "serial no", "sn", "cable")
_STATISTICS = ("mean", "average", "avg", "median", "stdev", "stddev", "std", "nominal")


def read(source: LogSource) -> list[Logged]:
    runs, others = [], []
    for table in source.tables_headed(_HEADERS):
        wires = {name: wire for name in table.columns if (wire := _wire(name))}
        serials = [name for name in table.columns if names_a_serial(name)]
        if wires and (serials or any(wire.target for wire in wires.values())):
            check_is_no_result(table, set(table.columns) - set(wires), source.options)
            runs += _cables(table, wires, (serials or table.columns)[0])
        else:
            others.append(table)
    return [replace(run, other_sheets=others) for run in runs]


def _wire(header: str) -> LogEntry | None:
    name, unit = name_and_unit(header)
    size, test = ohms_per(unit or ""), ""
    if named := _TEST.fullmatch(name):
        test, name = kind_of_test(named[1]), named[2]
    if not test and size and (size >= MEGA):
        test = INSULATION
    pair = _PAIR.fullmatch(name) or _JOINED_PAIR.fullmatch(name)
    if pair and re.search("[0-9]", name):
        return LogEntry(0, pair[1], pair[2], test=test, unit=unit or "", column=header)
    if _PIN_OR_WIRE.fullmatch(name) or (size and re.fullmatch(rf"{_END}[0-9]", name)):
        return LogEntry(0, name, test=test, unit=unit or "", column=header)
    return None


def _cables(table: Table, wires: dict[str, LogEntry], first: str) -> list[Logged]:
    units, notes = {}, list(table.notes)
    for row, cells in table.cells.to_dict("index").items():
        word = header_key(cells[first])
        facts = {name: text for name, text in cells.items() if text and name not in wires}
        if word in _LIMITS:
            for name, wire in wires.items():
                is_low = _LIMITS[word] == "min" or (word[:3] != "max" and wire.test == INSULATION)
                limit = cells[name]
                wires[name] = replace(wire, min=limit) if is_low else replace(wire, max=limit)
        # A sheet may be made ready with serials that aren't tested yet.
        is_tested = any(cells[name] for name in wires) or read_header(facts).says_failed
        if is_tested and word not in _LIMITS and word not in _STATISTICS:
            units[row] = cells, facts
        else:
            notes += [(row, [text]) for text in facts.values()]
    table, runs = replace(table, notes=notes), []
    for row, (cells, facts) in units.items():
        entries = [replace(wire, row=row, value=cells[name]) for name, wire in wires.items()]
        readings = as_readings(entries, of_one_unit(table, row), table.details | facts)
        runs.append(Logged([readings], "a column for each wire"))
    return runs
