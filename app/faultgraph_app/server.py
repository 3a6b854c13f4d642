"""Serve the app to this machine alone."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

_HOSTS = ["localhost", "127.0.0.1"]
# Given here, these beat any Streamlit settings that the user has.
_SETTINGS = {
    "server.address": "127.0.0.1",
    "server.allowedHosts": _HOSTS,
    "server.headless": True,
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": 500,
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "minimal",
    "client.showErrorLinks": False,
    "logger.hideWelcomeMessage": True,
    "runner.magicEnabled": False,
    "theme.base": "light",
    "theme.primaryColor": "#0B4F6C",
    "theme.baseFontSize": 14,
}


@asynccontextmanager
async def _warmed(app: st.App) -> AsyncIterator[None]:
    # Only now, since importing the pages makes Streamlit read its settings.
    from faultgraph_app.warming import warm_server

    warm_server()
    yield


def serve(workspace: Path, port: int) -> None:
    os.environ["FAULTGRAPH_WORKSPACE"] = str(workspace)
    # Streamlit checks the Host header of its WebSocket only, and downloads don't use that.
    only_our_hosts = Middleware(TrustedHostMiddleware, allowed_hosts=_HOSTS)
    app = st.App(Path(__file__).with_name("main.py"), lifespan=_warmed, middleware=[only_our_hosts])
    app.run(config=_SETTINGS | {"server.port": port})
