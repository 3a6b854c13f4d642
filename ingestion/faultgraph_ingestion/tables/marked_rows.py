"""A workbook's hidden and struck-out rows, which only their owner can say count or don't."""

from dataclasses import dataclass

READ, SKIP = "read", "skip"


@dataclass(frozen=True)
class MarkedRows:
    """READ or SKIP for each kind of row, or None to refuse a table that has any."""

    hidden: str | None = None
    struck: str | None = None
