from playwright.sync_api import expect


def settled(page):
    """Wait until the script has run to its end, and check that it raised nothing."""
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    assert page.get_by_test_id("stException").all_inner_texts() == []


def sees(page, words):
    expect(page.get_by_text(words).or_(page.get_by_test_id("stException")).first).to_be_visible()
    settled(page)


def press(page, name):
    page.get_by_role("button", name=name).click()


def type_in(page, label, words):
    field = page.get_by_role("textbox", name=label, exact=True)
    field.fill(words)
    field.blur()
    settled(page)


def pick(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option).click()
    settled(page)


def upload(page, files):
    page.locator("input[type=file]").set_input_files(files)
