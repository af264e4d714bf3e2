"""Timing and reporting that the benchmarks share. Each figure stands beside a baseline from the same run."""

import os
import statistics
import sys
import time
from pathlib import Path


def corpus():
    folder = os.environ.get("VRSKI_CORPUS")
    if not folder:
        sys.exit("Set VRSKI_CORPUS to the folder of real captures (see CONTRIBUTING.md).")
    return Path(folder).resolve()


def medians_ms(*contenders, rounds):
    """Takes turns, so that a busy moment on the machine hits all alike. The first round warms up."""
    times = [[] for _ in contenders]
    for _ in range(rounds + 1):
        for contender, spent in zip(contenders, times, strict=True):
            start = time.perf_counter()
            contender()
            spent.append((time.perf_counter() - start) * 1000)
    return [statistics.median(spent[1:]) for spent in times]


def report(what, baseline, ours, unit, target):
    """`target` is how many times less than the baseline ours must be."""
    verdict = "met" if baseline / ours >= target else "MISSED"
    figures = f"{ours:,.2f} {unit} against {baseline:,.2f} {unit}"
    print(f"{what}: {figures}, {baseline / ours:.1f}x (target {target}x, {verdict})")
