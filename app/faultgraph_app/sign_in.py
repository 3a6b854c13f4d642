"""The sign-in file: which provider vouches for people, their roles, and who has signed out."""

import hashlib
import json
import os
import time
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit
from urllib.request import urlopen

import pydantic

from faultgraph import FaultgraphError
from faultgraph.exports import whole_file
from faultgraph.roles import ForbiddenError, Person, Role

# The server names the file here for its pages.
VARIABLE = "FAULTGRAPH_SIGN_IN"
LOOPBACK = ("127.0.0.1", "localhost")
# A provider tells of a person's groups only as they sign in.
_LASTS_SECONDS = 12 * 3600
_PROVIDER_SECONDS = 10
# Entra ID's names for any tenant, in an address and in an issuer.
_ANY_TENANT = {"common", "organizations", "consumers", "{tenantid}"}
_ONE_TENANT = "it lets in people of any tenant. Put your own tenant's id in the address"

Claims = Mapping[str, Any]
_RoleName = Literal["viewer", "technician", "inspector", "admin"]


class ProviderAwayError(FaultgraphError):
    """The provider's metadata can't be fetched now."""


class Provider(pydantic.BaseModel, extra="forbid"):
    server_metadata_url: str
    client_id: str
    client_secret: str
    scope: str = "openid email profile"
    name_claim: str = "email"
    groups_claim: str = "groups"

    @pydantic.field_validator("server_metadata_url")
    @classmethod
    def _is_one_tenant_over_tls(cls, url: str) -> str:
        address = urlsplit(url)
        is_local = address.scheme == "http" and address.hostname in LOOPBACK
        if address.scheme != "https" and not is_local:
            raise ValueError("it must start with https://")
        if _is_of_any_tenant(url):
            raise ValueError(_ONE_TENANT)
        return url


class ListedPerson(pydantic.BaseModel, extra="forbid"):
    """Someone whom the provider's own id names, where an address can't be trusted to."""

    role: _RoleName
    id: str = pydantic.Field(min_length=1)


class SignIn(pydantic.BaseModel, extra="forbid"):
    provider: Provider
    people: dict[str, _RoleName | ListedPerson] = {}
    groups: dict[str, _RoleName] = {}

    def person(self, claims: Claims) -> Person:
        """Whom these claims name. Of several roles, they have the highest."""
        name, groups = self._name(claims), self._groups(claims)
        roles = [
            listed.role if isinstance(listed, ListedPerson) else listed
            for address, listed in self.people.items()
            if address.lower() == name
        ]
        # Keycloak sends a group's path, as /quality.
        paths = {group.removeprefix("/") for group in groups}
        roles += [role for group, role in self.groups.items() if group.removeprefix("/") in paths]
        if not roles:
            claim = self.provider.groups_claim
            sent = f"these groups: {', '.join(groups)}" if groups else f"no groups in '{claim}'"
            raise ForbiddenError(
                f"{name} has no role here. The provider sent {sent}. Ask whoever runs Faultgraph "
                "for a role."
            )
        return Person(name, max(Role[role.upper()] for role in roles))

    def _name(self, claims: Claims) -> str:
        """The name that is listed with their id, or else one that the provider vouches for."""
        own_id = claims.get("oid") or claims.get("sub")
        by_id = {
            listed.id: address.lower()
            for address, listed in self.people.items()
            if isinstance(listed, ListedPerson)
        }
        for known_as in (claims.get("oid"), claims.get("sub")):
            if known_as in by_id:
                return by_id[known_as]
        claim = self.provider.name_claim
        name = str(claims.get(claim) or "").strip().lower()
        is_verified = claim != "email" or claims.get("email_verified") in (True, "true")
        if not name or not is_verified or name in by_id.values():
            raise ForbiddenError(
                f"The provider doesn't vouch for your {claim}. Ask whoever runs Faultgraph to list "
                f"you by your id, {own_id}."
            )
        return name

    def _groups(self, claims: Claims) -> list[str]:
        groups = claims.get(self.provider.groups_claim) or []
        return list(map(str, groups if isinstance(groups, list) else [groups]))


def read(file: Path) -> SignIn:
    """The sign-in file, checked."""
    try:
        return SignIn.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except pydantic.ValidationError as error:
        # Without the value, which may be the secret.
        said = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
        raise FaultgraphError(f"{file}: {'; '.join(said)}.") from None
    except (OSError, ValueError) as error:
        raise FaultgraphError(f"{file} can't be read as a sign-in file: {error}") from None


def is_in_use() -> bool:
    return VARIABLE in os.environ


def signed_in(claims: Claims) -> Person | None:
    """None if they must sign in. The file is read each time, so a role goes as it is taken away."""
    issued = claims.get("iat", 0)
    if not claims.get("is_logged_in") or time.time() > issued + _LASTS_SECONDS:
        return None
    rules = read(Path(os.environ[VARIABLE]))
    if issued <= _signed_out_until(claims):
        return None
    if claims.get("iss") != issuer(rules.provider.server_metadata_url):
        return None
    return rules.person(claims)


def sign_out(claims: Claims) -> None:
    """End this sign-in, and that person's earlier ones, in every tab and on every device."""
    if claims.get("iat", 0) > _signed_out_until(claims):
        with whole_file(_sign_out_file(claims)) as stream:
            stream.write(str(claims["iat"]).encode())


@cache
def issuer(metadata_url: str) -> str:
    """The one issuer whose sign-ins count."""
    try:
        with urlopen(metadata_url, timeout=_PROVIDER_SECONDS) as answer:
            named = str(json.load(answer)["issuer"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ProviderAwayError(f"{metadata_url} gives no metadata now: {error}") from None
    if _is_of_any_tenant(named):
        raise FaultgraphError(f"{metadata_url} can't be used: {_ONE_TENANT}.")
    return named


def _is_of_any_tenant(url: str) -> bool:
    tenant, *_ = urlsplit(url).path.strip("/").lower().split("/")
    return tenant in _ANY_TENANT or "{" in url


def _signed_out_until(claims: Claims) -> float:
    """When their last ended sign-in was issued, by the provider's clock, which may not be ours."""
    file = _sign_out_file(claims)
    return float(file.read_text(encoding="ascii")) if file.exists() else 0


def _sign_out_file(claims: Claims) -> Path:
    who = hashlib.sha256(repr((claims.get("iss"), claims.get("sub"))).encode()).hexdigest()
    return Path(os.environ["FAULTGRAPH_WORKSPACE"], "app-sign-outs", who)
