"""Users' text on a page. Nearly every Streamlit element would read it as Markdown."""

import re
from collections.abc import Callable, Iterable, Mapping
from html import escape
from pathlib import Path

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from faultgraph.layout import (
    Banner,
    Block,
    Chart,
    Counts,
    Drawing,
    Link,
    Links,
    Listing,
    Section,
    Sentence,
    Tone,
    filled,
)
from faultgraph.layout.html import BLOCK_STYLES, table_html, text_html
from faultgraph_app import links

# A longer table says how many rows it has, since a scroll bar may be invisible until it is used.
_ROWS_IN_VIEW = 10


def use_styles() -> None:
    st.html(BLOCK_STYLES)
    st.html(Path(__file__).with_name("styles.css"))


def sections(laid_out: Iterable[Section]) -> None:
    """Draw a result as it is laid out. A folded section's title must be our own words."""
    for section in filled(laid_out):
        with st.expander(section.title or "") if section.folded else st.container():
            if section.title and not section.folded:
                heading(section.title)
            for one in section.blocks:
                block(one, section.title)


def block(shown: Block, title: str | None = None) -> None:
    """Draw one block of the section with that title."""
    match shown:
        case Sentence() | Banner() | Counts() | Links():
            st.html(text_html(shown))
        case Link():
            links.show(shown)
        case Listing() if len(shown.rows):
            _table(shown, title)
        case Chart():
            st.plotly_chart(shown.draw(), key=shown.key, config={"displayModeBar": False})
        case Drawing():
            quiet(shown.title)
            st.image(shown.svg, width="stretch")
        case Section() if not shown.is_empty:
            with st.container(border=True, gap="xsmall"):
                sections([shown])


def beside(*widths: int, key: str = "page") -> list[DeltaGenerator]:
    """Columns that stand one above the other in a narrow window."""
    return list(st.container(key=f"beside-{key}").columns(widths, gap="medium"))


def line(words: str, style: str = "") -> None:
    st.html(f'<p class="fg {style}">{escape(words)}</p>')


def unmarked(words: str) -> str:
    """For a field's label, with nothing left that Markdown would act on."""
    return re.sub(r"[^\w ]+|_", " ", words)


def heading(words: str) -> None:
    line(words, "heading")


def quiet(words: str) -> None:
    line(words, "quiet")


def problem(words: str) -> None:
    st.html(f'<p class="fg bad" role="alert">{escape(words)}</p>')


def done(words: str) -> None:
    line(words, Tone.GOOD)


def warning(words: str) -> None:
    line(words, "warning")


def verdict(word: str, words: str, tone: Tone) -> None:
    block(Banner(word, words, tone))


def legend(colours: Mapping[str, str]) -> None:
    st.html(
        "".join(
            f'<span class="fg-key"><span class="fg-swatch" style="background:{colour}"></span>'
            f"{escape(name)}</span>"
            for name, colour in colours.items()
        )
    )


def facts(known: Mapping[str, object]) -> None:
    """Labels beside their values. One whose value is None, False or "" is left out."""
    rows = (
        f"<tr><th>{escape(label)}</th><td>{escape(str(value))}</td></tr>"
        for label, value in known.items()
        if value is not None and value is not False and value != ""
    )
    st.html(f'<table class="fg-facts">{"".join(rows)}</table>')


def matching(rows: pd.DataFrame, columns: list[str], search: str) -> pd.DataFrame:
    found = (rows[name].str.contains(search.strip(), case=False, regex=False) for name in columns)
    return rows[pd.concat(found, axis=1).any(axis=1)] if search.strip() else rows


def downloads(
    names: Iterable[str | None], files: Mapping[str, tuple[str, Callable[[], str | bytes]]]
) -> None:
    """A button for each label, whose file has these names and then its own ending."""
    stem = re.sub(r"[^\w.-]+", "_", "-".join(filter(None, names)))
    with st.container(horizontal=True, gap="xsmall"):
        for label, (ending, make) in files.items():
            name = f"{stem}-{ending}"
            st.download_button(label, make, name, icon=":material/download:", on_click="ignore")


def table(rows: pd.DataFrame, name: str) -> None:
    """Unlike `st.dataframe`, it wraps long texts. A cell may be a `Link`, a `Badge` or `Steps`."""
    _table(Listing(rows), name)


def _table(shown: Listing, title: str | None) -> None:
    count = len(shown.rows)
    more = f'<small class="fg quiet">{count:,} rows</small>' if count > _ROWS_IN_VIEW else ""
    st.html(f'<div class="fg-scroll">{table_html(shown, title, with_links=True)}</div>{more}')
