"""Reading `J1-12`, `P3.A` and `X5:7`, and finding the node that they mean."""

import difflib
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from functools import cached_property

from faultgraph_ingestion.tables.numbers import MISSING

# The pin of a splice, stud or ring terminal that is named without one.
ONLY_PIN = "1"
# A plug's usual name, such as `J1`, `P101A` or `XS-3`.
DESIGNATOR = r"-?[A-Za-z]{1,4}-?[0-9]+[A-Za-z0-9]{0,4}"
SPLICE_NAME = re.compile(r"(?:SP|SPL|SPLICE)[-_ ]?[0-9]+[A-Z]?", re.IGNORECASE)
# What stands for an end that leads nowhere, in lower case.
NOT_CONNECTED = {*MISSING, "nc", "n/c", "n.c.", "spare", "open", "capped", "stowed", "cap and stow"}

_LOOSE_END = re.compile(
    r"(?:open|loose|free|cut|dead|no) end(?:ed)?|blunt cut|unterminated|(?:not |un)connected"
    r"|no connection|tied back|cap(?:ped)? (?:and |& )?stow(?:ed)?|nicht belegt|offen(?:es ende)?"
)
_WHOLE_NUMBER = re.compile(r"0*([0-9]+)(?:\.0+)?")
_SEPARATOR = re.compile(r"[-.:/ _]")
_PIN_IN_WORDS = re.compile(
    r"(.*?[^ ,])(?:,? +pin *| *#| *\( *(?=\w+ *\)))([0-9]+|\w{1,3})(?: *\))?", re.I
)
_DASHES = str.maketrans("‐‑–—−：\xa0", "-----: ")
_LONGEST_NAME = 300
# A colon outranks the others, which also occur inside plug and pin names.
_FORMS = [
    re.compile(r"(.+):(.+)"),
    re.compile(r"(.+)[-./](.+)"),
    re.compile(r"(.+)[ _]([0-9]+|[A-Za-z]{1,2})"),
]


def is_loose_end(text: str) -> bool:
    """Whether this stands for an end that leads nowhere, as `NC` and `(open end)` do."""
    words = text.lower().strip("()[]<>")
    return words in NOT_CONNECTED or bool(_LOOSE_END.fullmatch(re.sub("[-_]", " ", words)))


def plain_pin(pin: str) -> str:
    """`002` is pin `2`. Any other name stays as it is, letter case included."""
    pin = unicodedata.normalize("NFKC", pin)
    match = _WHOLE_NUMBER.fullmatch(pin[:_LONGEST_NAME])
    return match[1] if match else pin


def _plain_plug(plug: str) -> str:
    """CAD programs write `-X1` for what a tester calls `X1`."""
    return plug.lower().removeprefix("-")


def node_name(plug: str, pin: str) -> str:
    return f"{plug}-{pin}"


def on_device(device: str, plug: str) -> str:
    """The name of a plug whose own name, such as `J1`, several devices use."""
    return f"{device}-{plug.removeprefix('-')}"


def without_plug(pin: str, plug: str) -> str:
    """A pin column may repeat the plug, as `J2-3` beside `J2`."""
    repeats = len(pin) > len(plug) + 1 and pin.startswith(plug) and pin[len(plug)] in "-.:/"
    # Under plug `1`, pin `1.2` may well be a pin's own name.
    return pin[len(plug) + 1 :] if repeats and not plug.isdigit() else pin


def _splits(text: str) -> Iterator[tuple[str, str]]:
    """Every way to read text as a plug and a pin, the longest plug first."""
    text = text[:_LONGEST_NAME]
    if match := _PIN_IN_WORDS.fullmatch(text):
        yield match[1], match[2]
    for separator in reversed(list(_SEPARATOR.finditer(text.translate(_DASHES)))):
        plug, pin = text[: separator.start()].strip(), text[separator.end() :].strip()
        if plug and pin:
            yield plug, pin


def split_pin(text: str, plugs: Container[str] = ()) -> tuple[str, str | None]:
    """The plug and the pin in `J1-12`; the pin is None where the text names only a plug.

    Names in `plugs`, which are in lower case, settle where a plug such as `A9-J1.1` ends.
    """
    if text.lower() in plugs or len(text) > _LONGEST_NAME:
        return text, None
    for plug, pin in _splits(text):
        if plug.lower() in plugs:
            return plug, plain_pin(pin)
    for form in [_PIN_IN_WORDS, *_FORMS]:
        if match := form.fullmatch(text.translate(_DASHES)):
            return match[1].strip(), plain_pin(match[2].strip())
    return text, None


class PinIndex:
    """Finds nodes by their own names, or by plug and pin."""

    def __init__(self, nodes: Iterable[tuple[str, str, str]]) -> None:
        self._places = {node: (plug, pin) for node, plug, pin in nodes}

    @cached_property
    def _pins(self) -> dict[str, dict[str, str]]:
        pins: dict[str, dict[str, str]] = {}
        for node, (plug, pin) in self._places.items():
            pins.setdefault(plug, {})[pin] = node
        return pins

    @cached_property
    def _plain_pins(self) -> dict[tuple[str, str], str | None]:
        """None marks spellings that fit two nodes."""
        nodes: dict[tuple[str, str], str | None] = {}
        for node, (plug, pin) in self._places.items():
            key = _plain_plug(plug), plain_pin(pin)
            nodes[key] = None if key in nodes else node
        return nodes

    def find(self, place: str, pin: str = "") -> str | None:
        """The node at a plug's pin or, with no pin, the one that `place` names in full."""
        if pin:
            exact = self._pins.get(place, {}).get(pin)
            return exact or self._plain_pins.get(
                (_plain_plug(place), plain_pin(without_plug(pin, place)))
            )
        if place in self._places:
            return place
        if len(only := self._pins.get(place, {})) == 1 and ONLY_PIN in only:
            return only[ONLY_PIN]
        return next(filter(None, (self.find(*split) for split in _splits(place))), None)

    def spare(self, place: str, pin: str = "") -> str | None:
        """The name of a pin that its plug lacks, unless it has one in the other letter case."""
        for plug, name in [(place, without_plug(pin, place))] if pin else _splits(place):
            is_a_pin = re.fullmatch(r"[0-9]{1,4}|[A-Za-z]{1,2}[0-9]{0,3}", name)
            if is_a_pin and plug in self._pins and name.swapcase() not in self._pins[plug]:
                return node_name(plug, plain_pin(name))
        return None

    def explain_unknown(self, place: str, pin: str = "") -> str:
        splits = [(place, pin)] if pin else list(_splits(place))
        for plug, name in splits:
            if plug in self._pins:
                other_case = name.swapcase() in self._pins[plug]
                hint = (
                    f"; it has '{name.swapcase()}', and letter case matters" if other_case else ""
                )
                return f"plug '{plug}' has no pin '{name}' in the topology{hint}"
        if place in self._pins:
            return f"'{place}' is a plug, and its pin is missing"
        kind, known = ("plug", self._pins.keys()) if pin else ("node", self._places.keys())
        close = difflib.get_close_matches(place[:_LONGEST_NAME], list(known)[:20_000], n=1)
        hint = f"; the closest is '{close[0]}'" if close else ""
        return f"the topology has no {kind} '{place[:_LONGEST_NAME]}'{hint}"
