"""What a new model has learned, in plain words: where its findings part from the current one's."""

import pandas as pd

from faultgraph_models.wiring.tn_gtn import NetworkWeight
from faultgraph_models.wiring.wording.names import ohms
from faultgraph_schema.wiring.classes import PLAIN_NAMES

# A change of mind on fewer held-out pins than this isn't told, and nor are more changes than this.
_FEWEST_PINS, _MOST_LESSONS = 4, 3


def lessons(nodes: pd.DataFrame, weights: dict[bool, NetworkWeight], before: str) -> list[str]:
    """`nodes` has each held-out pin's `truth`, `was`, `now`, `symptom` and `ohms`."""
    changed = nodes[nodes["was"] != nodes["now"]].groupby(["was", "now", "symptom"])
    largest = sorted((pins for _, pins in changed if len(pins) >= _FEWEST_PINS), key=len)
    told = [_lesson(pins, before) for pins in largest[::-1][:_MOST_LESSONS]]
    if not told:
        told = [f"On the held-out labels, its findings are much the same as {before}'s."]
    return told + list(dict.fromkeys(map(_say, weights.values())))


def _lesson(pins: pd.DataFrame, before: str) -> str:
    was, now, symptom = pins.iloc[0][["was", "now", "symptom"]]
    if pins["ohms"].notna().all():
        least, most = (ohms(float(f"{v:.2g}")) for v in pins["ohms"].quantile([0.05, 0.95]))
        symptom += f" ({least} to {most})"
    right = (pins["truth"] == now).sum()
    return (
        f"Some pins that {symptom} are now '{PLAIN_NAMES[now]}', where {before} said "
        f"'{PLAIN_NAMES[was]}'. That is right for {right:,} of {len(pins):,} held-out pins."
    )


def _say(weight: NetworkWeight) -> str:
    if weight.overrules_above == 0:
        return "The network did better than the circuit, so it has the last word on each class."
    if weight.overrules_above < 1:
        sure = f"{weight.overrules_above:.0%}"
        return f"The network overrules the circuit on a small finding where it is over {sure} sure."
    if weight.trust:
        return "The network settles the circuit's close calls."
    return "The network added nothing to the circuit on these labels, so the circuit decides alone."
