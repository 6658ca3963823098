"""Clocks for tuplewise and for its peers."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).parents[2]
Result = TypeVar("Result")

# A child inherits its parent's peak memory, so a small process stands between them.
LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
result = json.loads(subprocess.run(sys.argv[1:], check=True, stdout=subprocess.PIPE).stdout)
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
print(json.dumps(result | {"wall": time.perf_counter() - start, "peak": peak}))
"""


def tuplewise(*arguments: object, repeats: int = 3) -> dict[str, Any]:
    """The JSON of the fastest run, with its `wall` seconds and `peak` bytes."""
    binary = ROOT / "target/release/tuplewise"
    command = [
        sys.executable,
        "-S",
        "-c",
        LAUNCHER,
        str(binary),
        *map(str, arguments),
        "--json",
        "--quiet",
    ]
    runs: list[dict[str, Any]] = [
        json.loads(subprocess.check_output(command)) for _ in range(repeats)
    ]
    return min(runs, key=lambda run: run["wall"])


def timed(work: Callable[[], Result], repeats: int = 3) -> tuple[float, Result]:
    """The fastest of `repeats` runs, or of those that begin within ten seconds."""
    times: list[float] = []
    while not times or len(times) < repeats and sum(times) < 10:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def criterion(pattern: str) -> dict[str, float]:
    """The median nanoseconds for one element, in each benchmark that matches."""
    command = [
        "cargo",
        "bench",
        "--quiet",
        "-p",
        "tuplewise-benches",
        "--",
        "--warm-up-time=0.5",
        "--measurement-time=2",
        pattern,
    ]
    started = time.time()
    subprocess.run(command, cwd=ROOT, check=True, stdout=sys.stderr)
    found = {}
    for path in (ROOT / "target/criterion").rglob("new/benchmark.json"):
        if path.stat().st_mtime >= started:
            about, estimates = (
                json.loads((path.parent / name).read_text())
                for name in ("benchmark.json", "estimates.json")
            )
            found[about["full_id"]] = (
                estimates["median"]["point_estimate"] / about["throughput"]["Elements"]
            )
    return found
