"""What the tables of operations, `wiring/api.py` and `rudder/api.py`, are written with.

`confirm = technician(faultgraph.wiring.record.confirming.confirm)` makes that workflow a method,
and says who may call it through a sign-in. Its module is imported when it is first used, so that
`verdict` loads no reader and no model.
"""

from dataclasses import dataclass
from enum import IntEnum
from pkgutil import resolve_name
from typing import Any, TypeVar, cast

Workflow = TypeVar("Workflow")


class Role(IntEnum):
    """Each may do all that those before it may."""

    VIEWER = 1
    TECHNICIAN = 2
    INSPECTOR = 3
    ADMIN = 4

    def __str__(self) -> str:
        return self.name.lower()

    def may_call(self, workflow: Workflow) -> Workflow:
        """The workflow as a method, for this role and those above it."""
        is_static = isinstance(workflow, staticmethod)
        named: Any = workflow.__func__ if isinstance(workflow, staticmethod) else workflow
        return cast(Workflow, Operation(named.dotted_name, self, takes_store=not is_static))


viewer = Role.VIEWER.may_call
technician = Role.TECHNICIAN.may_call
inspector = Role.INSPECTOR.may_call
admin = Role.ADMIN.may_call


@dataclass(frozen=True)
class NotImported:
    """Stands for a package, and notes the name that is looked up in it."""

    dotted_name: str

    def __getattr__(self, name: str) -> "NotImported":
        if name.startswith("_"):
            raise AttributeError(name)
        return NotImported(f"{self.dotted_name}.{name}")


@dataclass(frozen=True)
class Operation:
    dotted_name: str
    role: Role
    takes_store: bool

    def __get__(self, store: object, api: type) -> Any:
        workflow = resolve_name(":".join(self.dotted_name.rsplit(".", 1)))
        return workflow.__get__(store, api) if self.takes_store else workflow


def roles_of(api: type) -> dict[str, Role]:
    """The least role that may call each of its operations."""
    return {name: one.role for name, one in vars(api).items() if isinstance(one, Operation)}
