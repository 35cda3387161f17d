"""Times solves from Python against the same solves by the command, and what single calls cost.

`python3 benches/python/module.py PATH_TO_SOLVE [REPEATS]`, with the release wheel installed.
"""

import json
import os
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import puzzle_solve as ps

PUZZLES = Path(__file__).parents[2] / "puzzles"
KORF_2 = "13 5 4 10 9 12 8 14 2 3 7 1 0 15 11 6"
IN_ORDER = " ".join(map(str, range(16)))
CASES: list[tuple[str, str, dict[str, Any]]] = [
    (
        "15-puzzle, A*",
        "fifteen",
        {"start": KORF_2, "goal": IN_ORDER, "heuristic": "linear-conflict", "algorithm": "astar"},
    ),
    ("BBWWE, 10 of each colour", "bbwwe", {"start": "B" * 10 + "W" * 10 + "E"}),
    ("Klotski", "klotski", {}),
]


def by_command(solve: str, file: Path, options: dict[str, Any]) -> Any:
    flags = [f"--{name}={value}" for name, value in options.items()]
    command = [solve, str(file), "--json", "--no-cache", "--threads=1", *flags]
    return json.loads(subprocess.check_output(command))["cost"]


def by_module(file: Path, options: dict[str, Any]) -> Any:
    outcome = ps.load(file).solve(no_cache=True, threads=1, **options)
    return sum(step.cost for step in outcome.steps)


def timed(work: Callable[[], Any]) -> tuple[Any, float, float]:
    """Its result, and its seconds by the clock and on the processor."""
    began, used = time.perf_counter(), sum(os.times()[:4])
    return work(), time.perf_counter() - began, sum(os.times()[:4]) - used


def spread(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.2f} | {min(ratios):.2f} to {max(ratios):.2f}"


def compare(solve: str, repeats: int) -> None:
    print("| Time over the command's | Median | Range | In CPU time | Range | Met | Command |")
    for title, name, options in CASES:
        file = PUZZLES / f"{name}.toml"
        both = partial(by_module, file, options), partial(by_command, solve, file, options)
        pairs = [[timed(work) for work in both] for _ in range(repeats)]
        if any(ours[0] != peer[0] for ours, peer in pairs):
            sys.exit(f"{title}: the costs differ")
        clock, cpu = ([ours[at] / peer[at] for ours, peer in pairs] for at in (1, 2))
        met = "yes" if statistics.median(clock) <= 1.05 else "**no**"
        seconds = statistics.median(peer[1] for _, peer in pairs)
        print(f"| {title} | {spread(clock)} | {spread(cpu)} | {met} | {seconds:.2f} s |")


def single_calls() -> None:
    eight = ps.gallery("eight")
    calls: dict[str, Callable[[], object]] = {
        "successors": partial(eight.successors, eight.start),
        "is_goal": partial(eight.is_goal, eight.start),
        "estimate": partial(eight.estimate, eight.start),
    }
    for name, call in calls.items():
        print(f"8-puzzle, {name}: {min(timeit.repeat(call, number=1000)) * 1000:.1f} µs")
    outcome, _, seconds = timed(lambda: eight.solve(heuristic=lambda _: 0))
    print(f"8-puzzle, a function as heuristic: {seconds / outcome.stats.distinct * 1e6:.1f} µs")


if __name__ == "__main__":
    compare(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 7)
    single_calls()
