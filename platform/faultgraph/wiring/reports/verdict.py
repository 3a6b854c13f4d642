"""An airframe's verdict laid out, from the `Verdict` alone. `record.py` adds what a report has."""

from dataclasses import replace
from functools import partial

import pandas as pd

from faultgraph.layout import (
    Banner,
    Block,
    Counts,
    Headings,
    Hint,
    Lines,
    Link,
    Listing,
    Row,
    Section,
    Sentence,
    Tone,
)
from faultgraph.wiring.reports.links import (
    EntryMentions,
    about_link,
    owed_mentions,
    run_address,
    wire_link,
)
from faultgraph_schema.wiring.classes import COLOURS
from faultgraph_schema.wiring.record_tables import AirframeState, FaultState, Needs, Verdict

TONES = {
    AirframeState.CLEAR: Tone.GOOD,
    AirframeState.OPEN: Tone.BAD,
    AirframeState.INCOMPLETE: Tone.UNSURE,
}
# The rows of one table that the terminal prints.
_MOST_PRINTED = 20
_SIGNED = {"Event": "event", "Recorded": "recorded", "By": "by", "What": "what"}


def verdict_sections(verdict: Verdict) -> list[Section]:
    """All that the verdict says."""
    return [answer(verdict), *open_faults(verdict), *lacking(verdict), *grounds(verdict)]


def banner(verdict: Verdict, foreseen: str | None = None) -> Banner:
    """The verdict in a line. `foreseen` words one that isn't yet so, as "would stay open"."""
    words = [verdict.summary]
    if verdict.rests_on:
        words.append(f"It rests on {verdict.rests_on}.")
    if len(verdict.concessions):
        words.append(f"Conceded under {', '.join(verdict.concessions['reference'].unique())}.")
    if verdict.released:
        words.append(f"Released by {verdict.released['by']}, {verdict.released['recorded']}.")
    if lapsed := verdict.lapsed:
        words.append(f"Its release by {lapsed['by']} has lapsed: {lapsed['why']}.")
    whose = f"{verdict.aircraft}, {verdict.name}"
    lead = f"{whose} {foreseen}." if foreseen else f"{whose}: {verdict.verdict}."
    return Banner(lead, " ".join(words), TONES[verdict.verdict])


def answer(verdict: Verdict) -> Section:
    """The verdict, its release and its caveats, and how much is owed."""
    blocks: list[Block] = [banner(verdict)]
    if released := verdict.released:
        reference = f" ({released['reference']})" if released["reference"] else ""
        blocks.append(Sentence(f"{released['what']}, as event {released['event']}{reference}."))
    blocks += [Sentence(caveat, Tone.WARNING) for caveat in verdict.caveats]
    real = int(verdict.faults["real"].sum())
    counts = {
        "real faults open": real,
        "set-up faults open": len(verdict.faults) - real,
        "pins to retest": verdict.retest_pins,
        "inconclusive": verdict.inconclusive,
        "overrides": len(verdict.overrides),
    }
    return Section(None, [*blocks, Counts(counts)] if any(counts.values()) else blocks)


def open_faults(
    verdict: Verdict,
    faults: pd.DataFrame | None = None,
    columns: Headings | None = None,
) -> list[Section]:
    """The set-up's first. A report gives its own `faults`, with its own `columns`."""
    faults = verdict.faults if faults is None else faults
    set_up, real = faults[~faults["real"]], faults[faults["real"]]
    hints = seen_before_hints(verdict.faults)
    if (verdict.faults["needs"] == Needs.TIME).any():
        how = "A run's time is given with `wiring retime`, a repair's with `confirm --repaired-on`."
        hints.append(Hint(how))
    return [
        Section("First fix the test set-up", [fault_table(verdict, set_up, columns)]),
        Section("Real faults in the wiring", [fault_table(verdict, real, columns)]),
        Section(None, hints),
    ]


def fault_table(
    verdict: Verdict,
    faults: pd.DataFrame,
    columns: Headings | None = None,
) -> Listing:
    """Some of its faults. Each leads to the run in which it was last seen, if that is stored."""

    def fault_link(fault: Row) -> Link | str:
        if fault["rank"] is None or fault["run"] not in verdict.runs:
            return str(fault["fault"])
        address = run_address(verdict, fault["run"]) | {"fault": fault["fault"]}
        return Link(fault["fault"], "work-list", address)

    def where(fault: Row) -> object:
        place = fault["where"]
        if fault["place"]:
            place = replace(about_link(verdict.aircraft, fault["place"]), label=place)
        return (
            Lines([place, Sentence(fault["seen_before"], Tone.QUIET)])
            if fault["seen_before"]
            else place
        )

    usual: Headings = {
        "No.": lambda fault: f"F{fault['number']}",
        "Fault": fault_link,
        "Cause": cause_cell,
        "Where": where,
        "Run": "run",
        "State": lambda fault: "conceded" if fault["conceded"] else fault["state"],
        "Why": "why",
        "Repair": "repair",
        "Cleared by": "cleared_by",
        "Concession": "conceded",
    }
    return Listing(
        faults, columns or usual, most=_MOST_PRINTED, others="--format json lists them all"
    )


