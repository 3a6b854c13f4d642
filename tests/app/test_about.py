"""From a fault to its wire's page, and the graph's description beside the Cypher editor."""

import pytest
from playwright.sync_api import expect

from tests.app.steps import pick, rows, sees, type_in
from tests.graph_example import store_example


@pytest.fixture(scope="module", autouse=True)
def example(module_workspace):
    store_example()


def test_a_fault_leads_to_its_wire_and_that_to_its_plug(page):
    page.goto("/work-list?aircraft=A7&run=0005-final&serial=0005")
    sees(page, "W3 was also open on 0002 and 0003. 'New contact at P2-3' cleared it.")
    page.get_by_role("link", name="W3", exact=True).click()
    sees(page, "A7, wire W3")
    assert [row[0] for row in rows(page, "Faults and repairs")] == ["0005", "0003", "0002"]
    sees(page, "Failed, no value")
    pick(page, "Control chart", "P1-3, insulation")
    sees(page, "Control limits")

    page.get_by_role("link", name="P1", exact=True).click()
    sees(page, "A7, plug P1")
    assert "C-1" in rows(page, "Concessions and other entries")[0]
    type_in(page, "Wire, part, plug or tester connector", "w3")
    sees(page, "Did you mean W3?")


def test_the_cypher_page_describes_the_graph(page):
    page.goto("/cypher")
    sees(page, "its first failing test")
    pick(page, "What the graph holds", "USED", typing="USED")
    expect(page.get_by_text("(:TestRun)-[:USED]->(:Equipment)")).to_be_visible()
