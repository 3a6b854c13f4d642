"""A rig's results laid out once, for the terminal, the report and the app."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph.layout import Badge, Banner, Block, Link, Listing, Row, Section, Sentence, Tone
from faultgraph.rudder.charts import in_digits
from faultgraph_schema.rudder.tables import ABOVE, BELOW, WITHIN
from faultgraph_schema.rudder.verdicts import (
    OUT_OF_LIMITS,
    TOO_EARLY,
    WhyNot,
)

if TYPE_CHECKING:
    from faultgraph.rudder.models import ModelReport
    from faultgraph.rudder.trends import Trend
    from faultgraph.rudder.verdicts import RunVerdict

# Under each heading of a table, a column or what makes a row's cell.
Headings = dict[str, str | Callable[[Row], object]]

# Something was found, where the other reasons leave a doubt.
_FOUND = {
    *(WhyNot.CONFIRMED_FAULT, WhyNot.FAILED, WhyNot.OUT_OF_LIMITS, WhyNot.LABELLED_FAULT),
    *(WhyNot.FAULT, WhyNot.UNFAMILIAR, WhyNot.WEAR, WhyNot.JUMP),
}
_MOST_WARNINGS = 5
_MARKS = {ABOVE: "▲ above", BELOW: "▼ below"}


def standing(run: Row) -> Badge:
    """A run's all-clear, or the weightiest reason why it has none."""
    if run["healthy"]:
        return Badge("healthy", Tone.GOOD)
    reason = run["why_not"][0]
    return Badge(run["name"] if reason == WhyNot.FAULT else reason, _tone(reason))


def _tone(reason: str) -> Tone:
    return Tone.BAD if reason in _FOUND else Tone.UNSURE


def answer(said: "RunVerdict") -> list[Block]:
    """Whether a run is healthy, why, and what to do."""
    confirmed = said.confirmations
    summary = f"The model said: {said.summary}" if len(confirmed) else said.summary
    blocks: list[Block] = [
        Banner("Healthy.", summary, Tone.GOOD)
        if said.healthy
        else Banner("Not healthy.", summary, _tone(said.why_not[0]))
    ]
    if said.label_verdicts:
        blocks.append(Sentence("; ".join(said.label_verdicts)))
    blocks += [
        Sentence(text, Tone.WARNING) for text in (*said.warnings[:_MOST_WARNINGS], *said.causes)
    ]
    if not said.healthy:
        actions = said.action, *(state.action for state in said.also)
        blocks += [Sentence(action, Tone.STRONG) for action in actions if action]
    for one in confirmed.itertuples():
        by = "" if pd.isna(one.by) else f" by {one.by}"
        stretch = f"in moments {one.first} to {one.last}{by}, {one.confirmed:%Y-%m-%d}"
        blocks.append(Sentence(f"Confirmed as {one.label} {stretch}. {one.note}".strip()))
    if not said.is_current:
        stale = f"This verdict is by {said.model}, which isn't the current model."
        blocks.append(Sentence(stale, Tone.WARNING))
    facts = [f"Unit {said.unit}."] if said.unit else []
    if said.date:
        facts.append(f"Run on {said.date:%Y-%m-%d}.")
    if said.labels:
        facts.append(f"Its file labels it {', '.join(said.labels)}.")
    facts.append(f"Diagnosed by {said.model}.")
    if said.score is not None:
        facts.append(f"Its score is {said.score:.2f}, where 1 is the limit.")
    if said.own_score is not None:
        facts.append(f"Against its unit's earlier runs, it is {said.own_score:.2f}.")
    return [*blocks, Sentence(" ".join(facts), Tone.QUIET)]


def explanation(said: "RunVerdict") -> list[Section]:
    """The parameters behind a verdict, and the relations that broke."""
    broken = Listing(
        said.broken_relations,
        {
            "Parameter": "parameter",
            "No longer follows": lambda row: ", ".join(row["follows"]) or "its healthy level",
            "Off by": lambda row: f"{row['residual']:+.3g}",
            "Times its limit": "strain",
            "From moment": "onset",
        },
        ".1f",
        "Broken relations",
    )
    return [
        Section("What drove it", [drivers_table(said.drivers, "Drivers")]),
        Section("What broke", [broken]),
    ]


def drivers_table(drivers: pd.DataFrame, name: str) -> Listing:
    """Of `tables.DRIVERS`."""

    def band(row: Row) -> str:
        return f"{row['healthy_low']} to {row['healthy_high']}" if row["healthy_low"] else ""

    columns: Headings = {
        "Parameter": "parameter",
        "Mean": "value",
        "Is": lambda row: _MARKS.get(row["status"], row["status"]),
        "Healthy": band,
        "Share": lambda row: f"{row['share']:.0%}",
    }
    written = in_digits(drivers, "healthy_low", "healthy_high", "value")
    return Listing(drivers.assign(**written), columns, name=name)


