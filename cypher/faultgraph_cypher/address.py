"""Where a Neo4j server is, how to sign in to it, and why encryption keeps it from answering."""

import os
import socket
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Address:
    uri: str
    username: str = "neo4j"
    password: str = field(default="", repr=False)
    # None is the user's home database.
    database: str | None = None
    # Where a private server keeps its files, so that its disk can be watched.
    data_folder: Path | None = field(default=None, repr=False, compare=False)


def address_from_environment() -> Address | None:
    uri = os.environ.get("NEO4J_URI")
    if not uri:
        return None
    return Address(
        uri,
        os.environ.get("NEO4J_USERNAME") or "neo4j",
        os.environ.get("NEO4J_PASSWORD", ""),
        os.environ.get("NEO4J_DATABASE") or None,
    )


def tls_mismatch(uri: str) -> str | None:
    """The driver reports these as a server that doesn't answer, so shake hands once more."""
    parts = urlsplit(uri)
    scheme, _, security = parts.scheme.partition("+")
    try:
        plain = socket.create_connection((parts.hostname, parts.port or 7687), timeout=5)
    except OSError:
        return None
    context = ssl.create_default_context()
    if security != "s":
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    try:
        with plain, context.wrap_socket(plain, server_hostname=parts.hostname):
            pass
    except ssl.SSLCertVerificationError as error:
        return (
            f"Neo4j's TLS certificate isn't trusted: {error.verify_message}. Add its issuer to "
            f"this machine's certificates, or begin NEO4J_URI with {scheme}+ssc:// to accept any."
        )
    except OSError:
        asked = f"NEO4J_URI asks for TLS, and the server doesn't offer it. Check its port, or use {scheme}://."
        return asked if security else None
    return None if security else f"The server wants TLS. Begin NEO4J_URI with {scheme}+s://."
