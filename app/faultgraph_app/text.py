"""Users' text on a page. Nearly every Streamlit element would read it as Markdown."""

import datetime
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from faultgraph_app.links import Link


def use_styles() -> None:
    st.html(Path(__file__).with_name("styles.css"))


def beside(*widths: int, key: str = "page") -> list[DeltaGenerator]:
    """Columns that stand one above the other in a narrow window."""
    return list(st.container(key=f"beside-{key}").columns(widths, gap="medium"))


def line(words: str, style: str = "") -> None:
    st.html(f'<p class="fg {style}">{escape(words)}</p>')


def heading(words: str) -> None:
    line(words, "heading")


def quiet(words: str) -> None:
    line(words, "quiet")


def problem(words: str) -> None:
    st.html(f'<p class="fg problem" role="alert">{escape(words)}</p>')


def done(words: str) -> None:
    line(words, "done")


def warning(words: str) -> None:
    line(words, "warning")


def verdict(word: str, words: str, tone: str) -> None:
    st.html(f'<p class="fg verdict {tone}"><b>{escape(word)}</b> {escape(words)}</p>')


def legend(colours: Mapping[str, str]) -> None:
    st.html(
        "".join(
            f'<span class="fg-key"><span class="fg-swatch" style="background:{colour}"></span>'
            f"{escape(name)}</span>"
            for name, colour in colours.items()
        )
    )


def facts(known: Mapping[str, object]) -> None:
    rows = (f"<tr><th>{escape(k)}</th><td>{escape(str(v))}</td></tr>" for k, v in known.items())
    st.html(f'<table class="fg-facts">{"".join(rows)}</table>')


@dataclass(frozen=True)
class Badge:
    words: str
    tone: str
    # In small print below it.
    note: object = None


@dataclass(frozen=True)
class Steps:
    """How far each of several named steps has come, from 0 to 1."""

    done: Mapping[str, float]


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
    head = "".join(f"<th>{escape(str(column))}</th>" for column in rows.columns)
    body = "".join(
        f"<tr>{''.join(f'<td>{_cell(cell)}</td>' for cell in row)}</tr>"
        for row in rows.astype(object).itertuples(index=False)
    )
    # A scroll bar may be invisible until it is used.
    more = f'<small class="fg quiet">{len(rows):,} rows</small>' if len(rows) > 10 else ""
    st.html(
        f'<div class="fg-scroll"><table class="fg-table" aria-label="{escape(name)}">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>{more}"
    )


def in_a_row(lead: str, cells: Iterable[object]) -> None:
    st.html(f'<p class="fg quiet">{escape(lead)} {" · ".join(map(_cell, cells))}</p>')


def _cell(value: object) -> str:
    if isinstance(value, Link):
        return f'<a href="{escape(value.url)}">{escape(value.label)}</a>'
    if isinstance(value, Badge):
        note = f'<small class="fg-note">{_cell(value.note)}</small>'
        return f'<span class="fg-badge {value.tone}">{escape(value.words)}</span>{note}'
    if isinstance(value, Steps):
        bars = (
            f'<progress value="{float(done):.3f}" title="{escape(name)}"></progress>'
            for name, done in value.done.items()
        )
        return f'<span class="fg-steps">{"".join(bars)}</span>'
    if isinstance(value, datetime.date):
        return f'<span class="fg-whole">{value}</span>'
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else escape(str(value))
