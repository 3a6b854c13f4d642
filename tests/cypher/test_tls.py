import shutil
import socketserver
import ssl
import subprocess
import threading
from contextlib import suppress

import pytest

from faultgraph import Address, Workspace
from faultgraph_schema.errors import ServerError


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    """Of a server that speaks only TLS, with a certificate that it signed itself."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl to make a certificate")
    folder = tmp_path_factory.mktemp("tls")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out certificate"
    subprocess.run(make.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate", folder / "key")

    def shake_hands(connection, *_):
        with suppress(OSError):
            context.wrap_socket(connection, server_side=True).close()

    with socketserver.TCPServer(("127.0.0.1", 0), shake_hands) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@pytest.mark.parametrize(
    ("scheme", "advice"),
    [("bolt", "wants TLS"), ("neo4j", "wants TLS"), ("neo4j+s", "certificate isn't trusted")],
)
def test_a_tls_mismatch_is_named(port, scheme, advice):
    address = Address(f"{scheme}://127.0.0.1:{port}")
    with Workspace(address=address) as workspace, pytest.raises(ServerError, match=advice):
        workspace.query("RETURN 1")
