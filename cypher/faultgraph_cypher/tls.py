"""Say why a connection failed, where the address and the server disagree about encryption."""

import socket
import ssl
from urllib.parse import urlsplit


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
