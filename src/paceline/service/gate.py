"""What a request has to pass before any of its body is read."""

import base64
import binascii
import ipaddress
import secrets
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from paceline.errors import InstanceError, PacelineError, UsageError
from paceline.service.desk import QueueFullError
from paceline.service.uploads import TooLargeError, too_large

_FORM_BYTES = 1 << 12  # the multipart framing and the small fields around the file
_STATUSES = {TooLargeError: 413, InstanceError: 422, UsageError: 422, QueueFullError: 429}


def is_loopback(host: str) -> bool:
    """By its spelling alone: what any other name resolves to is not ours to trust."""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def refusal(status: int, cause: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": cause}, status, headers)


def refusal_for(error: Exception) -> Response:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503)
    return refusal(status, str(error), {"Retry-After": "1"} if status in (429, 503) else None)


class Gate:
    """Middleware. `require_room` raises while the queue is full."""

    def __init__(
        self, app: ASGIApp, token: str | None, upload_bytes: int, require_room: Callable[[], None]
    ) -> None:
        self._app, self._token, self._require_room = app, token, require_room
        self._most_bytes = upload_bytes + _FORM_BYTES
        self._too_large = too_large("the upload", upload_bytes, "--max-upload")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        response = self._turn_away(headers, scope["path"])
        if response is None and scope["method"] == "POST":
            response = self._lack_of_room(headers)
        await (response or self._app)(scope, self._counting(receive), send)

    def _turn_away(self, headers: Headers, path: str) -> Response | None:
        host = headers.get("host", "")
        # A page whose own name is made to resolve to loopback would count as the same origin.
        if self._token is None and not is_loopback(_host_name(host)):
            return refusal(403, "without a token, the Host must be localhost or a loopback address")
        if "origin" in headers and headers["origin"].partition("://")[2] != host:
            return refusal(403, "requests from a web page of another origin are refused")
        if self._token is None or path == "/health":
            return None
        if not secrets.compare_digest(_presented(headers), self._token.encode()):
            cause = "send the service's token in the header 'Authorization: Bearer TOKEN'"
            return refusal(401, cause, {"WWW-Authenticate": 'Basic realm="paceline"'})
        return None

    def _lack_of_room(self, headers: Headers) -> Response | None:
        if int(headers.get("content-length", 0)) > self._most_bytes:
            return refusal_for(self._too_large)
        try:
            if "idempotency-key" not in headers:  # with one, the job may be in the queue already
                self._require_room()
        except PacelineError as error:
            return refusal_for(error)
        return None

    def _counting(self, receive: Receive) -> Receive:
        """A body that is sent in chunks states no length."""
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > self._most_bytes:
                raise HTTPException(413, str(self._too_large))
            return message

        return counted


def _host_name(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""


def _presented(headers: Headers) -> bytes:
    """A bearer token, or the password that a browser has asked its user for."""
    scheme, _, credentials = headers.get("authorization", "").encode("latin-1").partition(b" ")
    if scheme.lower() == b"basic":
        with suppress(binascii.Error):
            return base64.b64decode(credentials).partition(b":")[2]
    return credentials if scheme.lower() == b"bearer" else b""
