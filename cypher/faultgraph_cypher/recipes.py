"""The cookbook's queries, and the parameters that their comments declare."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from faultgraph_cypher.statements import COOKBOOK, cookbook_statement, statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import NotFoundError, QueryError, Remedy

_PARAMETER = re.compile(r"^// param \$(\w+) \((\w+)\)(?: = (.*?))? : (.*)$", re.MULTILINE)
_CYPHER = statements_beside(__file__)
# The parameters that name something stored, by what it belongs to.
_NAMES = {
    "aircraft": (
        "aircraft",
        "revision",
        "serial",
        "run",
        "before",
        "after",
        "node",
        "other",
        "wire",
        "connector",
        "fact",
    ),
    "rig": ("rig", "run", "model"),
    None: ("model",),
}
_SORTS = {"before": "run", "after": "run", "other": "node"}
_TYPES = {"text": str, "number": float, "integer": int}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    # As the comment has it. None where the parameter is required.
    default: str | None
    meaning: str

    def value(self, given: Any) -> Any:
        """Typed by the declaration, so that the serial 0017 stays text."""
        if given is None:
            if self.default is None:
                raise QueryError(
                    f"This query needs {self.name}",
                    Remedy(f"Give {self.meaning}", "param", f"{self.name}=…"),
                )
            if self.default == "null":
                return None
            given = self.default
        try:
            return _TYPES[self.kind](given)
        except ValueError as error:
            wanted = "a whole number" if self.kind == "integer" else "a number"
            raise QueryError(f"{self.name} takes {wanted}, not '{given}'.") from error


@dataclass(frozen=True)
class Recipe:
    name: str
    purpose: str
    parameters: tuple[Parameter, ...]
    cypher: str

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        names = [parameter.name for parameter in self.parameters]
        if unknown := sorted(given.keys() - names):
            raise QueryError(f"{self.name} has no '{unknown[0]}'. It takes: {', '.join(names)}.")
        return {one.name: one.value(given.get(one.name)) for one in self.parameters}


def refuse_unknown_names(tx: Transaction, bound: Mapping[str, Any]) -> None:
    """No rows must mean that nothing is wrong, and never that a name was mistyped."""
    owner = next((name for name in _NAMES if name in bound), None)
    for parameter in _NAMES[owner]:
        sort, name = _SORTS.get(parameter, parameter), bound.get(parameter)
        statement = _CYPHER[sort if sort == owner else f"{owner or 'wiring'}_{sort}"]
        whose = {"owner": bound.get(owner or ""), "serial": bound.get("serial")}
        if name is not None and not tx.value(statement, name=name, **whose):
            holder = "The workspace" if owner in (sort, None) else whose["owner"]
            of_serial = f" of serial {whose['serial']}" if whose["serial"] and sort == "run" else ""
            raise NotFoundError(f"{holder} has no {sort} '{name}'{of_serial}.")


def recipes() -> dict[str, Recipe]:
    names = sorted((file.stem for file in COOKBOOK.glob("*.cypher")), key=str.lower)
    return {name: _recipe(name) for name in names}


def _recipe(name: str) -> Recipe:
    cypher = cookbook_statement(name)
    parameters = tuple(Parameter(*found.groups()) for found in _PARAMETER.finditer(cypher))
    return Recipe(name, cypher.splitlines()[0].removeprefix("// "), parameters, cypher)
