"""Sections as plain text."""

from collections.abc import Iterable, Iterator
from numbers import Number

from faultgraph.layout import (
    Badge,
    Banner,
    Block,
    Counts,
    Hint,
    Lines,
    Link,
    Listing,
    Mentions,
    Section,
    Sentence,
    filled,
)


def sections_text(sections: Iterable[Section]) -> str:
    """With a blank line between them. A section of pictures or links alone is left out."""
    return "\n\n".join(filter(None, map(_section, filled(sections))))


def table_text(table: Listing) -> str:
    """Texts stand to the left and numbers to the right."""
    columns = []
    for heading, cells in table.cells(table.most).items():
        texts = [heading, *(_cell(cell, table.number_format) for cell in cells)]
        width = max(map(len, texts))
        pad = str.rjust if any(isinstance(cell, Number) for cell in cells) else str.ljust
        columns.append([pad(text, width) for text in texts])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    if table.most is not None and len(table.rows) > table.most:
        more = f"and {len(table.rows) - table.most:,} more"
        lines.append(f"{more}; {table.others}." if table.others else f"{more}.")
    return "\n".join(lines)


def _section(section: Section) -> str:
    lines = [line for block in section.blocks for line in _lines(block)]
    return "\n".join([f"{section.title}:", *lines] if section.title and lines else lines)


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Sentence() | Hint():
            yield block.text
        case Banner():
            yield f"{block.answer} {block.text}".strip()
        case Counts():
            counts = (f"{what}: {number:,}" for what, number in block.numbers.items())
            yield "; ".join(counts) + "."
        case Listing() if len(block.rows):
            yield table_text(block)
        case Section() if not block.is_empty:
            yield from filter(None, [_section(block).replace("\n", "\n  ")])


def _cell(cell: object, number_format: str) -> str:
    match cell:
        case None:
            return ""
        case Lines():
            return _cell(cell.lines[0], number_format)
        case Sentence() | Mentions():
            return cell.text
        case Link():
            return cell.label
        case Badge():
            return cell.words
        case float():
            return format(cell, number_format)
    return str(cell)
