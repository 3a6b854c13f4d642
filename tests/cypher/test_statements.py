import re
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def test_no_subquery_is_in_the_deprecated_form():
    files = [
        *ROOT.glob("cypher/**/*.cypher"),
        *ROOT.glob("cypher/**/*.py"),
        *ROOT.glob("docs/*.md"),
    ]
    deprecated = re.compile(r"\bCALL\s*\{\s*(//.*\s*)*WITH\b")
    assert len(files) > 30
    assert [file.name for file in files if deprecated.search(file.read_text("utf-8"))] == []
