"""The templates of reports, in which users' text stays text."""

from functools import cache
from pathlib import Path

import jinja2


@cache
def report_beside(module_file: str) -> jinja2.Template:
    text = Path(module_file).with_name("report.html").read_text(encoding="utf-8")
    return jinja2.Template(
        text, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
