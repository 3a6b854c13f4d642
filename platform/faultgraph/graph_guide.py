"""The declared graph, laid out for someone who is writing a query."""

import difflib

import pandas as pd

from faultgraph.layout import Block, Listing, Section, Sentence, Tone
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.graph import Declared, declaration


def names() -> list[str]:
    """The labels and then the relationships, without Faultgraph's own bookkeeping."""
    shown = (one for one in declaration() if not one.own)
    return list(dict.fromkeys(one.name for one in sorted(shown, key=_labels_first)))


def overview() -> list[Section]:
    """Each label and relationship in a line."""
    rows = [
        {"In a query": pattern, "Is": _plain(one.meaning) if not number else None, "area": one.area}
        for one in declaration()
        if not one.own
        for number, pattern in enumerate(one.patterns)
    ]
    return [
        Section(str(area).capitalize(), [Listing(its.drop(columns="area"))])
        for area, its in pd.DataFrame(rows).groupby("area", sort=False)
    ]


def entry(name: str) -> list[Section]:
    """One label with its properties and its relationships, or one relationship."""
    found = [one for one in declaration() if one.name.casefold() == name.casefold()]
    if not found:
        close = difflib.get_close_matches(name, names(), 1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise NotFoundError(f"The graph has no label or relationship '{name}'.{hint}")
    sections = [Section(None, _described(one)) for one in found]
    label = found[0].name
    links = [
        (f"(:{start})-[:{one.name}]->(:{'|'.join(ends) if start == label else label})", one.meaning)
        for one in declaration()
        for start, ends in one.joins.items()
        if label in (start, *ends) and not one.own
    ]
    rows = pd.DataFrame(
        [(path, _plain(meaning)) for path, meaning in links], columns=["Path", "Is"]
    )
    return [*sections, Section("Relationships", [Listing(rows)])]


def _described(one: Declared) -> list[Block]:
    rows = [(it.name, it.type, _plain(it.meaning)) for it in one.properties if not it.own]
    blocks: list[Block] = [Sentence(pattern, Tone.STRONG) for pattern in one.patterns]
    blocks.append(Sentence(f"{_plain(one.meaning)}."))
    if rows:
        listed = pd.DataFrame(rows, columns=["Property", "Type", "Is"])
        blocks.append(Listing(listed, name="Properties"))
    return blocks


def _labels_first(one: Declared) -> tuple[bool, str]:
    return bool(one.joins), one.name


def _plain(meaning: str) -> str:
    return meaning.replace("`", "")