def seen_before_hints(faults: pd.DataFrame) -> list[Hint]:
    """For the terminal, whose tables have no room for them. The real faults' come first."""
    seen = faults.dropna(subset="seen_before").sort_values("real", ascending=False, kind="stable")
    return [Hint(f"F{it.number}: {it.seen_before}") for it in seen[:_MOST_PRINTED].itertuples()]


def cause_cell(fault: Row) -> Sentence:
    """A fault's cause in its colour, and whether the fleet has it again and again."""
    recurring = ", recurring" if fault["recurring"] else ""
    return Sentence(fault["cause"] + recurring, colour=COLOURS.get(fault["diagnosis"]))


def lacking(verdict: Verdict) -> list[Section]:
    """What keeps it from being clear, beside its faults."""
    logs = {"Event": "event", "Recorded": "recorded", "File": "file", "Why": "error"}
    unread = Listing(verdict.unread, logs, name="Unread logs")
    sections = [Section("Logs that couldn't be read", [unread])]
    if verdict.owed.empty:
        return sections
    columns: Headings = {
        "Requirement": "requirement",
        "Nothing shows that": partial(owed_mentions, verdict.aircraft),
    }
    # The first of each kind come first, so that the terminal leaves no kind out.
    is_later = verdict.owed.groupby("requirement").cumcount() >= _MOST_PRINTED
    owed = pd.concat([verdict.owed[~is_later], verdict.owed[is_later]])
    blocks: list[Block] = [Listing(owed, columns, name="Owed", most=int((~is_later).sum()))]
    if verdict.requirements_owed > len(verdict.owed):
        more = "These are the first. The from-to retests hold the program for them all."
        blocks.append(Sentence(more, Tone.QUIET))
    by_eye = set(verdict.owed["requirement"]) == {"inspection"}
    hint = "`wiring inspect` records a check." if by_eye else "`wiring plan` has the rows."
    title = f"Not yet shown, of revision {verdict.revision} ({verdict.requirements_owed:,})"
    return [*sections, Section(title, [*blocks, Hint(hint)])]


def grounds(verdict: Verdict, entry_places: pd.DataFrame | None = None) -> list[Section]:
    """What it rests on, and the fleet's advice."""
    what = EntryMentions(verdict.aircraft, entry_places).what
    decided: Headings = {**_SIGNED, "What": what, "Reference": "reference", "Reason": "reason"}
    overrides = Listing(verdict.overrides, _SIGNED | {"Reason": "reason"}, name="Overrides")
    wires: Headings = {
        "Wire": partial(wire_link, verdict.aircraft),
        "Test": "test",
        "Ohms": "ohms",
        "Expected": "expected",
        "Sigmas": "sigmas",
        "Run": "run",
    }
    marginal = Listing(verdict.marginal, wires, ".3g", name="Marginal wires")
    pins = {"Test": "kind", "Testable pins": "testable", "Passed": "passed"}
    coverage = Listing(verdict.coverage, pins | {"Untested": "untested", "Such as": "examples"})
    return [
        Section("Overrides, on a person's word", [overrides]),
        Section("Concessions", [Listing(verdict.concessions, decided)]),
        Section("Deferred work", [Listing(verdict.deferrals, decided, name="Deferrals")]),
        Section("Marginal wires, as advice", [marginal]),
        Section("Coverage", [coverage]),
    ]


def cleared_faults(verdict: Verdict, faults: pd.DataFrame) -> Section:
    """Of all the faults that it has had, those that are cleared or conceded."""
    cleared = faults[faults["state"] == FaultState.CLEARED]
    return Section("Cleared faults", [fault_table(verdict, cleared)], folded=True)


def history_section(
    verdict: Verdict, history: pd.DataFrame, entry_places: pd.DataFrame | None = None
) -> Section:
    """Its events, in the order in which they happened."""
    mentions = EntryMentions(verdict.aircraft, entry_places)

    def run(event: Row) -> Link | str | None:
        if event["run"] not in verdict.runs:
            return event["run"]
        return Link(event["run"], "work-list", run_address(verdict, event["run"]))

    def what(event: Row) -> Lines:
        logged = {"Operator": event["operator"], "Tester": event["tester"]}
        facts = [Sentence(f"{name}: {said}", Tone.QUIET) for name, said in logged.items() if said]
        return Lines([mentions.what(event), *facts])

    def by(event: Row) -> str | None:
        return event["by"] and f"{event['by']} ({'signed in' if event['verified'] else 'typed'})"

    def entered(event: Row) -> str | None:
        # To the minute, an entry that was made as it happened has one time.
        is_later = (event["recorded"] or "")[:16] != (event["happened"] or "")[:16]
        return event["recorded"] if is_later else None

    columns: Headings = {
        "When": "happened",
        "Event": "event",
        "Run": run,
        "Type": lambda event: f"withdrawn {event['type']}" if event["withdrawn"] else event["type"],
        "What": what,
        "Reason": "reason",
        "By": by,
        "Entered": entered,
    }
    return Section("History", [Listing(history, columns)])
