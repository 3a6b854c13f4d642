"""One WireViz harness.

Each connection set lists connectors and cables in turn, and each column of it is one path.
"""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice, pairwise
from typing import Any

from faultgraph_ingestion.wiring.designs import wire_facts
from faultgraph_ingestion.wiring.designs.draft import Edge, Plug, WireFacts
from faultgraph_ingestion.wiring.designs.harness import DrawnHarness, Pin
from faultgraph_ingestion.wiring.designs.yaml_files import Quoted
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError
from faultgraph_schema.wiring.tables import SPLICE
from faultgraph_schema.wording import some

_ARROW = re.compile(r"<?(-+|=+)>?")
_RANGE = re.compile(r"([0-9]{1,9}) *- *([0-9]{1,9})")
_NUMBER = re.compile(r"[0-9]{1,9}")
_SHIELD = "s"
_CONNECTOR, _CABLE, _MATE = "connector", "cable", "mate"

# The order of a cable's colours under each code that WireViz names.
_DIN_47100 = """
    WH BN GN YE GY PK BU RD BK VT GYPK RDBU WHGN BNGN WHYE YEBN WHGY GYBN WHPK PKBN WHBU BNBU
    WHRD BNRD WHBK BNBK GYGN YEGY PKGN YEPK GNBU YEBU GNRD YERD GNBK YEBK GYBU PKBU GYRD PKRD
    GYBK PKBK BUBK RDBK
"""
# The 25-pair code gives each pair one colour of each five.
_PAIRS = [
    (group, pair)
    for group in ("WH", "RD", "BK", "YE", "VT")
    for pair in ("BU", "OG", "GN", "BN", "SL")
]
_T568A = ["WHGN", "GN", "WHOG", "BU", "WHBU", "OG", "WHBN", "BN"]

COLOUR_CODES = {
    # Past 44 cores the colours have a third ring, and such wires must be named by their numbers.
    "DIN": _DIN_47100.split() + [""] * 16,
    "IEC": ["BN", "RD", "OG", "YE", "GN", "BU", "VT", "GY", "WH", "BK"],
    "BW": ["BK", "WH"],
    "TEL": [colour for group, pair in _PAIRS for colour in (pair + group, group + pair)],
    "TELALT": [
        colour
        for group, pair in _PAIRS
        for colour in (group + pair, pair if group == "WH" else pair + group)
    ],
    "T568A": _T568A,
    "T568B": [_T568A[position] for position in (2, 5, 0, 3, 4, 1, 6, 7)],
}


def read_harness(
    document: dict[str, Any], libraries: dict[str, dict[str, Any]], harness: DrawnHarness
) -> DrawnHarness:
    """`libraries` holds the connectors and cables that other files define."""
    return _WirevizReader(document, libraries, harness).read()


@dataclass(frozen=True)
class _Part:
    """A connector's or a cable's definition."""

    role: str
    facts: dict[str, Any]
    # Pin or wire names, unless they are just numbered up to `count`.
    names: list[str]
    count: int | None
    # Pin labels, or wire colours and labels, each with the positions that have it.
    labels: dict[str, set[int]]
    # The labels that aren't in quotes. Where they are numbers, they vie with the pins' own.
    unquoted: set[str]

    @cached_property
    def name_set(self) -> set[str]:
        return set(self.names)

    @cached_property
    def literals(self) -> set[str]:
        """What is no range, though it may look like one."""
        return {*self.names, *self.labels}


