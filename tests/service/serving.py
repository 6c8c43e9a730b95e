"""A real service on loopback, and clients for it."""

import itertools
import os
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx


class Service:
    def __init__(self, store, *options, token=None):
        self._command = [sys.executable, "-m", "paceline", "serve", "--port", "0"]
        self._command += ["--store", str(store), "--cores", "2", *map(str, options)]
        self._environment = os.environ | {"PACELINE_TOKEN": token or ""}
        self.log = store.with_suffix(".log")
        limits = httpx.Limits(keepalive_expiry=1)  # well before the service hangs up on idlers
        self._client = httpx.Client(timeout=120, limits=limits, trust_env=False)

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self._command, stderr=log, env=self._environment)
        until(lambda: "Serving" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        self.url = self.log.read_text().partition("' at ")[2].split()[0]
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def request(self, method, path, **options):
        return self._client.request(method, self.url + path, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def send(self, path, content, name="model.lp", **options):
        return self.request("POST", path, files={"instance": (name, content)}, **options)

    def status(self, job):
        return self.get(f"/jobs/{job['id']}").json()["status"]

    def outcome(self, job):
        until(lambda: self.status(job) not in ("queued", "running"))
        return self.get(f"/jobs/{job['id']}").json()

    __enter__ = start

    def __exit__(self, *_):
        self._client.close()
        self.process.terminate()
        self.process.wait(60)


def until(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)


def knapsack(number):
    """An LP file, and its optimum by brute force. No two numbers have the same optimum."""
    rng = random.Random(number)
    items = [(rng.randint(1, 30), rng.randint(1, 30)) for _ in range(7)]
    subsets = (s for size in range(8) for s in itertools.combinations(items, size))
    best = max(sum(v for v, _ in s) for s in subsets if sum(w for _, w in s) <= 50)
    value, weight = (" + ".join(f"{x[k]} x{i}" for i, x in enumerate(items)) for k in (0, 1))
    names = " ".join(f"x{place}" for place in range(7))
    text = (
        f"Maximize\n obj: {value} + {1000 * number} one\nSubject To\n room: {weight} <= 50\n"
        f"Bounds\n one = 1\nBinary\n {names}\nEnd\n"
    )
    return text.encode(), best + 1000 * number


def send_through_a_kill(service, clients, jobs):
    """Kill and restart the service once half the jobs are accepted. Run it with a gap of 0.

    Returns each job's outcome by its number, and how many jobs the kill found unfinished.
    """
    accepted, half_way = {}, threading.Event()

    def send(number):
        options = {"name": f"{number}.lp", "headers": {"Idempotency-Key": f"job-{number}"}}

        def is_accepted():
            with gate:
                url = service.url
            try:
                reply = service.send("/jobs", knapsack(number)[0], **options)
            except httpx.TransportError:
                assert half_way.is_set(), f"{url} has failed before the kill"
                return False
            assert reply.status_code in (202, 429), reply.text
            return reply.status_code == 202 and accepted.setdefault(number, reply.json())

        until(is_accepted)
        if len(accepted) >= jobs // 2:
            half_way.set()

    gate = threading.Lock()  # held while there is no service, so that no client tries its old port
    with ThreadPoolExecutor(clients) as pool:
        sending = pool.map(send, range(jobs))
        assert half_way.wait(200)
        with gate:
            unfinished = service.get("/health").json()["jobs"]
            service.kill()
            service.start()
        list(sending)
    return {number: service.outcome(job) for number, job in accepted.items()}, unfinished
