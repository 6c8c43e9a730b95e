"""Listening, and stopping in good order."""

import signal
import socket
import sys

import uvicorn
from starlette.types import ASGIApp

from paceline.errors import UsageError
from paceline.service.gate import is_loopback

_GRACE_SECONDS = 1  # for the requests that are open when the service is told to stop


def require_token(host: str, token: str | None) -> None:
    if not token and not is_loopback(host):
        raise UsageError(
            f"other machines could reach '{host}', so the service needs a token: "
            "set PACELINE_TOKEN to a long random text"
        )


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot listen on {host}:{port}: {error}; try another --port") from error
    # Connections inherit this. Without it, a reply's body waits for its headers' delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until SIGINT or SIGTERM. Both leave by an exception, so that the caller cleans up."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    uvicorn.Server(config).run([listener])
