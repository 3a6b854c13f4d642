"""A walk through an aircraft's graph, and how an address holds it."""

from dataclasses import dataclass, replace
from typing import Self

import streamlit as st

from faultgraph.wiring.diagnosis.exploring import DIRECT, WAYS
from faultgraph.words import NotFoundError

# A kind and a name.
Part = tuple[str, str]

MOST_STEPS = 12


@dataclass(frozen=True)
class Step:
    origin: Part
    way: str
    page: int = 1

    def __str__(self) -> str:
        return ":".join([self.way, str(self.page), *self.origin])

    @classmethod
    def parse(cls, words: str) -> Self:
        way, page, kind, name, *_ = [*words.split(":", 3), "", "", ""]
        if way not in WAYS or not page.isdecimal() or int(page) < 1:
            raise NotFoundError(f"This link has a step that can't be read: {words}.")
        return cls((kind, name), way, int(page))


def read(start: Part) -> list[Step]:
    """With no step given, the walk is one step from its start."""
    given = st.query_params.get_all("step")[:MOST_STEPS]
    first = Step(start, st.query_params.get("way", DIRECT))
    return list(map(Step.parse, given or [str(first)]))


def write(steps: list[Step]) -> None:
    st.query_params.pop("way", None)
    st.query_params["step"] = list(map(str, steps))


def turn(steps: list[Step], step: Step, page: int) -> None:
    write([replace(one, page=page) if one == step else one for one in steps])


def select(part: Part) -> None:
    st.query_params["at"] = ":".join(part)


def selected() -> Part:
    kind, _, name = st.query_params.get("at", "").partition(":")
    return kind, name
