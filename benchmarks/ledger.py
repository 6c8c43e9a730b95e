"""Results that are kept between runs of the benchmarks, and the tables that show them."""

import hashlib
import json
import os
import statistics
from itertools import chain
from pathlib import Path
from typing import Annotated

import cyclopts
import psutil

import paceline

CACHE = Path(__file__).parent / ".cache"
BUSY_PERCENT = 25
# The baselines are fixed algorithms, whose results outlive an edit of their files.
POLICY_FILES = {
    "champion": ["policies/champion/*.py"],
    "experienced": ["policies/champion/*.py", "transfer/*.py", "transfer/shipped/*.json"],
    "practised": ["policies/champion/*.py", "practice.py"],
}
POLICY_FILES["misled"] = POLICY_FILES["experienced"]
Names = Annotated[tuple[str, ...], cyclopts.Parameter(consume_multiple=True, negative=())]


def digest(*parts):
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def policy_version(policy):
    """Changes with the files that decide a policy, so that old results are never shown as new."""
    home = Path(paceline.__file__).parent
    patterns = POLICY_FILES.get(policy.partition(":")[0], ())
    files = sorted(file for pattern in patterns for file in home.glob(pattern))
    return digest([file.read_text() for file in files]) if files else ""


def recall(path, version):
    """The result kept at `path`, or None if there is none of this version."""
    kept = json.loads(path.read_text()) if path.exists() else {}
    return kept["result"] if kept.get("version") == version else None


def keep(path, version, result):
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}.draft")
    draft.write_text(json.dumps({"version": version, "result": result}))
    draft.replace(path)
    return result


def machine_is_busy():
    """Whether other work would spoil a measurement of wall time that started now."""
    return psutil.cpu_percent(interval=0.5) > BUSY_PERCENT


def mean_and_range(values):
    """Such as ``12.3 (11.0-13.9)``. A single value has no range."""
    if not values:
        return "-"
    spread = f" ({number(min(values))}-{number(max(values))})" if len(values) > 1 else ""
    return number(statistics.fmean(values)) + spread


def number(value):
    return f"{value:.{2 if abs(value) < 10 else 1 if abs(value) < 100 else 0}f}"


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
