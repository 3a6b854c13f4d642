"""The same fault on other airframes, and what repaired it there, in a sentence or two."""

from collections.abc import Sequence
from typing import NamedTuple

from faultgraph_schema.wording import some

_MOST_SERIALS, _MOST_REPAIRS, _MOST_NAMES = 5, 3, 4


class SameFault(NamedTuple):
    serial: str
    symptom: str | None
    # None unless it has a repair, and was cleared after it.
    repair: str | None


def seen_before(
    names: Sequence[str], symptom: str | None, others: Sequence[SameFault], *, tied: bool
) -> str | None:
    """`others` are the newest first. The fault is at all of the `names` or, if `tied`, at one."""
    if not others:
        return None
    is_alike = symptom and all(other.symptom == symptom for other in others)
    verb = "was" if tied or len(names) == 1 else "were"
    serials = list(dict.fromkeys(other.serial for other in others))
    shown = [*sorted(serials[:_MOST_SERIALS]), *serials[_MOST_SERIALS:]]
    words = (
        f"{_listed(names, _MOST_NAMES, 'or' if tied else 'and')} {verb} also "
        f"{symptom if is_alike else 'at fault'} on {_listed(shown, _MOST_SERIALS, 'and')}."
    )
    repairs = [f"'{it}'" for it in dict.fromkeys(other.repair for other in others) if it]
    return (
        f"{words} {_listed(repairs[:_MOST_REPAIRS], _MOST_REPAIRS, 'or')} cleared it."
        if repairs
        else words
    )


def _listed(things: Sequence[str], most: int, last_joint: str) -> str:
    if 1 < len(things) <= most:
        return f"{', '.join(things[:-1])} {last_joint} {things[-1]}"
    return some(things, most)
