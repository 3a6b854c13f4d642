"""Serve the app: to its token's holder on this machine, or to a team that signs in."""

import ipaddress
import os
import secrets
import socket
import ssl
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from multiprocessing import active_children
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from faultgraph import FaultgraphError, Workspace
from faultgraph.words import Remedy, keep_private
from faultgraph_app import gates, sign_in
from faultgraph_app.sign_in import LOOPBACK

_USUAL_PORT, _ANY_PORT = 8501, 0
# Given here, these beat any Streamlit settings that the user has.
_SETTINGS = {
    "server.headless": True,
    "server.baseUrlPath": "",
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.xsrfCookieSameSite": "lax",
    "server.corsAllowedOrigins": [],
    "client.allowedOrigins": [],
    # With these, a request's own headers or a file of the user's could say who is signed in.
    "server.trustedUserHeaders": {},
    "secrets.files": [],
    # Each of these would answer on a path of its own.
    "server.enableAgentApi": False,
    "server.enableStaticServing": False,
    "server.scriptHealthCheckEnabled": False,
    "server.unsafeMetricsUserAttributes": [],
    "server.customComponentBaseUrlPath": "",
    "global.developmentMode": False,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": 500,
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "minimal",
    "client.showErrorLinks": False,
    "logger.hideWelcomeMessage": True,
    "runner.magicEnabled": False,
    # A collection after each click would hold up everyone else's page.
    "runner.postScriptGC": False,
    "theme.base": "light",
    "theme.primaryColor": "#0B4F6C",
    "theme.baseFontSize": 14,
}


@dataclass(frozen=True)
class Site:
    """Where the app is reached. One that would be open to others, or unencrypted, can't be made."""

    host: str = LOOPBACK[0]
    sign_in: Path | None = None
    cert: Path | None = None
    key: Path | None = None
    # The IP address of a proxy that ends TLS.
    proxy: str | None = None

    def __post_init__(self) -> None:
        # Browsers send it in lower case, and the provider compares addresses letter by letter.
        object.__setattr__(self, "host", self.host.lower())
        shared = self.host not in LOOPBACK or self.proxy
        if shared and not self.sign_in:
            raise FaultgraphError(
                "Beyond this machine, the app needs sign-in", Remedy("Give its file", "sign-in")
            )
        if shared and not (self.cert or self.proxy):
            raise FaultgraphError(
                "Beyond this machine, the app needs TLS",
                Remedy("Give a certificate", "cert"),
                Remedy("Or give the address of a proxy that has one", "proxy"),
            )
        if self.key and not self.cert:
            raise FaultgraphError("A key goes with a certificate", Remedy("Give it", "cert"))
        if self.sign_in:
            sign_in.read(self.sign_in)
        try:
            if self.cert:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.cert, self.key)
            if self.proxy:
                ipaddress.IPv4Address(self.proxy)
        except OSError as error:
            raise FaultgraphError(f"{self.cert} and its key can't be used: {error}") from None
        except ValueError:
            raise FaultgraphError(f"Give the proxy's IPv4 address, not '{self.proxy}'.") from None
        if self.has_remote_proxy and not self.cert:
            raise FaultgraphError(
                "From a proxy on another machine, the way to the app needs TLS too",
                Remedy("Give a certificate", "cert"),
            )

    @property
    def has_remote_proxy(self) -> bool:
        return self.proxy is not None and not ipaddress.ip_address(self.proxy).is_loopback

    @property
    def listens_on(self) -> str:
        if self.proxy:
            return "0.0.0.0" if self.has_remote_proxy else LOOPBACK[0]
        return LOOPBACK[0] if self.host in LOOPBACK else self.host

    def url(self, port: int) -> str:
        if self.proxy or (self.cert and port == 443):
            return f"https://{self.host}"
        return f"{'https' if self.cert else 'http'}://{self.host}:{port}"


def serve(
    workspace: Workspace, port: int | None, say: Callable[[str], None], **where: object
) -> None:
    site = Site(**where)  # type: ignore[arg-type]
    # The provider knows the app by its port, so a shared one takes no other.
    ports = [port or _USUAL_PORT]
    if not (port or site.sign_in):
        ports.append(_ANY_PORT)
    port = _free_port(site.listens_on, ports)
    workspace.query("RETURN 1")  # which starts the database
    os.environ["FAULTGRAPH_WORKSPACE"] = str(workspace.folder)
    os.environ.pop(sign_in.VARIABLE, None)
    url, hosts, auth = site.url(port), [site.host, *LOOPBACK], {}
    # Streamlit checks the Host header of its WebSocket only, and downloads don't use that.
    middleware = [
        Middleware(gates.SafeHeaders, has_tls=url.startswith("https:")),
        Middleware(TrustedHostMiddleware, allowed_hosts=hosts),
    ]
    if site.proxy and site.has_remote_proxy:
        middleware.append(Middleware(gates.Proxy, site.proxy))
    if site.sign_in:
        os.environ[sign_in.VARIABLE] = str(site.sign_in.resolve())
        provider = sign_in.read(site.sign_in).provider
        try:
            sign_in.issuer(provider.server_metadata_url)
        except sign_in.ProviderAwayError as error:
            say(f"{error}. Nobody can sign in until it does.")
        auth = provider.model_dump(include={"server_metadata_url", "client_id", "client_secret"})
        auth |= {
            "client_kwargs": {"scope": provider.scope},
            "redirect_uri": f"{url}/oauth2callback",
            "cookie_secret": _secret(workspace.folder / "app-cookie-key"),
        }
        middleware.append(Middleware(gates.Listed))
    else:
        token = _secret(workspace.folder / "app-token")
        middleware.append(Middleware(gates.Token, token))
        url += f"/?token={token}"
    settings = {
        "server.address": site.listens_on,
        "server.port": port,
        "server.allowedHosts": hosts,
        "browser.serverAddress": site.host,
        # A team needn't see the server's code and paths. The log has them.
        "client.showErrorDetails": "type" if site.sign_in else "full",
    }
    if site.cert:
        settings["server.sslCertFile"] = str(site.cert)
        settings["server.sslKeyFile"] = str(site.key or site.cert)
    say(f"Faultgraph is at {url} (Ctrl+C stops it)")
    script, given = Path(__file__).with_name("main.py"), {"auth": auth} if auth else None
    # Or Streamlit adds and removes it at each page, which breaks imports in other threads.
    sys.path.append(str(script.parent))
    app = st.App(script, secrets=given, lifespan=_ending_jobs, middleware=middleware)
    app.run(config=_SETTINGS | settings)


@asynccontextmanager
async def _ending_jobs(app: st.App) -> AsyncIterator[None]:
    yield
    for job in active_children():
        job.terminate()


def _secret(file: Path) -> str:
    """It lasts as long as its file, which only this user can read."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(0o600)
    keep_private(file)
    if not file.read_text(encoding="ascii").strip():
        file.write_text(secrets.token_urlsafe(32), encoding="ascii")
    return file.read_text(encoding="ascii").strip()


def _free_port(address: str, ports: list[int]) -> int:
    for port in ports:
        with suppress(OSError), socket.create_server((address, port)) as probe:
            return probe.getsockname()[1]
    raise FaultgraphError(
        f"Port {ports[0]} of {address} is taken, or isn't this machine's",
        Remedy("Give another", "port"),
    )
