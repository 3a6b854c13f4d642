"""A KBL file's XML, parsed within the limits on size and nesting."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from faultgraph_ingestion.tables.files import past_limit, read_bytes, too_deep
from faultgraph_ingestion.tables.other_kinds import kind_of_xml
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError, UnreadableError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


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
                raise too_deep(file)
    except DefusedXmlException as error:
        raise InputError("declares XML entities, which are refused", file=file) from error
    except ElementTree.ParseError as error:
        raise InputError(f"isn't valid XML: {error}", file=file, row=error.position[0]) from error
    except (LookupError, ValueError) as error:
        raise InputError(f"its encoding can't be read: {error}", file=file) from error
    return element


def text_of(element: "Element | None", tag: str) -> str:
    return "" if element is None else element.findtext(tag, "").strip()
