"""A WireViz project's files: those with connections are harnesses, the others their libraries."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from faultgraph_ingestion.wiring.designs.harness import DrawnHarness
from faultgraph_ingestion.wiring.designs.wireviz import read_harness
from faultgraph_ingestion.wiring.designs.yaml_files import load_yaml, read_yaml_text
from faultgraph_ingestion.wiring.report import ReadReport
from faultgraph_schema.errors import InputError
from faultgraph_schema.wording import some

SUFFIXES = (".yml", ".yaml", ".wv")
_CONNECTIONS = re.compile(r"(?m)(?:^ *|[{,] *)[\"']?connections[\"']? *:")
_SECTION = re.compile(r"(?m)^(connectors|cables) *:")
_COMMENT = re.compile(r"(?m)(?:^|(?<=\s))#.*")
_PARTS = ("connectors", "cables")


@dataclass(frozen=True, eq=False)
class _File:
    path: Path
    text: str

    @cached_property
    def code(self) -> str:
        return _COMMENT.sub("", self.text)

    def names_after(self, sign: str) -> set[str]:
        return set(re.findall(rf"(?:^|(?<=[\s\[{{,])){re.escape(sign)}([\w-]+)", self.code))

    @cached_property
    def anchors(self) -> set[str]:
        return self.names_after("&")

    @property
    def is_harness(self) -> bool:
        return _CONNECTIONS.search(self.code) is not None

    @property
    def continues_another(self) -> bool:
        """Whether it starts inside a section, which the file before it opens."""
        lines = [line for line in self.code.splitlines() if line.strip()]
        return bool(lines) and lines[0].startswith(" ") and any(line[0] != " " for line in lines)


def read_project(paths: Sequence[Path], report: ReadReport) -> list[DrawnHarness]:
    files = [_File(path, read_yaml_text(path)) for path in paths]
    libraries = [file for file in files if not file.is_harness]
    # What is defined once for all: by section and name, the definition and the files that give it.
    shared: dict[str, dict[str, tuple[Any, list[Path]]]] = {section: {} for section in _PARTS}
    for library in libraries:
        # It is parsed even where it seems of no use: a slip may be what hides its connections.
        document = _load(library, files) if not library.continues_another else {}
        is_used = bool(library.anchors or _SECTION.search(library.code))
        file_report = report.add(str(library.path), "WireViz library" if is_used else "")
        if not is_used:
            file_report.warnings.append("skipped, since it holds nothing of a WireViz harness")
        for section in _PARTS:
            parts = document.get(section)
            for name, facts in parts.items() if isinstance(parts, dict) else ():
                known, sources = shared[section].setdefault(name, (facts, []))
                if not sources or known != facts:
                    sources.append(library.path)

    harnesses, continued = [], set()
    documents = {file: _load(file, files) for file in files if file.is_harness}
    in_libraries = {name for section in _PARTS for name in shared[section]}
    for file, section, name, facts in _continued(documents):
        if name not in in_libraries:
            shared[section].setdefault(name, (facts, []))[1].append(file.path)
            continued.add(name)
    for file, document in documents.items():
        if not document.get("connections"):
            report.add(str(file.path)).warnings.append("skipped, since it has no connections")
            continue
        harness = DrawnHarness(
            file.path, report.add(str(file.path), "WireViz harness"), continued=continued
        )
        definitions = {s: {name: facts for name, (facts, _) in shared[s].items()} for s in _PARTS}
        harnesses.append(read_harness(document, definitions, harness))
        for name, (_, sources) in (shared["connectors"] | shared["cables"]).items():
            if len(sources) > 1 and name in harness.borrowed:
                problem = f"'{name}' is defined differently in {some(sources)}; load only one"
                raise InputError(problem, file=str(file.path))
    return harnesses


def _continued(documents: dict[_File, dict[str, Any]]) -> Iterator[tuple[_File, str, str, Any]]:
    """The connectors and cables that one harness file defines, and another uses but doesn't."""
    defined = {
        file: {
            name: (s, facts)
            for s in _PARTS
            if isinstance(document.get(s), dict)
            for name, facts in document[s].items()
        }
        for file, document in documents.items()
    }
    wanted = set().union(*(_named(documents[file]) - own.keys() for file, own in defined.items()))
    for file, own in defined.items():
        yield from ((file, own[name][0], name, own[name][1]) for name in own if name in wanted)


def _named(document: dict[str, Any]) -> set[str]:
    """The names in its connection sets. Whatever is malformed is refused when they are read."""
    sets = document.get("connections")
    lines = [
        line
        for one in (sets if isinstance(sets, list) else ())
        if isinstance(one, list)
        for line in one
    ]
    return {
        str(name) for line in lines for name in (line if isinstance(line, dict | list) else [line])
    }


def _load(file: _File, files: Sequence[_File]) -> dict[str, Any]:
    """As `wireviz --prepend` would, with the files that hold the anchors which this one uses."""
    needed = _with_its_libraries(file, files, [])
    document = load_yaml([(part.path, part.text) for part in needed])
    return document if isinstance(document, dict) else {}


def _with_its_libraries(file: _File, files: Sequence[_File], above: list[_File]) -> list[_File]:
    others = [other for other in files if other is not file and other not in above]
    # A library comes before a harness, and a neighbour before a file in another folder.
    others.sort(key=lambda other: (other.is_harness, other.path.parent != file.path.parent))
    sources = [
        source
        for alias in sorted(file.names_after("*") - file.anchors)
        if (source := next((other for other in others if alias in other.anchors), None))
    ]
    if file.continues_another:
        sources += [o for o in others if not o.is_harness and _SECTION.search(o.code)][:1]
    needed = [
        part
        for source in dict.fromkeys(sources)
        for part in _with_its_libraries(source, files, [*above, file])
    ]
    return list(dict.fromkeys([*needed, file]))
