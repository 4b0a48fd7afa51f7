"""Medians of wall-clock time, for our programs and for the peers alike."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("BENCHMARK_BUILD") or Path(__file__).resolve().parents[1] / "build")
PROGRAM = BUILD / "release/bin/topiccomment"
THREADS = 2
REPETITIONS = 5

Figures = dict[str, float]
Record = dict[str, Any]


def ours(name: str, *arguments: object, repetitions: int = REPETITIONS) -> dict[str, Figures]:
    """Runs a Google Benchmark program: the median of each figure, by the benchmark's name."""
    flags = ["--benchmark_format=json", f"--benchmark_repetitions={repetitions}"]
    program = BUILD / f"benchmark/bin/benchmark_{name}"
    return medians(subprocess.check_output([program, *flags, *map(str, arguments)], text=True))


def medians(report: str) -> dict[str, Figures]:
    """Reads Google Benchmark's JSON. A benchmark that failed is named, and has no figures."""
    runs: dict[str, list[Figures]] = {}
    for run in json.loads(report)["benchmarks"]:
        if run.get("error_occurred"):
            print(f"{run['name']}: {run['error_message']}", file=sys.stderr)
        elif run["run_type"] == "iteration":
            name = run["name"].removesuffix("/real_time").split("/iterations")[0]
            runs.setdefault(name, []).append(run)
    return {
        name: {
            key: statistics.median(run[key] for run in group)
            for key, value in group[0].items()
            if isinstance(value, float)
        }
        for name, group in runs.items()
    }


def peer(action: Callable[[int], object], least_seconds: float = 0.5) -> float:
    """Milliseconds a call, measured as Google Benchmark does. `action` gets the call's number."""
    action(0)
    calls, means = 1, []
    for _ in range(REPETITIONS):
        first, start = calls, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < least_seconds:
            action(calls)
            calls += 1
        means.append(1000 * elapsed / (calls - first))
    return statistics.median(means)


def workbench(*arguments: object) -> list[Record]:
    """Runs topiccomment-bench, and returns its lines."""
    flags = ["--threads", str(THREADS), "--format", "jsonl"]
    program = BUILD / "benchmark/bin/topiccomment-bench"
    lines = subprocess.check_output([program, *map(str, arguments), *flags], text=True)
    return [json.loads(line) for line in lines.splitlines()]


def roof() -> dict[str, float]:
    """Rates a second. Of each resource the last counts, which for reading is main memory's."""
    rates = {rate["resource"]: rate["per_second"] for rate in workbench("roof", "--rungs", "best")}
    shown = (f"{name} {rate / 1e9:.0f} G" for name, rate in rates.items())
    print(f"| the roof, a second: {'; '.join(shown)} |", flush=True)
    return rates


def heading() -> None:
    print("| What | Ours, ms | Peer | Peer, ms | Ratio |\n|" + " --- |" * 5, flush=True)


def row(what: str, our_time: float, peer_name: str, peer_time: float) -> None:
    ratio = peer_time / our_time
    print(f"| {what} | {our_time:.4g} | {peer_name} | {peer_time:.4g} | {ratio:.2f}x |", flush=True)
