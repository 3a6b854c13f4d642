"""An API's methods, each imported when it is first used: `verdict` needs no reader and no model."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class _Method:
    module: str
    name: str

    def __get__(self, store: object, owner: type) -> Any:
        return getattr(import_module(self.module), self.name).__get__(store, owner)


@dataclass(frozen=True)
class _Module:
    module: str

    def __getattr__(self, name: str) -> _Method:
        return _Method(self.module, name)


def modules(package: str, names: str) -> Iterator[tuple[str, Any]]:
    """Stand-ins for these modules, whose functions become methods in a class's body."""
    return ((name.rpartition(".")[2], _Module(f"{package}.{name}")) for name in names.split())
