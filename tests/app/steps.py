import re
from contextlib import suppress

from playwright.sync_api import TimeoutError as TimedOut
from playwright.sync_api import expect

# A blank that got through as a word, and a plural of one.
SLIPS = re.compile(
    r"\b(?:NaT|None(?! of| is|\.)|nan|<NA>)\b|(?<![\d,.\w-])1 (?:runs|pins|faults|readings|rows)\b"
)


def settled(page):
    """Wait until the script has run to its end, and check that it raised nothing."""
    page.wait_for_timeout(150)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    assert page.get_by_test_id("stException").all_inner_texts() == []
    assert SLIPS.findall(page.locator("body").inner_text()) == []


def sees(page, words, seconds=60):
    shown = page.get_by_text(words).filter(visible=True).or_(page.get_by_test_id("stException"))
    expect(shown.first).to_be_visible(timeout=1000 * seconds)
    settled(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def type_in(page, label, words):
    field = page.get_by_role("textbox", name=label, exact=True).first
    field.fill(words)
    field.blur()
    settled(page)


def pick(page, label, option, typing=None):
    field = page.get_by_role("combobox", name=label, exact=True)
    field.scroll_into_view_if_needed()
    settled(page)
    _pick_from_list(page, field, option, typing)
    settled(page)


def _pick_from_list(page, field, option, typing):
    """Any scroll closes the list, even the last pixel of a section that is sliding open."""
    for _ in range(20):
        if field.get_attribute("aria-expanded") != "true":
            field.click()
        if typing:  # a long list draws only its first options
            field.fill(typing)
        with suppress(TimedOut):
            page.get_by_role("option", name=option).first.click(timeout=2000)
            return
    raise AssertionError(f"The list has no option {option!r}")


def choose(page, label, typed):
    """Add the first option that fits to a field of several."""
    field = page.get_by_role("combobox", name=label).filter(visible=True)
    _pick_from_list(page, field, typed, typed)
    page.keyboard.press("Escape")


def upload(page, files):
    page.locator("input[type=file]").first.set_input_files(files)


def unfold(page, title):
    summary = page.locator("summary", has_text=title)
    expect(summary).to_be_visible()
    settled(page)
    if not summary.evaluate("it => it.parentElement.open"):
        summary.click()
        page.wait_for_timeout(500)  # it slides open


def entry(page, tab, **fields):
    """Open one of the Airframe page's forms, and fill it in."""
    unfold(page, "Record an entry")
    page.get_by_role("tab", name=tab).click()
    panel = page.get_by_role("tabpanel", name=tab)
    for label, words in fields.items():
        panel.get_by_role("textbox", name=label, exact=True).fill(words)


def agree(page, foreseen):
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(foreseen)
    dialog.get_by_role("button", name="Yes").click()
    expect(dialog).to_have_count(0)


def rows(page, name):
    """The texts of a table's cells."""
    table = page.get_by_role("table", name=name, exact=True)
    expect(table).to_be_visible()
    return table.evaluate(
        "t => [...t.tBodies[0].rows].map(r => [...r.cells].map(c => c.innerText))"
    )


def leads_to(within, label):
    """The address of a name's link, which must be of the Wire page."""
    address = within.get_by_role("link", name=label, exact=True).first.get_attribute("href")
    assert address.startswith("about?"), address
    return address


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value


def _graph(page, script, argument=None):
    frame = page.locator("iframe").element_handle().content_frame()
    frame.wait_for_function("document.getElementById('cy')?._cyreg?.cy.nodes().length")
    cy = "document.getElementById('cy')._cyreg.cy"
    return frame.evaluate(f"argument => (cy => {script})({cy})", argument)


def boxes(page):
    """What the graph draws: each box's label, and where it is."""
    settled(page)
    page.wait_for_timeout(400)
    drawn = _graph(page, "cy.nodes().map(n => [n.style('label'), n.renderedBoundingBox()])")
    return [(label, box) for label, box in drawn if label]


def click_box(page, label):
    box = dict(boxes(page)[::-1])[label]
    middle = {"x": box["x1"] + box["w"] / 2, "y": box["y1"] + box["h"] / 2}
    page.frame_locator("iframe").locator("#cy").click(position=middle)
    expect(page.locator(".fg.heading")).to_have_text(label)
    settled(page)
