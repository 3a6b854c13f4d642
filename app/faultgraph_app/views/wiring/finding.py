"""One finding: its evidence, its pins, its place, and the form that confirms it."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from faultgraph.layout import Link, Links
from faultgraph.wiring.reports.links import about_link, about_links
from faultgraph.words import COLOURS, PLAIN_NAMES, ItemKind, Run
from faultgraph_app import links, text
from faultgraph_app.connection import workspace
from faultgraph_app.views.wiring import drawings
from faultgraph_app.views.wiring.entries import confirm_form, show_confirmed

# More than these are left to the tab of readings.
_READINGS_AT_A_GLANCE, _MOST_READINGS = 4, 300
# A finding with this many pins is shown as a group, by the few parts of each level that it fills.
_WIDE_PINS, _GROUPS_EACH = 8, 3
_KINDS = {"box": ItemKind.EQUIPMENT, "connector": ItemKind.EQUIPMENT, "plug": ItemKind.PLUG}


def show_finding(run: Run, finding: pd.Series) -> None:
    with st.container(border=True, key="finding"):
        with st.container():  # so that another line in it leaves the tabs as they are
            _summary(run, finding)
        if pd.isna(finding["rank"]):
            confirm_form(run, finding)
            return
        wiring, rank = workspace().wiring, int(finding["rank"])
        named, found = wiring.finding_nodes(run, rank), wiring.finding_readings(run, rank)
        readings = _readings(run, found)
        pins, listed, confirming = st.tabs(["Pins and place", "Readings", "Confirm or correct"])
        with pins:
            colour = COLOURS[finding.predicted]
            if pd.notna(finding.moves) and finding.diagnosis == finding.predicted:
                moves = wiring.rewiring(run, rank)
                if len(moves):
                    drawings.rewiring(moves, colour)
            if len(pin_map := wiring.finding_pins(run, rank)):
                drawings.pin_map(run.aircraft, pin_map, set(named))
            show_group(run, rank)
            if 0 < len(readings) <= _READINGS_AT_A_GLANCE:
                text.table(readings, "Its readings")
            drawings.place(wiring.finding_plugs(run, rank), colour)
        with listed:
            text.table(readings, "Readings")
            if len(found) > len(readings):
                text.quiet(f"Of {len(found):,}. The query finding-readings lists them all.")
            if named:
                address = links.of_run(run) | {"kind": "node", "name": named[0]}
                links.show(Link("Open in the explorer", "explorer", address))
        with confirming:
            confirm_form(run, finding)


def show_group(run: Run, rank: int) -> None:
    """A wide finding as its group: the share that it failed of each box, connector and plug."""
    wiring = workspace().wiring
    if len(wiring.finding_nodes(run, rank)) < _WIDE_PINS:
        return
    groups = wiring.finding_group(run, rank)
    shown = groups.groupby("level").head(_GROUPS_EACH)
    sizes = groups.groupby("level", sort=False).size()
    counts = ", ".join(f"{level}: {size:,}" for level, size in sizes.items())
    text.quiet(f"Where the finding fails, by level ({counts})")
    rows = {
        "Level": shown["level"],
        "Name": [
            about_link(run.aircraft, name, _KINDS[level])
            for level, name in zip(shown["level"], shown["name"], strict=True)
        ],
        "Failed pins": shown["failed"],
        "Tested pins": shown["tested"],
        "Share": shown["share"].map("{:.0%}".format),
    }
    text.table(pd.DataFrame(rows), "Its group")


def _summary(run: Run, finding: pd.Series) -> None:
    title = [f"{finding['rank']}. {finding.cause}" if pd.notna(finding["rank"]) else finding.cause]
    if pd.notna(finding.confidence) and finding.diagnosis == finding.predicted:
        title.append(f"confidence {finding.confidence:.2f}")
    title += [f"F{finding.number}", finding.fault]
    text.legend({" · ".join(title): COLOURS.get(finding.diagnosis, "#999999")})
    text.heading(finding.action)
    sentences = [f"{finding.state.capitalize()}: {finding.why}", finding.evidence, finding.check]
    if finding.review and pd.notna(finding.runner_up):
        sentences.append(f"Review it: it may be {PLAIN_NAMES[finding.runner_up]}")
    if pd.notna(finding.predicted) and finding.diagnosis != finding.predicted:
        sentences.append(f"The model had said {PLAIN_NAMES[finding.predicted]}")
    text.quiet(" ".join(f"{words.removesuffix('.')}." for words in sentences if pd.notna(words)))
    if pd.notna(finding.pattern):
        onward = Link(finding.pattern, "fleet", {"aircraft": run.aircraft})
        text.block(Links("It belongs to a pattern of the fleet:", [onward]))
    if pd.notna(finding.seen_before):
        text.line(finding.seen_before)
    places = workspace().wiring.fault_places(run).query("fault == @finding.fault")
    if len(places):
        named = zip(places["kind"], places["name"], strict=True)
        text.block(about_links("On all serials:", run.aircraft, named))
    show_confirmed(finding)


def _readings(run: Run, found: pd.DataFrame) -> pd.DataFrame:
    """The first of them, beginning with those that speak against the finding."""
    labels = workspace().wiring.pin_labels(run)
    readings = found.sort_values(["explained", "node", "kind"]).head(_MOST_READINGS)

    def pin(node: str) -> Link:
        return replace(about_link(run.aircraft, node, ItemKind.PIN), label=labels.get(node, node))

    rows = {
        "Pin": readings["node"].map(pin),
        "To": readings["other"].map(pin, na_action="ignore"),
        "Test": readings["kind"],
        "Reading": readings["reading"],
        "Result": readings["result"]
        + readings["explained"].map({True: "", False: ", which speaks against it"}).astype("str"),
    }
    return pd.DataFrame(rows).dropna(axis=1, how="all")
