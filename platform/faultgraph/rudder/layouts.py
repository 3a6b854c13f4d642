"""A rig's results laid out once, for the terminal, the report and the app."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph.layout import Badge, Banner, Block, Link, Listing, Row, Section, Sentence, Tone
from faultgraph.rudder.charts import in_digits
from faultgraph_schema.rudder.tables import ABOVE, BELOW, WITHIN
from faultgraph_schema.rudder.verdicts import INCONCLUSIVE, OUT_OF_LIMITS, TOO_EARLY, WARNING

if TYPE_CHECKING:
    from faultgraph.rudder.models import ModelReport
    from faultgraph.rudder.trends import Trend
    from faultgraph.rudder.verdicts import RunVerdict

# Under each heading of a table, a column or what makes a row's cell.
Headings = dict[str, str | Callable[[Row], object]]

_MARKS = {ABOVE: "▲ above", BELOW: "▼ below"}


def standing(run: Row, healthy: str) -> Badge:
    """Of a row of `tables.RUNS`. People's word, or its file's, outranks the model's."""
    if run["healthy"]:
        return Badge("healthy", Tone.GOOD)
    if faults := [label for label in run["confirmed"] if label != healthy]:
        return Badge(f"confirmed {', '.join(faults)}", Tone.BAD)
    said = run["name"] or "not diagnosed"
    if faults := [label for label in run["labels"] if label not in (healthy, run["verdict"])]:
        return Badge(f"{said}, labelled {', '.join(faults)}", Tone.BAD)
    if run["failed"]:
        return Badge("failed", Tone.BAD)
    if run["outside_limits"] and run["verdict"] in (healthy, INCONCLUSIVE):
        return Badge(OUT_OF_LIMITS, Tone.BAD)
    if run["verdict"] == healthy:
        return Badge("wearing" if run["outlook"] == WARNING else "to diagnose again", Tone.UNSURE)
    return Badge(said, Tone.UNSURE if run["verdict"] in (None, INCONCLUSIVE) else Tone.BAD)


def answer(said: "RunVerdict") -> list[Block]:
    """Whether a run is healthy, why, and what to do."""
    confirmed = said.confirmations
    summary = f"The model said: {said.summary}" if len(confirmed) else said.summary
    tone = Tone.UNSURE if said.verdict == INCONCLUSIVE else Tone.BAD
    blocks: list[Block] = [
        Banner("Healthy.", summary, Tone.GOOD)
        if said.healthy
        else Banner("Not healthy.", summary, tone)
    ]
    if said.label_verdicts:
        blocks.append(Sentence("; ".join(said.label_verdicts)))
    blocks += [Sentence(text, Tone.WARNING) for text in (*said.warnings, *said.causes)]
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


def signal_state(signal: pd.DataFrame) -> str:
    """How one parameter's rows of `tables.BANDS` lie."""
    counts = signal["status"].value_counts().drop(WITHIN, errors="ignore")
    odd = ", ".join(f"{status} in {count:,}" for status, count in counts.items())
    return f"{odd} of {len(signal):,} moments" if odd else "within its healthy band"


def telling_signals(bands: pd.DataFrame, said: "RunVerdict | None") -> list[str]:
    """A run's parameters: those behind its verdict first, then the nearest to a band's edge."""
    reach = (bands["value"] - bands["expected"]).abs() / (bands["high"] - bands["low"])
    means = reach.groupby(bands["parameter"], sort=False).mean()
    nearest = means.sort_values(ascending=False, kind="stable").index
    named = [*said.drivers["parameter"], *said.broken_relations["parameter"]] if said else []
    return [name for name in dict.fromkeys([*named, *nearest]) if name in nearest]


def unit_outlook(trend: "Trend") -> list[Block]:
    """Where one unit is going, as of its latest run."""
    latest = trend.runs.iloc[-1]
    blocks: list[Block] = [Sentence(text, Tone.WARNING) for text in trend.warnings + trend.doubts]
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
        return None
    return f"{unit['life_left']:g} runs ({unit['life_left_least']:g} to {unit['life_left_most']:g})"


def units_table(units: pd.DataFrame) -> Listing:
    """Of `tables.UNITS`, each with its latest run's `standing`."""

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
        "Health": "standing",
        "Trend": wear,
        "Runs": "runs",
        "Life left": life_left,
    }
    return Listing(units.sort_values(["failed", "healthy", "life_left"]), columns, name="Rig units")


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
