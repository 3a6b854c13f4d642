"""The one guard between a signed-in person and the API."""

from types import SimpleNamespace

import pytest

from faultgraph import RunOptions
from faultgraph.operations import roles_of
from faultgraph.roles import ForbiddenError, Person, Role, as_person
from faultgraph.rudder.api import Rudder
from faultgraph.wiring.api import Wiring
from faultgraph_schema.signatures import sign


class Signing:
    """Each of its methods signs."""

    def __getattr__(self, name):
        return lambda *arguments, **options: sign("typed")


def as_role(role, api=None):
    inner = SimpleNamespace(wiring=api or Signing(), rudder=Signing(), query=Signing().query)
    return as_person(inner, Person("ada@example.com", role))


@pytest.mark.parametrize("api", [Wiring, Rudder])
def test_every_method_of_the_api_has_a_role_and_a_workflow(api):
    methods = {method for method in vars(api) if not method.startswith("_")}
    assert methods == set(roles_of(api))
    assert all(callable(getattr(api, method)) for method in methods)


@pytest.mark.parametrize(
    ("least", "api", "methods"),
    [
        (Role.VIEWER, "wiring", "verdict report plan patterns"),
        (Role.TECHNICIAN, "wiring", "add add_each diagnose confirm"),
        (Role.TECHNICIAN, "rudder", "add diagnose confirm"),
        (Role.INSPECTOR, "wiring", "concede defer inspect withdraw release move_run retime_run"),
        (Role.INSPECTOR, "rudder", "withdraw move_run"),
        (Role.ADMIN, "wiring", "load require train use_model remove_run remove_aircraft"),
        (Role.ADMIN, "rudder", "load train use_model remove_run remove_rig"),
    ],
)
def test_each_role_may_do_its_own_and_no_more(least, api, methods):
    for role in Role:
        for method in methods.split():
            if role >= least:
                signed = getattr(getattr(as_role(role), api), method)()
                assert (signed.by, signed.verified) == ("ada@example.com", True)
            else:
                with pytest.raises(ForbiddenError, match=f"role of {least}, and yours is {role}"):
                    getattr(getattr(as_role(role), api), method)()
    assert not sign("typed").verified


@pytest.mark.parametrize("name", ["database", "restore", "py2neo"])
def test_what_is_not_listed_is_refused_even_to_an_admin(name):
    for api in (as_role(Role.ADMIN), as_role(Role.ADMIN).wiring):
        with pytest.raises(ForbiddenError, match="Nobody"):
            getattr(api, name)


def test_an_option_does_not_get_round_a_role():
    technician = as_role(Role.TECHNICIAN)
    for attempt in (
        lambda: technician.wiring.add("A1", [], RunOptions(replace=True)),
        lambda: technician.rudder.add("rig", [], replace=True),
        lambda: technician.query("CREATE ()", write=True),
    ):
        with pytest.raises(ForbiddenError):
            attempt()


def test_a_generator_signs_as_its_person():
    api = SimpleNamespace(add_each=lambda: (sign() for _ in range(2)))
    assert [one.verified for one in as_role(Role.TECHNICIAN, api).wiring.add_each()] == [True] * 2
