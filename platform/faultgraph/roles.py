"""The API as a signed-in person may use it. What has no role, nobody may use."""

import contextvars
from collections.abc import Callable, Iterator
from dataclasses import dataclass, is_dataclass
from typing import Any, TypeVar, cast

from faultgraph.operations import Role, roles_of
from faultgraph.rudder.api import Rudder
from faultgraph.wiring.api import Wiring
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.signatures import SIGNED_IN

T = TypeVar("T")


@dataclass(frozen=True)
class Person:
    # As the provider of sign-ins gave it.
    name: str
    role: Role


class ForbiddenError(FaultgraphError):
    """The person's role doesn't allow that."""


_WORKSPACE = {
    **dict.fromkeys(["cookbook", "query", "run_query", "is_private", "close"], Role.VIEWER),
    **dict.fromkeys(["demo", "server"], Role.ADMIN),
}
_ROLES = {"workspace": _WORKSPACE, "wiring": roles_of(Wiring), "rudder": roles_of(Rudder)}
# An option that does more than its method's role allows.
_OPTIONS = {"replace": Role.INSPECTOR, "undo": Role.INSPECTOR, "write": Role.ADMIN}


def as_person(workspace: T, person: Person) -> T:
    """The workspace as that person may use it. What they record bears their name, as verified."""
    return cast(T, _Guard(workspace, "workspace", person))


def _is_given(option: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> bool:
    """Whether it is set, as a keyword or in a record of options. A text's `replace` is neither."""
    records = filter(is_dataclass, [*arguments, *options.values()])
    return bool(options.get(option)) or any(getattr(record, option, None) for record in records)


class _Guard:
    def __init__(self, inner: object, api: str, person: Person) -> None:
        self._inner, self._api, self._person = inner, api, person

    def __getattr__(self, name: str) -> Any:
        if self._api == "workspace" and name in ("wiring", "rudder"):
            return _Guard(getattr(self._inner, name), name, self._person)
        self._require(_ROLES[self._api].get(name), name)
        found = getattr(self._inner, name)
        return self._signing(name, found) if callable(found) else found

    def _require(self, role: Role | None, what: str) -> None:
        if role is None:
            raise ForbiddenError(f"Nobody may use '{what}' through a sign-in.")
        if self._person.role < role:
            raise ForbiddenError(
                f"That takes the role of {role}, and yours is {self._person.role}. Nothing was "
                "changed."
            )

    def _signing(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            for option, role in _OPTIONS.items():
                if _is_given(option, arguments, options):
                    self._require(role, option)
            if (self._api, name) == ("wiring", "preview"):
                run, change = arguments
                arguments = run, lambda wiring: change(_Guard(wiring, "wiring", self._person))
            context = contextvars.copy_context()
            context.run(SIGNED_IN.set, self._person.name)
            result = context.run(method, *arguments, **options)
            # A generator does its work, and signs it, only as it is read.
            return iter(context.run(list, result)) if isinstance(result, Iterator) else result

        return call
