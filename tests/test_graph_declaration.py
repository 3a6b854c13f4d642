"""The manual and the store are each held to the declared graph, in both directions.

The rig demo's own test does the same for its store.
"""

import datetime
import re
from functools import partial
from pathlib import Path

import pytest

from faultgraph import RunOptions
from faultgraph.wiring import demo
from faultgraph_cypher.statements import COOKBOOK
from faultgraph_schema.graph import SHARED, WIRING, declaration, labels
from tests.graph_example import FOLDER
from tests.graph_reference import PAGES, with_reference
from tests.graph_store import TYPES, StoredGraph

ROOT = Path(__file__).parent.parent
# What the store below lacks. Each takes an accident, an option or another column in a file.
OCCASIONAL = """
    Claim Claim.worker Claim.expires LostWrites Acknowledgement WatchedLog HAS_WATCHED
    Store.catching_up Store.restorer CONTRADICTED_BY MARGINAL Diagnosis.short
    Store.restoring Airframe.lapsed Airframe.outdated Confirmation.disturbed Confirmation.on
    Disposition.done_from Disposition.done_until Disposition.lapsed_by Disposition.newer_revision
    Finding.counts_as MEASURED.found MEASURED.operated MEASURED.volts Part.effectivity
    Pattern.at_least Pattern.at_most Pattern.text Pattern.until Receipt.fingerprint
    ReplacedRun.offset RequirementChange.reason TestNode.access TestNode.lead_ohms
    TestNode.max_resistance_ohms TestNode.min_insulation_ohms TestRun.judge_again
    TestRun.calibrated_until
    TestRun.serial_in_doubt UnreadLog.fingerprint Wire.effectivity Wire.material Work.reason
"""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_says_what_is_declared(page):
    """If not, run `python -m tests.graph_reference`."""
    assert page.read_text(encoding="utf-8") == with_reference(page)


def test_the_manual_and_the_statements_name_no_other_relationship():
    declared = {one.name for one in declaration()}
    for file in [*PAGES, *COOKBOOK.parent.rglob("*.cypher")]:
        text = file.read_text(encoding="utf-8")
        named = re.findall(r"\[\w*:([A-Z_|]+)", text) + re.findall(r" -- ([A-Z_]+) -->", text)
        assert {name for names in named for name in names.split("|")} <= declared, file.name


def test_every_property_has_a_type_and_a_meaning():
    known = {"bytes", *(name for names in TYPES.values() for name in names)}
    for one in declaration():
        assert {end for start, ends in one.joins.items() for end in (start, *ends)} <= labels()
        for it in one.properties:
            assert it.meaning and it.type.removeprefix("list of ") in known, (one.name, it.name)


def test_the_command_line_describes_an_entry(cli):
    assert "(:Fault)-[:AT]->(:Wire" in cli("query", "--schema", "fault").out
    assert "(:TestRun)-[:USED]->(:Equipment)" in cli("query", "--schema").out
    assert "Did you mean Fault?" in cli("query", "--schema", "Faults", code=2).err


@pytest.fixture(scope="module")
def store(module_workspace):
    """A small wiring demo on top of a migrated store, with the entries that both lack."""
    module_workspace.restore(ROOT / "tests" / "stores" / "format-3.backup")
    wiring = module_workspace.wiring
    # The stored model would be trained anew, which takes long.
    wiring.use_model("starter-1")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(demo, "AircraftLayout", partial(demo.AircraftLayout, nodes=500))
        wiring.demo()

    wiring.load("A7", FOLDER / "wires.csv")
    wiring.require("A7", ["insulation"])
    earlier = None
    for name in ("0002-final", "0002-retest", "0003-retest"):
        wiring.diagnose("A7", FOLDER / f"{name}.csv", RunOptions(serial="0002", retest_of=earlier))
        earlier = name
    wiring.work(wiring.airframe("A7", "0002"), ["P1"], "Unplugged", at=datetime.date(2026, 4, 1))
    return module_workspace


def test_the_store_and_the_declaration_agree(store):
    stored = StoredGraph(store)
    assert stored.undeclared() == set()
    assert stored.lacking(SHARED, WIRING) - set(OCCASIONAL.split()) == set()


def test_a_migrated_store_has_gained_the_facts(store):
    def ask(cypher):
        return store.query(cypher).to_numpy().tolist()

    assert ask(
        "MATCH (:TestRun {aircraft: 'bench', name: 'first'})-[:STATES]->(fact {name: 'Serial'}) "
        "RETURN fact.text"
    ) == [["0017"]]
    zones = store.query("connector-use", {"aircraft": "zones"})
    assert zones["connector"].tolist() == ["ZIF1", "ZIF2"]
    broken = store.query("faults-by-wire", {"aircraft": "bench", "wire": "WP22-4"})
    assert broken["repairs"].item() == ["New crimp"]
    decided = store.query("concessions", {"aircraft": "eco"})
    assert decided[["reference", "wires"]].to_numpy().tolist() == [["D-1", ["W3"]], ["C-1", ["W1"]]]
    assert "C-1" in set(
        store.query("release-evidence", {"aircraft": "eco", "serial": "1"})["reference"]
    )
