"""Who recorded an event, and when."""

import datetime
import getpass
from contextvars import ContextVar
from dataclasses import dataclass

from faultgraph_schema.errors import FaultgraphError, Remedy

# The name that a provider of sign-ins has vouched for. It outranks any that is typed.
SIGNED_IN: ContextVar[str | None] = ContextVar("signed_in", default=None)


@dataclass(frozen=True)
class Signature:
    by: str
    # In this machine's zone, since testers' logs give the time on the wall.
    at: datetime.datetime
    # Whether the name was signed in, rather than typed.
    verified: bool = False


def sign(by: str | None = None) -> Signature:
    """Now, in the name that is signed in, else in that one, else in the system's user's."""
    try:
        name = SIGNED_IN.get() or (getpass.getuser() if by is None else by).strip()
    except (KeyError, OSError):  # as in a container whose user has no name
        name = ""
    if not name:
        raise FaultgraphError("This is recorded with a name", Remedy("Say who you are", "by"))
    now = datetime.datetime.now().astimezone()
    # An offset alone: a zone's abbreviation, such as CET, isn't one that Neo4j takes.
    offset = datetime.timezone(now.utcoffset() or datetime.timedelta())
    return Signature(name, now.astimezone(offset), verified=bool(SIGNED_IN.get()))
