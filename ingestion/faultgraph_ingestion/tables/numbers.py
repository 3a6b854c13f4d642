"""Numbers as people write them, with either decimal mark and with grouped thousands."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables.table import Table

# Ways to write "no value", in lower case.
MISSING = ("", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "-", "–", "—")

_PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_LEADING_GROUP = r"[+-]?[1-9][0-9]{0,2}"
_OTHER_MARK = {".": ",", ",": "."}
# Worked out once, since each of a table's columns may ask.
_MARKS_BY_TABLE: WeakKeyDictionary[Table, set[str]] = WeakKeyDictionary()


def _grouped_by(mark: str) -> str:
    """Numbers in which `mark` can only group thousands: 1,234.5 and 1,234,567."""
    group = rf"[{mark}][0-9]{{3}}"
    return rf"{_LEADING_GROUP}(?:(?:{group})+[{_OTHER_MARK[mark]}][0-9]*|(?:{group}){{2,}})"


def _either_way(mark: str) -> str:
    """Numbers in which `mark` could be decimal or group thousands: 1,234."""
    return rf"{_LEADING_GROUP}[{mark}][0-9]{{3}}"


def _shows_decimal(text: pd.Series, mark: str) -> bool:
    """Whether some cell proves that `mark` is the decimal mark.

    An exponent proves nothing, since instruments write 9.9E+37 in every country.
    """
    no_group_before = rf"(?:0?|[0-9]{{4,}})[{mark}][0-9]+"
    no_group_after = rf"[0-9]+[{mark}](?:[0-9]{{1,2}}|[0-9]{{4,}})"
    decimal = f"(?:{no_group_before}|{no_group_after})"
    proof = rf"[<>= ]*(?:[+-]?{decimal}|{_grouped_by(_OTHER_MARK[mark])}) ?[^0-9.,]*"
    return bool(text.str.fullmatch(proof).any())


def _marks_shown(cells: pd.Series) -> set[str]:
    return {mark for mark in _OTHER_MARK if _shows_decimal(cells, mark)}


def _marks_shown_in(table: Table) -> set[str]:
    if table not in _MARKS_BY_TABLE:
        texts = (table.cells[name] for name in table.columns if not table.holds_numbers(name))
        _MARKS_BY_TABLE[table] = _marks_shown(pd.concat(texts))
    return _MARKS_BY_TABLE[table]


def _is_decimal(mark: str, text: pd.Series, table: Table | None) -> bool | None:
    """Whether the mark in a column's 1,234 or 1.234 is decimal, or None where nothing tells."""
    other = _OTHER_MARK[mark]
    if mark == "." and _shows_decimal(text, mark):
        return True
    for shown in (_marks_shown(text), set() if table is None else _marks_shown_in(table)):
        shows_mark = mark in shown
        if other not in shown:
            if shows_mark:
                return True
            continue
        if shows_mark:
            return None
        if text.str.fullmatch(_grouped_by(mark)).any():
            return False
        if table is not None and table.sheet is not None:
            # A sheet's numbers reach us with a point, whatever mark its author types.
            return None
        # A program groups every large number or none, and with points only where it writes
        # decimal commas throughout. Anything else was typed, and could mean either.
        from_program = mark == "," or (table is not None and table.separator in (";", "\t"))
        return False if from_program and not text.str.match(r"[+-]?[0-9]{4}").any() else None
    # Semicolons are what a spreadsheet writes where 1.200 is twelve hundred.
    return True if mark == "." and (table is None or table.separator != ";") else None


def to_floats(text: pd.Series, table: Table | None = None) -> tuple[pd.Series, pd.Series]:
    """A column's numbers, NaN for what isn't one, and which cells could be read in two ways.

    The column's other cells settle what 1,234 means or, failing them, the rest of `table`.
    """
    ambiguous = pd.Series(False, index=text.index)
    if text.dtype.kind in "fiu":
        # By way of its digits, a single-precision 0.1 doesn't become 0.10000000149.
        return (text.astype("str") if text.dtype == "f4" else text).astype("float64"), ambiguous
    plain = text.str.fullmatch(_PLAIN)
    all_plain = bool((plain | (text == "")).all())
    if not all_plain:
        if not text.str.isascii().all():
            text = text.str.normalize("NFKC").str.replace("−", "-")
        spaced = text.str.fullmatch(rf"{_LEADING_GROUP}(?:[ '’][0-9]{{3}})+(?:[.,][0-9]*)?")
        text = text.mask(spaced, text[spaced].str.replace("[ '’]", "", regex=True))
    written = text
    for mark in "." if all_plain else ".,":
        grouping = written.str.fullmatch(_grouped_by(mark))
        either_way = written.str.fullmatch(_either_way(mark))
        if either_way.any():
            is_decimal = _is_decimal(mark, written, table)
            if is_decimal is None:
                ambiguous |= either_way
            elif not is_decimal:
                grouping |= either_way
        if grouping.any():
            text = text.mask(grouping, text.str.replace(mark, ""))
    if not all_plain:
        text = text.str.replace(",", ".")
        plain = text.str.fullmatch(_PLAIN)
    values = text.where(plain & ~ambiguous).astype("float64[pyarrow]")
    return pd.Series(values.to_numpy("float64", na_value=np.nan), index=text.index), ambiguous


AMBIGUOUS_NUMBER = (
    "the mark in {} could be decimal or separate thousands; write the number without a thousands "
    "separator, or with another decimal digit"
)


def read_numbers(table: Table, column: str) -> pd.Series:
    """A column as float64, indexed like the table, with NaN where a cell is blank or `NA`."""
    text = table.cells[column]
    if table.holds_numbers(column):
        return text.astype("float64")
    if table.sheet is not None:
        # A number format may show the column's one unit in every cell.
        units = text.str.extract(r"^[-0-9.]+ ?([^-0-9.,]+)$", expand=False).dropna().unique()
        text = text.str.removesuffix(units[0]).str.strip() if len(units) == 1 else text
    values, ambiguous = to_floats(text, table)
    table.refuse(ambiguous, column, AMBIGUOUS_NUMBER)
    unread = text[~np.isfinite(values)]
    table.refuse(~unread.str.lower().isin(MISSING), column, "{} isn't a number")
    return values
