"""Sections as one HTML page that needs nothing else. The app draws its texts and tables so too."""

import datetime
import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from faultgraph.layout import (
    Badge,
    Banner,
    Block,
    Chart,
    Counts,
    Drawing,
    Lines,
    Link,
    Links,
    Listing,
    Mentions,
    Page,
    Section,
    Sentence,
    SignHere,
    Steps,
    filled,
)

# How blocks look, in a report and in the app.
BLOCK_STYLES = Path(__file__).with_name("blocks.css")
_REPORT_STYLES = Path(__file__).with_name("report.css")
_NO_SCRIPTS = "default-src 'none'; style-src 'unsafe-inline'"
_CHART_SCRIPTS = f"{_NO_SCRIPTS}; script-src 'unsafe-inline'; img-src data: blob:"
# A shorter text, such as an id or a time, isn't broken between lines.
_LONGEST_WHOLE = 19


def report_html(title: str, pages: Sequence[Page]) -> str:
    """A document to print or hand over. It fetches nothing, and has scripts only for charts."""
    policy, script = _NO_SCRIPTS, ""
    if any(isinstance(block, Chart) for page in pages for block in _within(page.sections)):
        from plotly.offline import get_plotlyjs

        policy, script = _CHART_SCRIPTS, f"<script>{get_plotlyjs()}</script>\n"
    styles = "".join(path.read_text(encoding="utf-8") for path in (BLOCK_STYLES, _REPORT_STYLES))
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>\n{styles}</style>\n{script}</head>\n"
        f"<body>\n{''.join(map(_page, pages))}</body>\n</html>"
    )


def text_html(block: Sentence | Banner | Counts | Links) -> str:
    """A block that is a line or two of words."""
    match block:
        case Sentence():
            return f'<p class="fg {block.tone}">{_coloured(block)}</p>'
        case Banner():
            words = f"<b>{escape(block.answer)}</b> {escape(block.text)}"
            return f'<p class="fg verdict {block.tone}">{words}</p>'
        case Counts():
            counts = (
                f"<div><b>{n:,}</b> {escape(what)}</div>" for what, n in block.numbers.items()
            )
            return f'<div class="fg-counts">{"".join(counts)}</div>'
        case Links():
            links = " · ".join(_cell(link, "", with_links=True) for link in block.links)
            return f'<p class="fg quiet">{escape(block.lead)} {links}</p>'


def table_html(table: Listing, title: str | None, *, with_links: bool) -> str:
    """A table that wraps long texts. Each cell knows its heading, for narrow screens."""
    cells = table.cells()
    headings = list(map(escape, cells))
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    rows = (
        "".join(
            f'<td data-heading="{heading}">{_cell(cell, table.number_format, with_links)}</td>'
            for heading, cell in zip(headings, row, strict=True)
        )
        for row in zip(*cells.values(), strict=True)
    )
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return (
        f'<table class="fg-table" aria-label="{escape(table.name or title or "")}">\n'
        f"<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody></table>"
    )


def _within(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _within(block.blocks) if isinstance(block, Section) else [block]


def _page(page: Page) -> str:
    sections = "".join(_section(section, "h2") for section in filled(page.sections))
    return f"<article>\n<h1>{escape(page.title)}</h1>\n{sections}</article>\n"


def _section(section: Section, heading: str) -> str:
    blocks = [html for block in section.blocks if (html := _block(block, section.title))]
    if not blocks:
        return ""
    title = f"<{heading}>{escape(section.title)}</{heading}>\n" if section.title else ""
    body = "\n".join(blocks)
    return f"<section>\n{title}{body}\n</section>\n"


def _block(block: Block, title: str | None) -> str | None:
    match block:
        case Sentence() | Banner() | Counts():
            return text_html(block)
        case Listing() if len(block.rows):
            return table_html(block, title, with_links=False)
        case Chart():
            config = {"displayModeBar": False}
            return block.draw().to_html(full_html=False, include_plotlyjs=False, config=config)
        case Drawing():
            return f"<figure><figcaption>{escape(block.title)}</figcaption>{block.svg}</figure>"
        case SignHere():
            lines = "".join(f"<div>{escape(caption)}</div>" for caption in block.captions)
            return f'<div class="sign">{lines}</div>'
        case Section() if not block.is_empty:
            return _section(block, "h3")
    return None


def _cell(cell: object, number_format: str, with_links: bool) -> str:
    match cell:
        case None:
            return ""
        case str() if len(cell) > _LONGEST_WHOLE:
            return escape(cell)
        case str() | datetime.date():
            return f'<span class="fg-whole">{escape(str(cell))}</span>'
        case float():
            return format(cell, number_format)
        case int() if not isinstance(cell, bool):
            return f"{cell:,}"
        case Link():
            return link_html(cell) if with_links else _cell(cell.label, number_format, with_links)
        case Mentions():
            return _mentions(cell) if with_links and cell.links else escape(cell.text)
        case Sentence():
            return f'<span class="fg-{cell.tone}">{_coloured(cell)}</span>'
        case Lines():
            return "<br>".join(_cell(line, number_format, with_links) for line in cell.lines)
        case Badge():
            note = f'<small class="fg-note">{_cell(cell.note, number_format, with_links)}</small>'
            return f'<span class="fg-badge {cell.tone}">{escape(cell.words)}</span>{note}'
        case Steps():
            bars = (
                f'<progress value="{float(done):.3f}" title="{escape(name)}"></progress>'
                for name, done in cell.done.items()
            )
            return f'<span class="fg-steps">{"".join(bars)}</span>'
    return escape(str(cell))


def _coloured(sentence: Sentence) -> str:
    if sentence.colour is None:
        return escape(sentence.text)
    style = f"border-color: {escape(sentence.colour)}"
    return f'<span class="fg-class" style="{style}">{escape(sentence.text)}</span>'


def _mentions(cell: Mentions) -> str:
    """Only a whole name is a link: W1 isn't one in W15, nor P1 in P1-3."""
    links = {link.label: link for link in reversed(cell.links)}
    names = "|".join(map(re.escape, sorted(links, key=len, reverse=True)))
    parts = re.split(rf"(?<![\w-])({names})(?![\w-])", cell.text)
    return "".join(
        link_html(links[part]) if n % 2 else escape(part) for n, part in enumerate(parts)
    )


def link_html(link: Link) -> str:
    return f'<a href="{escape(link.url)}">{escape(link.label)}</a>'
