"""Cypher lives in `.cypher` files, so that it can be pasted into any client."""

import re
from pathlib import Path

COOKBOOK = Path(__file__).with_name("cookbook")


def statements_beside(module_file: str) -> dict[str, str]:
    """Read the `.cypher` twin of a module, where each statement follows a `// name: x` line."""
    text = Path(module_file).with_suffix(".cypher").read_text(encoding="utf-8")
    _, *parts = re.split(r"^// name: (\w+)\n", text, flags=re.MULTILINE)
    return {name: body.strip() for name, body in zip(parts[::2], parts[1::2], strict=True)}


def cookbook_statement(name: str) -> str:
    return (COOKBOOK / f"{name}.cypher").read_text(encoding="utf-8")
