"""A KBL file's XML, within the limits on size and nesting, and which connections one build has.

The modules of a family exclude each other.
"""

import io
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from faultgraph_ingestion.tables.files import kind_of_xml, past_limit, read_bytes, too_deep
from faultgraph_ingestion.wiring.designs.harness import DrawnHarness
from faultgraph_ingestion.wiring.designs.wire_facts import NO_EFFECTIVITY, effectivity
from faultgraph_ingestion.wiring.report import Advice
from faultgraph_rules.wiring.design.builds import covers
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError, Remedy, UnreadableError
from faultgraph_schema.wording import some

_NAMES = ("Part_number", "Abbreviation", "Car_classification_level_4", "Description")
_CHOOSE = Remedy("Choose one, or tie each to its serials", "configuration", "NAME[=SERIALS]")


def load_kbl(path: Path) -> Element:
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


def text_of(element: Element | None, tag: str) -> str:
    return "" if element is None else element.findtext(tag, "").strip()


class Modules:
    """`owners` has each connection's ids: its own first, then those of its wire and cable."""

    def __init__(
        self, root: Element, owners: Mapping[Element, Sequence[str]], harness: DrawnHarness
    ) -> None:
        self.harness = harness
        self.modules = _by_name(root.findall("Harness/Module"))
        self.configurations = {
            name: set(text_of(one, "Modules").split())
            for name, one in _by_name(root.findall("Harness/Harness_configuration")).items()
        }
        controlled: dict[str, set[str]] = defaultdict(set)
        for module in self.modules.values():
            for key in text_of(module, "Module_configuration/Controlled_components").split():
                controlled[key].add(module.get("id", ""))
        # What completes several modules is there with any of them.
        for shared in root.findall("Harness/Module_configuration"):
            if text_of(shared, "Configuration_type") == "module list":
                for key in text_of(shared, "Controlled_components").split():
                    controlled[key].update(text_of(shared, "Logistic_control_information").split())
        self.needs = {
            connection: next((controlled[key] for key in keys if key in controlled), set())
            for connection, keys in owners.items()
        }
        families: dict[str, dict[str, str]] = defaultdict(dict)
        for name, module in self.modules.items():
            families[text_of(module, "Of_family")][module.get("id", "")] = name
        wired = set().union(*self.needs.values())
        # Each family of alternatives, as its modules' names by their ids.
        self.choices: list[dict[str, str]] = [
            members
            for family, members in families.items()
            if family and len(members) > 1 and not wired.isdisjoint(members)
        ]
        self.every = {module.get("id", "") for module in self.modules.values()}

    def effectivities(self, asked: Sequence[str]) -> dict[Element, str]:
        """The connections of the builds that were asked for, each with its serials or ""."""
        builds = self._builds(asked) or {"": self._default()}
        found = {
            connection: [serials for serials, has in builds.items() if not needs or needs & has]
            for connection, needs in self.needs.items()
        }
        self.harness.report.count("connections of other builds", sum(not s for s in found.values()))
        return {
            one: effectivity(",".join(serials)) or "" for one, serials in found.items() if serials
        }

    def _default(self) -> set[str]:
        report = self.harness.report
        listed = some([name for name, has in self.configurations.items() if has], 10)
        whole = [name for name, has in self.configurations.items() if has >= self.every]
        if not self.choices:
            if len(self.every) > 1:
                report.notes.append(f"all {len(self.every)} modules are read")
        # Beside those of single builds, a configuration of all modules is how the file was drawn.
        elif whole and len(whole) < sum(map(bool, self.configurations.values())):
            warning = (
                f"read as its configuration '{whole[0]}', which has all {len(self.every)} modules, "
                f"though one airframe may have fewer. Its configurations are {listed}"
            )
            report.warnings.append(Advice(warning, _CHOOSE))
        else:
            others = f". Its configurations are {listed}" if listed else ""
            modules = "; ".join(" or ".join(choice.values()) for choice in self.choices[:10])
            raise self._error(f"it has modules that exclude each other: {modules}{others}")
        return self.every

    def _builds(self, asked: Sequence[str]) -> dict[str, set[str]]:
        """Each build's modules, by its serials. A name with no serials is in every build."""
        names: dict[str, list[str]] = defaultdict(list)
        for text in asked:
            written, _, given = text.partition("=")
            if (serials := effectivity(given)) is None:
                raise self._error(NO_EFFECTIVITY.format(f"'{given}'"))
            known = self.configurations.keys() | self.modules.keys()
            listed = [written] if written in known else re.split(" *[,+] *", written.strip())
            names[serials] += filter(known.__contains__, listed)
            self.harness.unknown_configurations.update(set(listed) - known)
        if not any(names.values()):
            return {}
        common = names.pop("", []) if len(names) > 1 else []
        starts = {int(first) for one in names for first in re.findall(r"(?:^|,)([0-9]+)", one)}
        if twice := [n for n in starts if sum(covers(one, n) for one in names) > 1]:
            raise self._error(f"serial {min(twice)} is given two configurations")
        named = [name for own in names.values() for name in own if name in self.modules]
        optional = {self.modules[name].get("id", "") for name in named}
        return {
            serials: self._modules_of([*common, *own], optional) for serials, own in names.items()
        }

    def _modules_of(self, names: list[str], optional: set[str]) -> set[str]:
        """A module that is named for some serials, and so `optional`, is only theirs."""
        if len(names) == 1 and names[0] in self.configurations:
            if not self.configurations[names[0]]:
                raise self._error(f"the configuration '{names[0]}' lists no modules")
            return self.configurations[names[0]]
        has = {self.modules[name].get("id", "") for name in names if name in self.modules}
        has = has.union(*(self.configurations.get(name, ()) for name in names))
        for choice in self.choices:
            if len(both := sorted(choice[key] for key in has & choice.keys())) > 1:
                raise self._error(f"the modules {some(both)} exclude each other")
            if not both:
                self.harness.report.warnings.append(f"none of {some(choice.values())} is read")
        return has | self.every.difference(optional, *self.choices)

    def _error(self, problem: str) -> InputError:
        return InputError(problem, _CHOOSE, file=str(self.harness.path))


def _by_name(elements: list[Element]) -> dict[str, Element]:
    """By the first fact that tells them all apart, or else by their ids."""
    for tag in _NAMES:
        named = {text_of(element, tag): element for element in elements}
        if len(named) == len(elements) and not named.keys() & {"", "/NULL"}:
            return named
    return {element.get("id", ""): element for element in elements}
