"""The app while its Neo4j is stopped, and once it is back."""

import pytest
from playwright.sync_api import expect

from tests import bench
from tests.app.steps import agree, press, sees, type_in

pytestmark = pytest.mark.loses_plans


def test_an_entry_is_kept_while_the_database_is_away(workspace, diagnosed, page):
    diagnosed(**bench.FOUR_FAULTS)
    page.goto("/work-list?finding=4")
    page.get_by_role("tab", name="Confirm or correct").click()
    type_in(page, "Repair", "New crimp")
    workspace.server.stop()
    try:
        press(page, "Record")
        sees(page, "Your entry isn't recorded. What you typed is kept")
    finally:
        workspace.server.start()
    page.get_by_role("tab", name="Confirm or correct").click()
    expect(page.get_by_role("textbox", name="Repair", exact=True)).to_have_value("New crimp")
    press(page, "Record")
    agree(page, "Repair: New crimp")
