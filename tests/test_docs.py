"""The manual's snippets run, page by page, in an empty folder and an empty workspace."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted(ROOT.glob("docs/*.md"))


def snippets(page):
    text = page.read_text(encoding="utf-8")
    fenced = r"^```(sh|python|csv title=\S+)\n(.*?)^```"
    return re.findall(fenced, text, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", list(filter(snippets, PAGES)), ids=lambda page: page.name)
@pytest.mark.usefixtures("brief_training")
def test_snippets_run(page, workspace, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in snippets(page):
        if language == "python":
            exec(code, names)
            continue
        if language.startswith("csv"):
            Path(language.partition("=")[2].strip('"')).write_text(code, encoding="utf-8")
            continue
        for line in code.replace("\\\n", " ").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            assert program == "faultgraph"
            exits = re.search(r"# exits (\d)", line)
            printed = cli(*arguments, code=int(exits[1]) if exits else 0).out
            for words in re.findall(r'#.* prints "(.*)"', line):
                assert words in printed, printed


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        titles = (
            re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        )
        anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
        assert anchor in anchors, f"{target}#{anchor}"
