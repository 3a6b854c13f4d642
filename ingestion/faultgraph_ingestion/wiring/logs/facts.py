"""What a log states of its whole run: its conditions, its aircraft, its tester and its scope."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence

from faultgraph_ingestion.tables import header_key, split_unit
from faultgraph_ingestion.tables.numbers import MISSING, to_floats
from faultgraph_ingestion.times import possible_days, tells_when
from faultgraph_ingestion.wiring.cells.columns import AIRCRAFT, Columns
from faultgraph_ingestion.wiring.logs import keywords
from faultgraph_ingestion.wiring.logs.log_header import LogHeader
from faultgraph_ingestion.wiring.logs.other_tests import voltage_in
from faultgraph_ingestion.wiring.logs.settings import setting_of
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.unlisted import KindsTested
from faultgraph_schema.wiring.tables import HIPOT, INSULATION, OTHER

_LONGEST_FACT = 200
# With one row, every column is constant. These are about the run even so.
_OF_A_RUN = re.compile(
    r"operator|shift|station|tester|fixture|program|line|lot|batch|aircraft|\bcal|order|job"
)
_AIRCRAFT = re.compile(r"(?:aircraft|airplane|aeroplane|flugzeug)(?:type|name|model)?")
_CALIBRATION = re.compile(
    r"(?:tester|meter)?(?:nextcal(?:ibration)?(?:due)?"
    r"|cal(?:ibration|ibrated)?(?:due|expir[a-z]+|(?:valid)?(?:until|to|thru)))(?:on|date)?"
)
_NAMES_TESTS = re.compile(r"tests?(?:type|mode|kind|srun|performed)?|(?:type|kind)oftest|mode")
_NAMES_PROGRAM = re.compile(r"(?:test)?(?:program(?:me)?|sequence)(?:name|file)?|testname")


def run_facts(header: LogHeader, tables: Sequence[Columns]) -> dict[str, str]:
    """The header's lines, and the columns that aren't read and that have one value in all rows.

    The air changes a little during a run, so such a column gives its median.
    """
    seen: dict[str, set[str]] = {}
    for columns in tables:
        cells = columns.table.cells
        for name in (name for name in cells if name not in columns.headers.values()):
            texts = cells[name][~cells[name].str.lower().isin(MISSING)]
            is_ambient = keywords.is_ambient(name)
            if is_ambient and texts.nunique() > 1:
                numbers = to_floats(texts, columns.table)[0].dropna()
                texts = texts.loc[numbers.sort_values().index[len(numbers) // 2 :][:1]]
            if len(texts) > 1 or is_ambient or _OF_A_RUN.search(keywords.plain_words(name)):
                seen.setdefault(name, set()).update(texts.unique()[:2])
    constant = {name: texts.pop() for name, texts in seen.items() if len(texts) == 1}
    return {
        name: text[:_LONGEST_FACT]
        for name, text in (constant | header.details).items()
        if text and (name in header.details or not tells_when(name))
    }


def _stated(
    facts: Mapping[str, str], key: re.Pattern[str], options: ReadOptions
) -> list[tuple[str, str]]:
    return [
        (name, text)
        for name, text in facts.items()
        if key.fullmatch(header_key(split_unit(name)[0]))
        and text.lower() not in MISSING
        and not options.ignores(name)
    ]


def other_aircraft(
    facts: Mapping[str, str], aircraft: str, serial: str | None, options: ReadOptions
) -> str | None:
    """The log's name for its aircraft, if nothing shows that to be this one or this airframe."""
    known = [aircraft, serial or "", *options.columns.get(AIRCRAFT, "").split(",")]
    for _, name in _stated(facts, _AIRCRAFT, options):
        if not any(_holds(name, other) or _holds(other, name) for other in known):
            return name
    return None


def _holds(name: str, part: str) -> bool:
    """`A1 nose` holds `a1` and `A-1`, and `A10` doesn't."""
    words, wanted = keywords.plain_words(name), keywords.plain_words(part)
    return bool(wanted) and (f" {wanted} " in f" {words} " or header_key(name) == header_key(part))


def calibration_due(
    facts: Mapping[str, str], options: ReadOptions
) -> tuple[str, datetime.date] | None:
    """The fact's name, and the earliest day that it could mean. One that is no date is overdue."""
    days = [
        (min(possible_days(text), default=datetime.date.min), name)
        for name, text in _stated(facts, _CALIBRATION, options)
    ]
    return min(days)[::-1] if days else None


def names_another_program(facts: Mapping[str, str], loaded: set[str], options: ReadOptions) -> bool:
    named = _stated(facts, _NAMES_PROGRAM, options)
    return any(not any(_holds(text, name) for name in loaded) for _, text in named)


def scope_of(header: LogHeader, options: ReadOptions) -> KindsTested:
    """What a log says that it tested, as in `Test: Hipot` or `Program: NOSE_INSULATION`.

    A program's name or a title may hold such a word by chance, so it proves a test only together
    with that test's voltage. It is enough to rule the other tests out.
    """
    details = header.details
    tests = [text for _, text in _stated(details, _NAMES_TESTS, options)]
    stated = keywords.kinds_named(" ".join(tests))
    names = [text for _, text in _stated(details, _NAMES_PROGRAM, options)]
    titles = [title for title in header.titles if ":" not in title]
    hinted = set().union(*map(keywords.kinds_named, [*names, *titles]))
    only = (stated | (hinted if hinted & {HIPOT, INSULATION} else set())) - {OTHER}
    settings = {
        setting_of(key, options): f"{text} {split_unit(key)[1] or 'V'}"
        for key, text in details.items()
    }
    surely = {}
    for kind in only & {HIPOT, INSULATION}:
        volts = voltage_in(settings.get(f"{kind}_volts") or settings.get("volts") or "")
        if kind in stated or not math.isnan(volts):
            surely[kind] = volts
    return KindsTested(frozenset(only or stated), surely)
