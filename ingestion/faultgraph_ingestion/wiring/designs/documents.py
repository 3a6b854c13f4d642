"""XML and YAML files, parsed within the limits on size, nesting and expansion."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from faultgraph_ingestion.tables.delimited import clean_text
from faultgraph_ingestion.tables.files import decode, past_limit, read_bytes
from faultgraph_ingestion.tables.other_kinds import kind_of_xml
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError, UnreadableError

if TYPE_CHECKING:
    from collections.abc import Iterable
    from xml.etree.ElementTree import Element

_YAML_SLIPS = {
    "\t": "the line has a tab, where YAML needs spaces",
    "```": "remove the ``` lines",
}
_TOO_DEEP = f"is nested deeper than the limit of {limits.MAX_NESTING} levels"


def load_kbl(path: Path) -> "Element":
    """The root element, with namespaces taken off all tags."""
    from defusedxml import DefusedXmlException, ElementTree

    file, depth = str(path), 0
    content = read_bytes(path, limits.MAX_XML_BYTES)
    # Counted before parsing, which takes a hundred times as long.
    if content.count(b"<") > limits.MAX_XML_ELEMENTS:
        tags = content.replace(b"\0", b"")
        if tags.count(b"<") - tags.count(b"</") > limits.MAX_XML_ELEMENTS:
            raise past_limit(file, limits.MAX_XML_ELEMENTS, "elements")
    try:
        for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
            if event == "end":
                depth -= 1
                element.tag = element.tag.rpartition("}")[2]
                continue
            if depth == 0 and (root := element.tag.rpartition("}")[2]) != "KBL_container":
                kind = kind_of_xml(f"<{root} {element.tag}").replace("XML", f"<{root}> XML")
                problem = f"is {kind}, not KBL, and isn't read; export KBL or a from-to wire list"
                raise UnreadableError(problem, file=file)
            depth += 1
            if depth > limits.MAX_NESTING:
                raise InputError(_TOO_DEEP, file=file)
    except DefusedXmlException as error:
        raise InputError("declares XML entities, which are refused", file=file) from error
    except ElementTree.ParseError as error:
        raise InputError(f"isn't valid XML: {error}", file=file, row=error.position[0]) from error
    except (LookupError, ValueError) as error:
        raise InputError(f"its encoding can't be read: {error}", file=file) from error
    return element


class YamlList(list[Any]):
    """A list that knows the line on which it starts."""

    row: int


def load_yaml(path: Path) -> Any:
    """Every scalar but null is text, so that `NO` and `010` stay as written."""
    import yaml

    class TextLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
        yaml_implicit_resolvers = {  # noqa: RUF012
            first: [entry for entry in resolvers if entry[0].endswith((":null", ":merge"))]
            for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
        }

    def located_list(loader: TextLoader, node: yaml.SequenceNode) -> YamlList:
        items = YamlList(loader.construct_sequence(node, deep=True))
        items.row = node.start_mark.line + 1
        return items

    TextLoader.add_constructor("tag:yaml.org,2002:seq", located_list)
    for tag in ("int", "float", "bool", "timestamp"):
        TextLoader.add_constructor(f"tag:yaml.org,2002:{tag}", TextLoader.construct_scalar)
    file = str(path)
    text = clean_text(decode(read_bytes(path, limits.MAX_YAML_BYTES), file))
    # Text copied from a web page has no-break spaces, which YAML doesn't take for spaces.
    text = text.replace("\xa0", " ")
    try:
        _check_yaml(yaml.parse(text, TextLoader), file)
        return yaml.load(text, TextLoader)
    except yaml.MarkedYAMLError as error:
        row = error.problem_mark.line + 1 if error.problem_mark else None
        problem = " ".join(filter(None, (error.context, error.problem)))
        line = "".join(text.splitlines()[row - 1 : row]) if row else ""
        for mark, cause in _YAML_SLIPS.items():
            problem += f"; {cause}" * (mark in line)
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


def _check_yaml(events: "Iterable[Any]", file: str) -> None:
    """Measure the file as if its aliases were written out, and catch keys that hide others."""
    import yaml

    # The number of values in each anchored collection, and its height.
    anchored: dict[str | None, tuple[int, int]] = {}
    stack, values = [_Collection(None, False, 0)], 0
    for event in events:
        row, parent, height = event.start_mark.line + 1, stack[-1], 0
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
            elif isinstance(event, yaml.ScalarEvent) and is_key and event.value != "<<":
                # Deeper down, a repeat only overrides a detail, such as a colour.
                if event.value in parent.keys and len(stack) <= 3:
                    problem = f"'{event.value}' is given twice, and one would hide the other"
                    raise InputError(problem, file=file, row=row)
                parent.keys.add(event.value)
            values += size
        stack[-1].height = max(stack[-1].height, height + 1)
        if len(stack) + height > limits.MAX_NESTING:
            raise InputError(_TOO_DEEP, file=file, row=row)
        if values > limits.MAX_YAML_VALUES:
            problem = f"its aliases expand past the limit of {limits.MAX_YAML_VALUES:,} values"
            raise InputError(problem, file=file, row=row)
