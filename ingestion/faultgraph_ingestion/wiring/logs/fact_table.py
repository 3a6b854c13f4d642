"""A log's facts as a table, each with its number if it is one, and with what it tells of."""

import re
from collections.abc import Mapping

import pandas as pd

from faultgraph_ingestion.tables import split_unit
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.times import tells_when
from faultgraph_ingestion.wiring.logs import keywords
from faultgraph_ingestion.wiring.logs.log_header import gives_the_outcome, names_a_serial
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.facts import FACTS, FactKind

_LONGEST = 200
# `1,000` may be one or a thousand, so a comma before three digits is left as text.
_QUANTITY = re.compile(
    r"([+-]?\d{1,15}(?:\.\d+|,(?!\d{3}(?!\d))\d+)?)\s*([%°µΩ]?\s?(?:[^\W\d_]|[%/]){0,6})"
)
_PERSON = re.compile(
    r"operat(?:or|eur)|\b(?:op|oper|user\w*|tech|by|badge|login|logon|initials|sign\w*|stamp"
    r"|lead hand)\b|technician|inspector|employee|person|worker|assembler|mechanic|engineer"
    r"|supervisor|bediener|pr[uü]e?fer|benutzer|mitarbeiter|^(?:tester )?name$"
)
_OF_THE_TEST = re.compile(
    r"\b(?:rev\w*|result\w*|pass\w*|fail\w*|errors?|faults?|duration|elapsed|total|count|tested"
    r"|file\w*|page|run|report|test (?:no|nr|number|id))\b"
)


def fact_table(facts: Mapping[str, str]) -> pd.DataFrame:
    """As `FACTS`. One that is left blank is no fact."""
    stated = {
        name[:_LONGEST]: text[:_LONGEST]
        for name, text in facts.items()
        if text.strip().lower() not in MISSING
    }
    return table(FACTS, [_fact(name, text) for name, text in stated.items()])


def _fact(name: str, text: str) -> dict[str, object]:
    fact: dict[str, object] = {"name": name, "text": text, "kind": str(_kind(name))}
    if quantity := _QUANTITY.fullmatch(text.strip()):
        fact["number"] = float(quantity[1].replace(",", "."))
        fact["unit"] = quantity[2].strip() or split_unit(name)[1] or None
    return fact


def _kind(name: str) -> FactKind:
    words = keywords.plain_words(name)
    if _PERSON.search(words):
        return FactKind.PERSON
    names_the_test = names_a_serial(name) or tells_when(name) or gives_the_outcome(name)
    if names_the_test or _OF_THE_TEST.search(words) or keywords.REMARKS.search(words):
        return FactKind.TEST
    return FactKind.CONDITION
