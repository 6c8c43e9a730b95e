"""The routes."""

import asyncio
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Form, Header, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPBearer

from paceline.errors import PacelineError
from paceline.service.desk import Desk
from paceline.service.gate import Gate, refusal, refusal_for
from paceline.service.messages import Health, JobState, Refusal, Submission

Sent = Annotated[Submission, Form(media_type="multipart/form-data")]
Key = Annotated[
    str | None,
    Header(max_length=255, description="Sending the same key again returns the first job."),
]


def _refusals(causes: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Refusal, "description": cause} for status, cause in causes.items()}


_NOT_TAKEN = _refusals(
    {413: "The file is too large.", 422: "The form is wrong.", 429: "The queue is full."}
)
_NOT_FOUND = _refusals({404: "There is no such job, or its result has been dropped."})


def create_app(desk: Desk, report: Callable[[], str], token: str | None) -> FastAPI:
    """`report` gives the page for ``GET /``."""
    # FastAPI's own pages on the API are left out, because they load scripts from elsewhere.
    app = FastAPI(title="paceline", version=version("paceline"), docs_url=None, redoc_url=None)
    app.add_middleware(Gate, token, desk.limits.upload_bytes, desk.require_room)
    app.add_exception_handler(PacelineError, lambda _, error: refusal_for(error))
    app.add_exception_handler(OSError, lambda _, error: refusal_for(error))
    app.add_exception_handler(RequestValidationError, _wrong_form)
    # The gate checks the token. This only tells OpenAPI of it.
    security = [Depends(HTTPBearer(auto_error=False))] if token else []
    app.include_router(_job_routes(desk), dependencies=security)

    @app.get("/", response_class=HTMLResponse, dependencies=security)
    def live_report() -> Response:
        """Whether racing helps, as of the latest race."""
        return HTMLResponse(report(), headers={"Cache-Control": "no-store"})

    @app.get("/health")
    async def health() -> Health:
        return Health(jobs=desk.open_jobs)

    return app


def _job_routes(desk: Desk) -> APIRouter:
    routes = APIRouter()

    @routes.post("/solve", response_model=JobState, responses=_NOT_TAKEN)
    async def solve(sent: Sent, request: Request) -> Response:
        """Race an instance and wait for its answer. Hanging up cancels it."""
        ticket = await run_in_threadpool(desk.attend, sent.request())
        # Once the body has been read, the only message left is that the client has gone.
        hung_up: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
        try:
            ended: asyncio.Future[Any] = asyncio.wrap_future(ticket.result)
            await asyncio.wait([ended, hung_up], return_when=asyncio.FIRST_COMPLETED)
        finally:
            hung_up.cancel()
        if not ticket.result.done():
            await run_in_threadpool(desk.cancel, ticket.job.id)
        return _state(ticket.result.result())

    @routes.post("/jobs", response_model=JobState, status_code=202, responses=_NOT_TAKEN)
    def submit(sent: Sent, idempotency_key: Key = None) -> Response:
        """Queue an instance. From this reply on, the job survives a kill and a restart."""
        return _state(desk.submit(sent.request(), idempotency_key or None), 202)

    @routes.get("/jobs/{id}", response_model=JobState, responses=_NOT_FOUND)
    def look_up(id: str) -> Response:
        """A job's status, with its answer once it has one."""
        return _state(desk.state(id))

    @routes.delete("/jobs/{id}", response_model=JobState, responses=_NOT_FOUND)
    def cancel(id: str) -> Response:
        """Cancel a job and stop its runs. One that has ended keeps its answer."""
        return _state(desk.cancel(id))

    return routes


def _state(encoded: bytes | None, status: int = 200) -> Response:
    if encoded is None:
        raise HTTPException(404, "there is no such job, or its result has been dropped")
    return Response(encoded, status, media_type="application/json")


def _wrong_form(_: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    faults = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
    way_out = "Send the file as the multipart field 'instance', with time_limit and gap if wanted."
    return refusal(422, f"{faults}. {way_out}")
