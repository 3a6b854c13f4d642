"""Users' text on a page. Nearly every Streamlit element would read it as Markdown."""

from collections.abc import Mapping
from html import escape

import streamlit as st

_STYLES = """<style>
[data-testid="stMainBlockContainer"] { padding: 4.2rem 2rem 2rem; }
/* A table's own export would let a spreadsheet run a name like =1+1. Ours keep it as text. */
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) { display: none; }
.fg { margin: 0; overflow-wrap: anywhere; white-space: pre-wrap; }
.fg.heading { font-size: 1.25rem; font-weight: 600; line-height: 1.3; }
.fg.quiet { color: #555; }
.fg.problem, .fg.done { padding: .7rem 1rem; border-radius: .5rem; }
.fg.problem { background: #fdecea; color: #7a1c12; }
.fg.done { background: #e6f4ef; color: #0b4d39; }
.fg-key { display: inline-block; margin-right: 1em; }
.fg-swatch { display: inline-block; width: .8em; height: .8em; border-radius: 50%;
  margin-right: .35em; }
.fg-facts th { text-align: left; font-weight: 400; color: #555; padding-right: 1em;
  vertical-align: top; }
.fg-facts td { overflow-wrap: anywhere; }
.fg-table { width: 100%; border-collapse: collapse; }
.fg-table th, .fg-table td { text-align: left; padding: .3em .6em .3em 0;
  border-bottom: 1px solid #e3e3e3; }
.fg-table th { font-weight: 400; color: #555; }
.fg-pins { display: flex; flex-wrap: wrap; gap: 3px; margin: .2rem 0 .5rem; }
.fg-pins span { min-width: 1.9em; padding: .15em .3em; text-align: center; font-size: .85rem;
  border-radius: .3em; border: 2px solid; }
</style>"""


def use_styles() -> None:
    st.html(_STYLES)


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