def signal_state(signal: pd.DataFrame, changed: Collection[str]) -> str:
    """How one parameter's rows of `tables.BANDS` lie. `changed` is as in a `RunVerdict`."""
    counts = signal["status"].value_counts().drop(WITHIN, errors="ignore")
    odd = ", ".join(f"{status} in {count:,}" for status, count in counts.items())
    state = f"{odd} of {len(signal):,} moments" if odd else "within its healthy band"
    return f"has moved, and is {state}" if signal["parameter"].iloc[0] in changed else state


def telling_signals(bands: pd.DataFrame, said: "RunVerdict | None") -> list[str]:
    """A run's parameters: those behind its verdict first, then the nearest to a band's edge."""
    reach = (bands["value"] - bands["expected"]).abs() / (bands["high"] - bands["low"])
    means = reach.groupby(bands["parameter"], sort=False).mean()
    nearest = means.sort_values(ascending=False, kind="stable").index
    named = list(bands.loc[bands["status"] == OUT_OF_LIMITS, "parameter"].unique())
    if said:
        named += [*said.drivers["parameter"], *said.changed, *said.broken_relations["parameter"]]
    return [name for name in dict.fromkeys([*named, *nearest]) if name in nearest]


def unit_outlook(trend: "Trend") -> list[Block]:
    """Where one unit is going, as of its latest run."""
    latest = trend.runs.iloc[-1]
    blocks: list[Block] = [
        Sentence(text, Tone.WARNING) for text in trend.warnings[:_MOST_WARNINGS] + trend.doubts
    ]
    blocks += [Sentence(text) for text in trend.earlier_warnings]
    if not trend.warnings:
        takes = ": a trend takes four like runs" if latest["outlook"] == TOO_EARLY else ""
        blocks.append(
            Sentence(f"Wear, as of its latest run: {latest['outlook']}{takes}.", Tone.QUIET)
        )
    if left := life_left(latest.dropna().to_dict()):
        blocks.append(Sentence(f"Life left: {left}.", Tone.STRONG))
    return blocks


def life_left(unit: Row) -> str | None:
    if unit.get("life_left") is None:
        return f"no figure, since it is {unit['no_life']}" if unit.get("no_life") else None
    return f"{unit['life_left']:g} runs ({unit['life_left_least']:g} to {unit['life_left_most']:g})"


def units_table(units: pd.DataFrame) -> Listing:
    """Of `tables.UNITS`, those that are due first."""

    def wear(unit: Row) -> Badge | str:
        if not unit["warning"]:
            return unit["outlook"] or ""
        left = f" in about {unit['runs_left']} runs" if unit["runs_left"] else ""
        return Badge(
            "wearing", Tone.UNSURE, f"{', '.join(unit['moving'][:3])} moving: out of range{left}"
        )

    columns: Headings = {
        "Latest run": lambda it: Link(it["run"], "rudder", {"rig": it["rig"], "run": it["run"]}),
        "Rig": "rig",
        "Unit": lambda unit: unit["unit"] or "",
        "Health": standing,
        "Trend": wear,
        "Runs": "runs",
        "Life left": life_left,
    }
    return Listing(
        units.sort_values(["failed", "healthy", "no_life", "life_left"]), columns, name="Rig units"
    )


def model_sections(model: "ModelReport", most: int | None = None) -> list[Section]:
    """What a model can be trusted for. The terminal prints the `most` parameters."""
    current = ", the current model" if model.current else ""
    said = [f"{model.name}{current}: trained on {len(model.trained_on):,} runs.", *model.remarks]
    if len(model.classes) == 1:
        said.append("Trained on healthy runs alone, so it names no fault.")
    graph = [f"Window: {model.window} moments. Moments with no edge: {model.without_edge:.0%}."]
    for path, (distance, pearson) in model.thresholds.items():
        weight = model.meta_path_weights.get(path)
        weighs = "" if weight is None else f", weight {weight:.2f}"
        graph.append(f"{path}: thresholds {distance:.2f} and {pearson:.2f}{weighs}")
    if model.shares:
        shares = ", ".join(f"{name} {share:.0%}" for name, share in model.shares.items())
        graph.append(f"Shares in the blend: {shares}")

    def noticed(row: Row) -> str | None:
        if row["noticed_shift"] is None:
            return None
        return f"{row['noticed_shift']:.3g}" + ("" if row["useful"] else ", too large to be of use")

    ranges = model.healthy_range.sort_values("useful", kind="stable")
    healthy = Listing(
        ranges.assign(**in_digits(ranges, "low", "high")),
        {
            "Parameter": "parameter",
            "Subsystem": "subsystem",
            "From": "low",
            "To": "high",
            "Smallest shift noticed": noticed,
        },
        name="Healthy ranges",
        most=most,
        others="`faultgraph rudder models show` lists them",
    )
    changes = Listing(
        model.changes,
        {"Run": "run", "Was": "was", "By": "by_model", "Would be": "now"},
        name="Changed verdicts",
    )
    return [
        Section(None, [Sentence(text) for text in said]),
        Section("What it takes for healthy", [healthy]),
        Section("Its graph", [Sentence(text, Tone.QUIET) for text in graph]),
        Section("Stored verdicts that it would change", [changes]),
    ]
