"""Who may do what in a shared workspace. Whatever isn't listed here, nobody may."""

import contextvars
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar, cast

from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.signatures import SIGNED_IN

T = TypeVar("T")


class Role(IntEnum):
    """Each may do all that those before it may."""

    VIEWER = 1
    TECHNICIAN = 2
    INSPECTOR = 3
    ADMIN = 4

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Person:
    # As the provider of sign-ins gave it.
    name: str
    role: Role


class ForbiddenError(FaultgraphError):
    """The person's role doesn't allow that."""


_MAY = {
    "workspace": {
        Role.VIEWER: "cookbook query run_query is_private close",
        Role.ADMIN: "demo server",
    },
    "wiring": {
        Role.VIEWER: """
            aircraft topology run stored_runs runs summaries current_model readings nodes findings
            work_list open_findings moves finding_readings finding_nodes airframes airframe
            latest_run attempts verdict verdict_of faults status untested retest_list retest_rows
            evidence history required required_volts plan audit find_fault preview report workbook
            fleet patterns marginal associations recurring fleet_report finding_pins finding_plugs
            pin_labels rewiring findings_at starting_points search part neighbourhood hetero_data
            edge_index scores meta_paths models
        """,
        Role.TECHNICIAN: "add add_each diagnose diagnose_runs diagnose_by confirm rename_run",
        # Moving or dating a run can clear an airframe, just as withdrawing it can.
        Role.INSPECTOR: "concede defer inspect release withdraw move_run retime_run",
        Role.ADMIN: """
            load require train evaluate paper_table use_model remove_model remove_run
            remove_aircraft demo watch simulate simulate_line
        """,
    },
    "rudder": {
        Role.VIEWER: """
            columns describe changes rigs description layout runs classes colours verdict trend
            units report signals bands timeline windows window drivers broken_relations hetero_data
            confirmations model relations models
        """,
        Role.TECHNICIAN: "preview add diagnose confirm failed rename_run",
        Role.INSPECTOR: "withdraw move_run",
        Role.ADMIN: """
            load train evaluate ablate use_model remove_model remove_run remove_rig simulate watch
        """,
    },
}
NEEDS = {
    (api, name): role
    for api, roles in _MAY.items()
    for role, names in roles.items()
    for name in names.split()
}
# An option that does more than its method's role allows.
_OPTIONS = {"replace": Role.INSPECTOR, "undo": Role.INSPECTOR, "write": Role.ADMIN}


def as_person(workspace: T, person: Person) -> T:
    """The workspace as that person may use it. What they record bears their name, as verified."""
    return cast(T, _Guard(workspace, "workspace", person))


class _Guard:
    def __init__(self, inner: object, api: str, person: Person) -> None:
        self._inner, self._api, self._person = inner, api, person

    def __getattr__(self, name: str) -> Any:
        if self._api == "workspace" and name in _MAY:
            return _Guard(getattr(self._inner, name), name, self._person)
        self._require(NEEDS.get((self._api, name)), name)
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
                held = (getattr(one, option, None) for one in (*arguments, *options.values()))
                if options.get(option) or any(one and not callable(one) for one in held):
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
