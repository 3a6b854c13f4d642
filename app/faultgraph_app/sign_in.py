"""The sign-in file: which provider vouches for people, and the role of each person or group."""

import os
import time
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import pydantic

from faultgraph import FaultgraphError
from faultgraph.roles import ForbiddenError, Person, Role

# The server names the file here for its pages.
VARIABLE = "FAULTGRAPH_SIGN_IN"
# A provider tells of a person's groups only as they sign in.
_LASTS_SECONDS = 12 * 3600

_Roles = dict[str, Literal["viewer", "technician", "inspector", "admin"]]


class Provider(pydantic.BaseModel, extra="forbid"):
    server_metadata_url: str
    client_id: str
    client_secret: str
    scope: str = "openid email profile"
    name_claim: str = "email"
    groups_claim: str = "groups"


class SignIn(pydantic.BaseModel, extra="forbid"):
    provider: Provider
    people: _Roles = {}
    groups: _Roles = {}

    def person(self, claims: Mapping[str, Any]) -> Person | None:
        """None if they must sign in. Of several roles, they have the highest."""
        if not claims.get("is_logged_in") or time.time() > claims.get("iat", 0) + _LASTS_SECONDS:
            return None
        claim = self.provider.name_claim
        name = str(claims.get(claim) or "").strip().lower()
        if not name or (claim == "email" and claims.get("email_verified") in (False, "false")):
            raise ForbiddenError(f"The provider doesn't vouch for your {claim}.")
        groups = claims.get(self.provider.groups_claim) or []
        groups = [groups] if isinstance(groups, str) else groups
        roles = [role for listed, role in self.people.items() if listed.lower() == name]
        roles += [role for group, role in self.groups.items() if group in groups]
        if not roles:
            raise ForbiddenError(f"{name} has no role here. Ask whoever runs Faultgraph for one.")
        return Person(name, max(Role[role.upper()] for role in roles))


def read(file: Path) -> SignIn:
    try:
        return SignIn.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except pydantic.ValidationError as error:
        # Without the value, which may be the secret.
        said = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
        raise FaultgraphError(f"{file}: {'; '.join(said)}.") from None
    except (OSError, ValueError) as error:
        raise FaultgraphError(f"{file} can't be read as a sign-in file: {error}") from None


def in_use() -> SignIn | None:
    """Read each time, so that a role that is taken away is gone at once."""
    return read(Path(os.environ[VARIABLE])) if VARIABLE in os.environ else None
