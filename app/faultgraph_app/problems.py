"""Errors in the page's own words: a remedy names a field, never an option of a command."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from faultgraph import FaultgraphError
from faultgraph.wiring.run_options import SETTINGS
from faultgraph.words import Remedy, ServerError
from faultgraph_app import text

# The label of each setting's field. Forms take their labels from here.
FIELDS = {
    # A rig's "unit" is a specimen, so a log's units go by another name here.
    **{setting.flag: setting.label for setting in SETTINGS.values() if setting.flag != "unit"},
    "correct-repair": "These words correct the last repair",
    "wire": "Wires",
    "on": "Disturbed",
    "what": "What was done",
    "up-to": "Accepted up to, in ohms",
    "with-deferred": "Release it with its deferred work",
    "max-resistance": "Continuity, at most",
    "min-insulation": "Insulation, at least",
}
COLUMN_CHOICE = "What each column holds"
# Where a message points to a command, the page that does the same.
_PAGES = {
    "load|add": "Import",
    "train": "Models",
    "plan|require": "Plan",
    "concede|defer|inspect|release|withdraw|work": "Airframe",
    "verdict|runs": "Overview",
    "confirm|diagnose|list": "Rudder",
}
# No page has a field for these.
_COMMAND_LINE_ONLY = {"write", "workspace"}


def label(setting: str) -> str:
    return FIELDS.get(setting, setting.replace("-", " ").capitalize())


def as_field(remedy: Remedy) -> str:
    # A rig's unit is a specimen, and a log's units are those of its numbers.
    setting = "units" if remedy.setting == "unit" and remedy.value else remedy.setting
    if setting == "column" and remedy.value and remedy.value.endswith("=HEADER"):
        return f"“{COLUMN_CHOICE}”: choose {remedy.value.removesuffix('=HEADER')}"
    # A shell needs quotes, and a field doesn't.
    value = (remedy.value or "").strip('"')
    return f"“{label(setting)}”: {value}" if value else f"“{label(setting)}”"


def worded(error: FaultgraphError) -> str:
    here = (remedy for remedy in error.remedies if remedy.setting not in _COMMAND_LINE_ONLY)
    return with_pages(FaultgraphError(error.message, *here).worded(as_field))


def with_pages(words: str) -> str:
    """Where the words point to a command, they name the page that does the same."""
    for commands, page in _PAGES.items():
        command = rf"`(?:faultgraph )?(?:wiring|rudder) (?:{commands})\b[^`]*`"
        words = re.sub(rf"(?<=\. ){command}", f"The {page} page", words)
        words = re.sub(command, f"the {page} page", words)
    return words


@contextmanager
def in_place() -> Iterator[None]:
    """Show a mistake where it was made, and go on with the page."""
    try:
        yield
    except ServerError:
        raise
    except FaultgraphError as error:
        text.problem(worded(error))
