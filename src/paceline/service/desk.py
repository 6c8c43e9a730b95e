"""The queue of jobs: each is accepted once, raced in its turn, and ended once."""

import logging
import secrets
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from paceline.answer import Answer
from paceline.cancel import Cancel
from paceline.errors import CancelledError, PacelineError, StoreError
from paceline.records import Status
from paceline.service.book import Job, JobBook, Retention
from paceline.service.uploads import Limits, Uploads
from paceline.stream import Stream

log = logging.getLogger("paceline")


class QueueFullError(PacelineError):
    """No more jobs are taken until one has ended."""


@dataclass(frozen=True, slots=True)
class Request:
    """What a client asks for."""

    name: str
    content: BinaryIO
    time_limit: float | None = None
    gap: float | None = None


@dataclass(slots=True)
class Ticket:
    """A job that has not ended, or whose result is not yet on disk."""

    job: Job
    durable: bool
    running: bool = False
    cancel: Cancel = field(default_factory=Cancel)
    result: Future[bytes] = field(default_factory=Future)


def jobs_folder(store: Path, stream: str) -> Path:
    """Beside the store. A stream's name may be any text, so its folder is named by a digest."""
    return Path(f"{store.absolute()}.jobs", sha256(stream.encode()).hexdigest()[:16])


class Desk:
    """Takes up the jobs that were left unfinished in `folder`. Threads may share one."""

    def __init__(self, stream: Stream, folder: Path, limits: Limits) -> None:
        self.stream, self.limits = stream, limits
        self._lock = threading.RLock()
        self._open: dict[str, Ticket] = {}
        self._unwritten: dict[str, Ticket] = {}  # ended, but the book could not take the result
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with ExitStack() as held:
            self._book = held.enter_context(JobBook(folder / "jobs.sqlite", Retention()))
            unfinished = self._book.unfinished()
            uploads = Uploads(folder / "uploads", limits, {job.file for job in unfinished})
            self._uploads = held.enter_context(closing(uploads))
            self._workers = ThreadPoolExecutor(stream.most_races, "paceline-job")
            self._held = held.pop_all()
        with self._lock:
            for job in unfinished:
                self._enqueue(Ticket(job, durable=True))

    @property
    def open_jobs(self) -> int:
        return len(self._open)

    def submit(self, request: Request, key: str | None = None) -> bytes:
        """Accept a job that outlives this process, unless one was accepted with the same `key`."""
        job = self._receive(request, durable=True)
        with self._lock, ExitStack() as undo:
            undo.callback(self._uploads.discard, job.file)
            if (earlier := self._book.find(key)) and (state := self.state(earlier)):
                return state
            self.require_room()
            self._book.add(job, key)
            undo.pop_all()
            self._enqueue(Ticket(job, durable=True))
            return _encode(job, status="queued")

    def attend(self, request: Request) -> Ticket:
        """Accept a job whose client waits. It is not written down: a kill ends that wait too."""
        ticket = Ticket(self._receive(request, durable=False), durable=False)
        with self._lock, ExitStack() as undo:
            undo.callback(self._uploads.discard, ticket.job.file)
            self.require_room()
            undo.pop_all()
            self._enqueue(ticket)
            return ticket

    def require_room(self) -> None:
        if self.open_jobs >= self.limits.jobs:
            raise QueueFullError(f"the queue is full, with {self.limits.jobs} jobs; send it later")

    def state(self, job_id: str) -> bytes | None:
        """A job as JSON, or None if there is no such job."""
        with self._lock:
            if job_id in self._unwritten:
                return self._unwritten[job_id].result.result()
            if (ticket := self._open.get(job_id)) is None:
                return self._book.result(job_id)
            return _encode(ticket.job, status="running" if ticket.running else "queued")

    def cancel(self, job_id: str) -> bytes | None:
        """Withdraw a job, unless it has ended. Returns its state."""
        with self._lock:
            if (ticket := self._open.get(job_id)) is None:
                return self.state(job_id)
            self._end(ticket, _encode(ticket.job, status="cancelled"))
        ticket.cancel.set()
        return ticket.result.result()

    def _receive(self, request: Request, durable: bool) -> Job:
        self.stream.terms_for(request.time_limit, request.gap)  # refuses what could never run
        job_id = secrets.token_hex(16)
        file = self._uploads.save(request.content, job_id, request.name, durable)
        return Job(job_id, request.name, file, request.time_limit, request.gap)

    def _enqueue(self, ticket: Ticket) -> None:
        self._open[ticket.job.id] = ticket
        self._workers.submit(self._work, ticket)

    def _work(self, ticket: Ticket) -> None:
        if ticket.result.done():  # cancelled while it waited
            return
        job, ticket.running = ticket.job, True
        try:
            answer = self.stream.solve(
                self._uploads.folder / job.file,
                name=job.instance,
                time_limit=job.time_limit,
                gap=job.gap,
                cancel=ticket.cancel,
            )
            result = _encode_answer(job, answer)
        except CancelledError:
            return  # by its client, which has ended it, or by `close`, which leaves it for later
        except Exception as error:  # an accepted job has to end, whatever goes wrong
            log.exception("Job %s has failed.", job.id)
            result = _encode_answer(job, Answer(job.instance, Status.ERROR, 0.0, error=str(error)))
        self._end(ticket, result)

    def _end(self, ticket: Ticket, result: bytes) -> None:
        with self._lock:
            if ticket.result.done():
                return
            ticket.result.set_result(result)
            del self._open[ticket.job.id]
            if ticket.durable:
                self._unwritten[ticket.job.id] = ticket
            else:
                self._uploads.release(ticket.job.file)
            self._write_results()

    def _write_results(self) -> None:
        """A job keeps its file until its result is written, since a restart would race it again."""
        try:
            for job_id, ticket in list(self._unwritten.items()):
                self._book.end(job_id, ticket.result.result())
                del self._unwritten[job_id]
                self._uploads.release(ticket.job.file)
        except StoreError as error:
            log.warning("%s. Results are held in memory until it works again.", error)

    def close(self) -> None:
        """Stop the races. Their jobs stay accepted, for the next start."""
        self._workers.shutdown(wait=False, cancel_futures=True)
        for ticket in list(self._open.values()):
            ticket.cancel.set()
        self._workers.shutdown()
        with self._lock:
            self._write_results()
            self._held.close()


def _encode_answer(job: Job, answer: Answer) -> bytes:
    return _encode(job, **answer.as_json(), values=dict(answer.values), duals=dict(answer.duals))


def _encode(job: Job, **fields: Any) -> bytes:
    line = {"id": job.id, "instance": job.instance, **fields}
    return msgspec.json.encode(line, enc_hook=lambda array_or_scalar: array_or_scalar.tolist())