class _WirevizReader:
    def __init__(
        self, document: dict[str, Any], libraries: dict[str, dict[str, Any]], harness: DrawnHarness
    ) -> None:
        self.document, self.harness = document, harness
        self.row: int | None = None
        self.values = 0
        self.separator = str(self._section("options").get("template_separator") or ".")
        if both := self._section("connectors").keys() & self._section("cables").keys():
            raise self._error(f"'{min(both)}' is both a connector and a cable")
        roles = (_CONNECTOR, _CABLE)
        own = {n: (role, facts) for role in roles for n, facts in self._section(f"{role}s").items()}
        lent = {n: (role, facts) for role in roles for n, facts in libraries[f"{role}s"].items()}
        self.definitions = lent | own
        self.own = {name for name in own if own[name] != lent.get(name)}
        # Those that a connection set names. To WireViz the others are only templates.
        self.parts: dict[str, _Part] = {}
        # Each part's definition, which has another name where it is made as in `F.` or `F.F1`.
        self.templates: dict[str, str] = {}
        self.unnamed: Counter[str] = Counter()

    def read(self) -> DrawnHarness:
        for connection_set in self._list(self.document["connections"], "'connections'"):
            self.row = getattr(connection_set, "row", None)
            self._connect(self._list(connection_set, "each connection set"))
        self.row = None

        for name, part in self.parts.items():
            if part.role != _CONNECTOR:
                continue
            kind = str(part.facts.get("type") or "")
            # Testers reach a connector whose description merely mentions a splice.
            is_single = part.facts.get("style") == "simple" or part.count == 1
            is_splice = kind.lower() == SPLICE or (
                is_single and SPLICE in f"{kind} {part.facts.get('subtype')}".lower()
            )
            self.harness.plugs[name] = Plug(SPLICE if is_splice else kind or None)
            for loop in self._list(part.facts.get("loops"), f"the loops of '{name}'"):
                pins = [
                    self._by_number(part, pin) or self._pin(name, pin)
                    for pin in self._names(loop, f"a loop of '{name}'", part.name_set)
                ]
                if len(pins) != 2:
                    raise self._error(f"a loop of '{name}' must have two pins")
                ends = tuple((name, pin) for pin in pins)
                self.harness.edges.append(Edge(f"{name} loop {'-'.join(pins)}", ends))
                self.harness.report.count("loops")
        used = set(self.templates.values())
        self.harness.borrowed = {name for name in used - self.own if name in self.parts}
        for role in (_CONNECTOR, _CABLE):
            unused = [name for name in self.own - used if self.definitions[name][0] == role]
            self.harness.report.count(f"{role}s in no connection set", len(unused))
            if unused:
                note = f"skipped {role}s that no connection set names: {some(sorted(unused))}"
                self.harness.report.notes.append(note)
        return self.harness

    def _error(self, problem: str) -> InputError:
        return InputError(problem, file=str(self.harness.path), row=self.row)

    def _section(self, name: str) -> dict[str, Any]:
        section = self.document.get(name) or {}
        if not isinstance(section, dict) or None in section:
            raise self._error(f"'{name}' must hold names, each followed by a colon")
        return section

    def _list(self, value: object, what: str) -> list[Any]:
        if value is not None and not isinstance(value, list):
            raise self._error(f"{what} must be a list")
        return value or []

    def _spend(self, values: int) -> None:
        self.values += values
        if self.values > limits.MAX_YAML_VALUES:
            raise self._error(
                f"its pin ranges expand past the limit of {limits.MAX_YAML_VALUES:,} values"
            )

    def _names(self, value: object, what: str, literal: Container[str] = ()) -> list[str]:
        """One name or a list of them, with ranges such as `1-4` and `9-7` written out."""
        names: list[str] = []
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, str):
                raise self._error(f"{what} must be names or numbers")
            if item not in literal and (match := _RANGE.fullmatch(item)):
                first, last = int(match[1]), int(match[2])
                self._spend(abs(last - first))
                step = 1 if last >= first else -1
                names += map(str, range(first, last + step, step))
            else:
                names.append(str(item))
        return names

    def _define(self, name: str, role: str, facts: object) -> _Part:
        facts = facts or {}
        if not isinstance(facts, dict):
            raise self._error(f"the {role} '{name}' must hold keys such as 'type'")
        count_key = "pincount" if role == _CONNECTOR else "wirecount"
        written = str(facts.get(count_key) or ("1" if facts.get("style") == "simple" else "0"))
        if not _NUMBER.fullmatch(written):
            raise self._error(f"the {count_key} of '{name}' isn't a whole number")
        key = "pinlabels" if role == _CONNECTOR else "wirelabels"
        named = self._list(facts.get(key), f"the {key} of '{name}'")
        names = self._pin_names(name, facts.get("pins"), int(written) or len(named))
        colours = self._colours(name, facts, int(written)) if role == _CABLE else []
        labels: dict[str, set[int]] = {}
        for position, label in [*enumerate(named), *enumerate(colours)]:
            labels.setdefault(str(label), set()).add(position)
        unquoted = {str(label) for label in named if not isinstance(label, Quoted)}
        count = len(names) or max(int(written), len(named), len(colours))
        return _Part(role, facts, names, count or None, labels, unquoted)

    def _pin_names(self, name: str, pins: object, count: int) -> list[str]:
        """A dash is part of a pin's name, unless only a range gives the stated number of pins."""
        what = f"the pins of '{name}'"
        listed = pins if isinstance(pins, list) else [pins] if pins else []
        as_written = self._names(listed, what, set(map(str, listed)))
        written_out = self._names(listed, what)
        return written_out if count in (0, len(written_out)) else as_written

    def _colours(self, name: str, facts: dict[str, Any], count: int) -> list[Any]:
        """Cut short or repeated, to one for each wire."""
        colours = self._list(facts.get("colors"), f"the colors of '{name}'")
        if not colours and (code := facts.get("color_code")):
            colours = COLOUR_CODES.get(str(code), [])
        self._spend(count * bool(colours))
        return list(islice(cycle(colours), count)) if count else colours

    def _by_number(self, part: _Part, written: str) -> str | None:
        number = int(written) if _NUMBER.fullmatch(written) else None
        if part.names:
            return next((p for p in (written, str(number)) if p in part.name_set), None)
        return str(number) if number and number <= (part.count or number) else None

    def _pin(self, name: str, written: str) -> str:
        """A connector's pin or a cable's wire, from its name, its number or its label."""
        part = self.parts[name]
        what = "pin" if part.role == _CONNECTOR else "wire"
        if part.role == _CABLE and written == _SHIELD:
            return _SHIELD
        found = self._by_number(part, written)
        labelled = [
            part.names[position] if part.names else str(position + 1)
            for position in part.labels.get(written, ())
            if position < (part.count or 0)
        ]
        is_a_rival = written in part.unquoted or not _NUMBER.fullmatch(written)
        if found and (not labelled or found in labelled or not is_a_rival):
            return found
        if len(labelled) > 1:
            raise self._error(f"'{name}' has several {what}s labelled '{written}'; use its number")
        # A wire's label comes before its number, but a pin's doesn't.
        if found and part.role == _CONNECTOR:
            raise self._error(
                f"'{written}' is ambiguous: it is a pin of '{name}', and the label of its pin "
                f"'{labelled[0]}'; list the connector's pins, or change its labels"
            )
        if not labelled:
            raise self._error(f"'{name}' has no {what} '{written}'")
        return labelled[0]

    def _instance(self, written: str) -> str:
        """The part that a name means. A defined name may itself hold the template separator."""
        if written in self.parts:
            return written
        template = name = written
        if written not in self.definitions:
            template, separator, name = written.rpartition(self.separator)
            if not separator or template not in self.definitions:
                raise self._error(
                    f"'{written}' is neither among the connectors nor the cables; if another file "
                    "defines it, load that too"
                )
        if not name:
            self.unnamed[template] += 1
            name = f"{template}#{self.unnamed[template]}"
        if self.templates.setdefault(name, template) != template:
            raise self._error(f"'{name}' already names another part than a '{template}'")
        if name not in self.parts:
            self.parts[name] = self._define(template, *self.definitions[template])
        return name

    def _entry(self, entry: object) -> list[tuple[str, str, str]]:
        """The role, part and pin of each path through one line of a connection set."""
        if isinstance(entry, dict):
            if len(entry) != 1:
                raise self._error("each line of a connection set must name one part, after a dash")
            [(written, pins)] = entry.items()
            name = self._instance(str(written))
            part = self.parts[name]
            listed = self._names(pins, f"the pins of '{written}'", part.literals)
            return [(part.role, name, self._pin(name, pin)) for pin in listed]
        stops = []
        for written in self._list(entry, "a line of a connection set"):
            if _ARROW.fullmatch(str(written)):
                stops.append((_MATE, written, ""))
            else:
                name = self._instance(str(written))
                part = self.parts[name]
                stops.append((part.role, name, part.names[0] if part.names else "1"))
        return stops

    def _connect(self, entries: list[Any]) -> None:
        listed = {
            n: self._entry(entry) for n, entry in enumerate(entries) if not isinstance(entry, str)
        }
        widths = {len(stops) for stops in listed.values()} or {1}
        if len(widths) > 1:
            counts = " and ".join(map(str, sorted(widths)))
            raise self._error(
                f"the lines of this connection set have {counts} pins; they must agree"
            )
        [width] = widths
        self._spend(width * len(entries))
        lines = [
            listed[n] if n in listed else self._entry([entry] * width)
            for n, entry in enumerate(entries)
        ]
        for path in zip(*lines, strict=True):
            for before, after in pairwise(path):
                if (before[0] == _CONNECTOR) == (after[0] == _CONNECTOR):
                    raise self._error(
                        f"'{before[1]}' is followed by '{after[1]}'; "
                        "connectors and cables must alternate"
                    )
            for place, (role, name, wire) in enumerate(path):
                sides = [*path[max(place - 1, 0) : place], *path[place + 1 : place + 2]]
                ends: list[Pin] = [(plug, pin) for _, plug, pin in sides]
                if role == _CABLE:
                    self.harness.connect(f"{name}:{wire}", ends, self._facts(name, wire))
                elif role == _MATE:
                    self._mate(name, ends)

    def _mate(self, arrow: str, ends: list[Pin]) -> None:
        report = self.harness.report
        if len(ends) != 2:
            raise self._error(f"the arrow '{arrow}' needs a connector on each side")
        if "-" in arrow:
            name = " to ".join(f"{plug}-{pin}" for plug, pin in ends)
            self.harness.edges.append(Edge(name, tuple(ends)))
            report.count("mated pins")
        else:
            self.harness.mate((ends[0][0], ""), (ends[1][0], ""))

    def _facts(self, cable: str, wire: str) -> WireFacts:
        """WireViz takes a bare gauge for mm², and a bare length for metres."""
        facts = {
            key: str(value)
            for key, value in self.parts[cable].facts.items()
            if isinstance(value, str)
        }
        gauge = wire_facts.gauge(
            facts.get("gauge", ""),
            wire_facts.AWG
            if facts.get("gauge_unit", "").upper() == wire_facts.AWG
            else wire_facts.SQUARE_MM,
        )
        length = wire_facts.metres(facts.get("length", ""), facts.get("length_unit", "m"))
        return WireFacts(None if wire == _SHIELD else gauge, length)
