"""Which tables of a file hold a run, and which of their columns hold measurements."""

from dataclasses import replace

from faultgraph_ingestion.tables import Table, header_key
from faultgraph_ingestion.wiring.cells.column_names import RUN_COLUMNS
from faultgraph_ingestion.wiring.cells.columns import Columns, match_columns, with_first_row
from faultgraph_ingestion.wiring.cells.values import MEGA, ohms_per
from faultgraph_ingestion.wiring.logs.keywords import kind_of_test
from faultgraph_ingestion.wiring.logs.statuses import meanings
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_schema.errors import Remedy

MEASURED = ("value", "resistance", "insulation")

# As in `MISWIRE to P1-9` and `Found at P1-9`.
_ARRIVAL = (
    r"(?i)^(?:fail\w*\W+)?(?P<word>mis-?wired?|short(?:ed)?|open|found)[ ,:(]+(?:found )?"
    r"(?:(?:at|to|on|with|->) )?(?P<found>nowhere|[^ ()]*[0-9][^ ()]*)\)?$"
)


def has_values(columns: Columns) -> bool:
    return any(ours in columns for ours in MEASURED)


def names_pins(columns: Columns) -> bool:
    return any(map(columns.end, ("", "from")))


def holds_readings(columns: Columns) -> bool:
    return names_pins(columns) and (has_values(columns) or "status" in columns)


def run_columns(table: Table, options: ReadOptions) -> Columns:
    table = with_first_row(table)
    headers = match_columns(table, options.columns, of_run=True).headers
    if "test" in headers and not options.chooses("test", table):
        headers["test"] = _naming_kinds(table, headers)
    if serial := headers.get("serial"):
        # A program that took the column for numbers writes 17 as 17.0.
        serials = table.cells[serial]
        if serials.str.fullmatch(r"(?:[0-9]+\.0)?").all():
            table = replace(table, cells=table.cells.assign(**{serial: serials.str[:-2]}))
    if "found" in headers and not options.chooses("found", table):
        # `Found` may also stand over a value, or over a yes and no.
        has_pins = table.cells[headers["found"]].str.contains(r"^[A-Za-z]\w*[0-9]|(?i:nowhere)")
        if header_key(headers["found"]) == "found" and not has_pins.any():
            del headers["found"]
    if "found" not in headers and (status := headers.get("status") or headers.get("result")):
        table = _with_arrivals_apart(table, status, headers)
    if result := headers.pop("result", None):
        # `Result` is the verdict in some logs and the measured value in others.
        verdicts = meanings(table.cells[result], result)
        is_value = verdicts.isna().any() and not any(ours in headers for ours in MEASURED)
        headers.setdefault("value" if is_value else "status", result)
    has_places = names_pins(Columns(table, headers)) or "step" in headers
    if {"value", "resistance"} <= set(headers) and not has_places:
        # `Measurement` may stand over what is measured.
        headers["step"] = headers.pop("value")
    if "value" in headers and "resistance" in headers:
        chosen = [ours for ours in ("value", "resistance") if options.chooses(ours, table)]
        if len(chosen) != 1:
            raise table.error(
                f"both '{headers['value']}' and '{headers['resistance']}' could hold the readings",
                table.header_row,
                remedies=[Remedy("Choose one", "column", "resistance=HEADER")],
            )
        del headers["value" if chosen == ["resistance"] else "resistance"]
    if {"unit", "resistance", "insulation"} <= set(headers):
        units = set(table.cells[headers["unit"]]) - {""}
        if all((ohms_per(unit) or 0) >= MEGA for unit in units):
            headers.setdefault("insulation_unit", headers.pop("unit"))
    return Columns(table, headers)


def _naming_kinds(table: Table, headers: dict[str, str]) -> str:
    """Of columns such as `Measurement type` and `Test`, the one whose cells name kinds of test."""
    free = [name for name in table.columns if name not in headers.values()]
    rivals = [name for name in free if header_key(name) in RUN_COLUMNS["test"]]
    if not rivals:
        return headers["test"]
    return max(
        [headers["test"], *rivals],
        key=lambda name: any(map(kind_of_test, table.cells[name].unique())),
    )


def without_instructions(program: Columns) -> Columns:
    """A line such as `AskSerial` or `meter=555` tells the tester to do something else than read."""
    first, rest = program.table.cells.iloc[:, 0], program.table.cells.iloc[:, 1:]
    is_lone = (rest == "").all(axis="columns") & ~first.str.match("[^=]*[0-9]")
    return program.only(~is_lone | first.str.contains("(?i)test|insul|isol|hipot|diode"))


def _with_arrivals_apart(table: Table, status: str, headers: dict[str, str]) -> Table:
    cells = table.cells[status]
    told = cells[cells.str.len() > 8].str.extract(_ARRIVAL).dropna()
    if told.empty:
        return table
    headers["found"] = f"{status}, after its word"
    words = told["word"].str.replace("(?i)found", "miswire", regex=True)
    parts = {
        status: words.reindex(cells.index).fillna(cells),
        headers["found"]: told["found"].reindex(cells.index).fillna(""),
    }
    return replace(table, cells=table.cells.assign(**parts))
