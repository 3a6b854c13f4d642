"""What a request must bring before the app answers it."""

import hashlib
import json
import secrets
from dataclasses import dataclass
from urllib.parse import quote, unquote

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.auth_util import get_cookie_with_chunks, get_signing_secret
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from faultgraph import FaultgraphError
from faultgraph_app import sign_in

_YEAR_SECONDS = 365 * 86400
# The link that was followed before signing in.
_ASKED = "faultgraph_asked"


@dataclass
class _Gate:
    app: ASGIApp

    def answer(self, request: HTTPConnection) -> Response | None:
        """What is sent in the app's place, if anything."""
        raise NotImplementedError

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp | None = None
        if scope["type"] != "lifespan":
            answer = self.answer(HTTPConnection(scope))
        if answer and scope["type"] == "websocket":
            answer = WebSocketClose(WS_1008_POLICY_VIOLATION)
        await (answer or self.app)(scope, receive, send)


def _within_the_app(path: str, query: str = "") -> str:
    # Two slashes would lead to another site.
    return "/" + quote(path.lstrip("/\\")) + (f"?{query}" if query else "")


@dataclass
class Token(_Gate):
    """It comes once in the address, and then stays in a cookie."""

    token: str

    def answer(self, request: HTTPConnection) -> Response | None:
        # Cookies don't tell ports apart, so each workspace's has a name of its own.
        cookie = f"faultgraph_{hashlib.sha256(self.token.encode()).hexdigest()[:8]}"
        if self._is(request.query_params.get("token", "")):
            rest = request.url.remove_query_params("token").query
            onward = RedirectResponse(_within_the_app(request.url.path, rest), 303)
            onward.set_cookie(cookie, self.token, _YEAR_SECONDS, httponly=True)
            return onward
        if self._is(request.cookies.get(cookie, "")):
            return None
        return PlainTextResponse("Open the address that `faultgraph app` printed.", 403)

    def _is(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self.token.encode())


@dataclass
class Proxy(_Gate):
    """Only the proxy's connections have come through TLS."""

    address: str

    def answer(self, request: HTTPConnection) -> Response | None:
        if request.client and request.client.host == self.address:
            return None
        return PlainTextResponse("Come through the proxy.", 403)


class Listed(_Gate):
    """The pages check who is signed in. Downloads and uploads go past them, so they meet this."""

    def answer(self, request: HTTPConnection) -> Response | None:
        path, claims = request.url.path, _claims(request)
        # The cookie may be of a later sign-in than the tab whose button was pressed.
        if path == "/auth/logout":
            sign_in.sign_out(claims)
        listed = _is_listed(claims)
        if path.startswith(("/media", "/_stcore/upload_file")) and not listed:
            return PlainTextResponse("Sign in first.", 403)
        if request.headers.get("sec-fetch-dest") != "document":
            return None
        if listed and path == "/" and (asked := request.cookies.get(_ASKED)):
            onward = RedirectResponse(_within_the_app(*unquote(asked).split("?", 1)), 303)
            onward.delete_cookie(_ASKED)
            return onward
        if not listed and path != "/" and not path.startswith(("/auth/", "/oauth2callback")):
            onward = RedirectResponse("/", 303)
            onward.set_cookie(_ASKED, quote(f"{path}?{request.url.query}", ""), 900, httponly=True)
            return onward
        return None


@dataclass
class SafeHeaders:
    """No other site may frame the app, and with TLS no cookie is sent without it."""

    app: ASGIApp
    has_tls: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = [self._secured(name, value) for name, value in message["headers"]]
                message["headers"] = [*headers, (b"x-frame-options", b"SAMEORIGIN")]
            await send(message)

        await self.app(scope, receive, send_safely)

    def _secured(self, name: bytes, value: bytes) -> tuple[bytes, bytes]:
        is_plain_cookie = name.lower() == b"set-cookie" and b"; secure" not in value.lower()
        return name, value + b"; Secure" if self.has_tls and is_plain_cookie else value


def _claims(request: HTTPConnection) -> sign_in.Claims:
    def signed(name: str) -> bytes | None:
        return decode_signed_value(get_signing_secret(), name, request.cookies.get(name, ""))

    return json.loads(get_cookie_with_chunks(signed, USER_COOKIE_NAME) or "{}")


def _is_listed(claims: sign_in.Claims) -> bool:
    try:
        return sign_in.signed_in(claims) is not None
    except FaultgraphError:
        return False
