"""YAML files, parsed within the limits on size, nesting and expansion."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from faultgraph_ingestion.tables.delimited import clean_text
from faultgraph_ingestion.tables.files import decode, read_bytes, too_deep
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError

_YAML_SLIPS = {
    "\t": "the line has a tab, where YAML needs spaces",
    "```": "remove the ``` lines",
    "*": "if a library holds its anchor, load that file too",
}
_DOCUMENT_MARK = re.compile(r"(?m)^(?:---|\.\.\.|%YAML .*) *$")


class Quoted(str):
    """To WireViz, the label "2" is text, and so isn't what the number 2 refers to."""


class YamlList(list[Any]):
    """A list that knows the line on which it starts."""

    row: int


def read_yaml_text(path: Path) -> str:
    text = clean_text(decode(read_bytes(path, limits.MAX_YAML_BYTES), str(path)))
    # Text copied from a web page has no-break spaces, which YAML doesn't take for spaces.
    return "\n".join(text.replace("\xa0", " ").splitlines()) + "\n"


def load_yaml(files: Sequence[tuple[Path, str]]) -> Any:
    """The last file, with the others in front of it. Rows count from its first line.

    Every scalar but null is text, so that `NO` and `010` stay as written.
    """
    import yaml

    file, text = str(files[-1][0]), "".join(text for _, text in files)
    rows_before = text.count("\n") - files[-1][1].count("\n")
    if rows_before:
        text = _DOCUMENT_MARK.sub("", text)

    class TextLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
        yaml_implicit_resolvers = {  # noqa: RUF012
            first: [entry for entry in resolvers if entry[0].endswith((":null", ":merge"))]
            for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
        }

    def located_list(loader: TextLoader, node: yaml.SequenceNode) -> YamlList:
        items = YamlList(loader.construct_sequence(node, deep=True))
        items.row = node.start_mark.line + 1 - rows_before
        return items

    def text_or_quoted(loader: TextLoader, node: yaml.ScalarNode) -> str:
        return (Quoted if node.style else str)(loader.construct_scalar(node))

    TextLoader.add_constructor("tag:yaml.org,2002:seq", located_list)
    TextLoader.add_constructor("tag:yaml.org,2002:str", text_or_quoted)
    for tag in ("int", "float", "bool", "timestamp"):
        TextLoader.add_constructor(f"tag:yaml.org,2002:{tag}", TextLoader.construct_scalar)
    try:
        _check_yaml(yaml.parse(text, TextLoader), file, rows_before)
        return yaml.load(text, TextLoader)
    except yaml.MarkedYAMLError as error:
        row = error.problem_mark.line + 1 if error.problem_mark else None
        problem = " ".join(filter(None, (error.context, error.problem)))
        line = "".join(text.splitlines()[row - 1 : row]) if row else ""
        problem = "; ".join([problem, *(why for mark, why in _YAML_SLIPS.items() if mark in line)])
        row = row - rows_before if row and row > rows_before else None
        raise InputError(f"isn't valid YAML: {problem}", file=file, row=row) from error
    except yaml.YAMLError as error:
        raise InputError(f"isn't valid YAML: {str(error).splitlines()[0]}", file=file) from error


@dataclass
class _Collection:
    anchor: str | None
    is_mapping: bool
    values_before: int
    height: int = 1
    children: int = 0
    keys: set[str] = field(default_factory=set)


def _check_yaml(events: Iterable[Any], file: str, rows_before: int) -> None:
    """Measure the file as if its aliases were written out, and catch keys that hide others."""
    import yaml

    # The number of values in each anchored collection, and its height.
    anchored: dict[str | None, tuple[int, int]] = {}
    stack, values = [_Collection(None, False, 0)], 0
    for event in events:
        row, parent, height = event.start_mark.line + 1 - rows_before, stack[-1], 0
        if isinstance(event, yaml.CollectionEndEvent):
            stack.pop()
            height = parent.height
            anchored[parent.anchor] = values - parent.values_before, height
        elif isinstance(event, yaml.NodeEvent):
            is_key = parent.is_mapping and parent.children % 2 == 0
            parent.children += 1
            size = 1
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append(
                    _Collection(event.anchor, isinstance(event, yaml.MappingStartEvent), values)
                )
                # Until it ends, an alias to it would be endless.
                anchored[event.anchor] = limits.MAX_YAML_VALUES, 0
            elif isinstance(event, yaml.AliasEvent):
                size, height = anchored.get(event.anchor, (1, 0))
            elif isinstance(event, yaml.ScalarEvent) and is_key and row > 0 and event.value != "<<":
                # Deeper down, a repeat only overrides a detail, such as a colour.
                if event.value in parent.keys and len(stack) <= 3:
                    problem = f"'{event.value}' is given twice, and one would hide the other"
                    raise InputError(problem, file=file, row=row)
                parent.keys.add(event.value)
            values += size
        stack[-1].height = max(stack[-1].height, height + 1)
        if len(stack) + height > limits.MAX_NESTING:
            raise too_deep(file, max(row, 1))
        if values > limits.MAX_YAML_VALUES:
            problem = f"its aliases expand past the limit of {limits.MAX_YAML_VALUES:,} values"
            raise InputError(problem, file=file, row=max(row, 1))
