"""The command's options as keywords.

The keywords are read into the same fields as the command's flags, so a new option of the command
needs only its line in `Options`.
"""

import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any, NamedTuple, SupportsFloat, TypedDict

from ._errors import Diagnostic, warn
from ._states import State

Path = str | os.PathLike[str]
Heuristic = str | Callable[[State], SupportsFloat]
"""A heuristic's name, or a function from a state to the cost still to pay."""


class Progress(NamedTuple):
    """How far a search has got."""

    seconds: float
    expanded: int
    distinct: int
    peak_bytes: int
    lower_bound: float | None
    """No solution costs less, unless the heuristic overestimates."""
    best: float | None
    """The cost of the best solution so far, from a search that goes on looking."""
    tables: float | None
    """While pattern databases are being built, the share that is done, from 0 to 1."""
    instances: int
    """How many instances of a batch are done."""


class Limits(TypedDict, total=False):
    """The keywords of any long work. `None` and `False` leave a default as it is."""

    time_limit: float | str | timedelta | None
    """Seconds, or text such as `"1h30m"`."""
    memory_limit: int | str | None
    """Bytes, or text such as `"2GiB"`."""
    node_limit: int | None
    backend: str | None
    threads: int | None
    table_memory: int | str | None
    cache_dir: Path | None
    no_cache: bool
    progress: Callable[[Progress], object] | None
    """Called ten times a second. If it raises `StopIteration`, the work ends as `interrupted`."""


class Options(Limits, total=False):
    """The keywords of a search, named as the command's options are."""

    start: Any
    """As for `Puzzle.with_start`."""
    goal: Any
    """As for `Puzzle.with_goal`."""
    set: Mapping[str, Any] | None
    """As for `Puzzle.with_params`."""
    scramble: str | Iterable[str] | None
    """As for `Puzzle.with_scramble`."""
    heuristic: Heuristic | None
    algorithm: str | None
    weight: float | None
    width: int | None
    quick: bool
    prove: bool
    fallback: bool
    without: str | Iterable[str] | None
    certain: bool
    steps: bool
    grade: bool
    count: bool
    all: bool
    unique: bool
    distinct: str | None
    checkpoint: Path | None
    resume: bool


_NOT_FLAGS = ("start", "goal", "set", "scramble", "progress")


class Request(NamedTuple):
    """Keywords as the native part takes them."""

    options: str
    functions: list[tuple[str, Callable[[dict[str, Any]], float]]]
    record: int | None
    progress: Callable[[dict[str, Any]], object] | None
    warn: Callable[[list[Diagnostic]], None]


def request(
    keywords: Mapping[str, Any],
    known: type,
    functions: Mapping[str, Callable[[State], SupportsFloat]] | None = None,
    record: int | None = None,
) -> Request:
    """Check `keywords` against the TypedDict `known`. `functions` become heuristics."""
    for name in keywords.keys() - known.__annotations__.keys():
        raise TypeError(_unknown(name, known.__annotations__))
    plain = {name: _plain(it) for name, it in keywords.items()}
    given = {name: it for name, it in plain.items() if it is not None and it is not False}
    functions = dict(functions or {})
    if callable(function := given.get("heuristic")):
        if "prove" in given:
            raise ValueError("a function cannot be proved; check_heuristics() can test it")
        given["heuristic"] = name_of(function)
        functions[given["heuristic"]] = function
    if functions:
        # More would only wait for the GIL.
        given.setdefault("threads", 1)
    if (progress := given.get("progress")) is not None and not callable(progress):
        raise TypeError(f"progress must be a function, not {type(progress).__name__}")
    options = {name: _written(name, it) for name, it in given.items() if name not in _NOT_FLAGS}
    return Request(
        options=json.dumps(options),
        functions=[(name, _on_values(name, function)) for name, function in functions.items()],
        record=record,
        progress=None if progress is None else lambda figures: progress(Progress(**figures)),
        warn=warn,
    )


def name_of(heuristic: Heuristic) -> str:
    if isinstance(heuristic, str):
        return heuristic
    return str(getattr(heuristic, "__name__", type(heuristic).__name__))


def _plain(value: Any) -> Any:
    """A NumPy scalar as Python's own, and an infinite limit as none."""
    value = value.item() if getattr(value, "shape", None) == () else value
    return None if isinstance(value, float) and value == math.inf else value


def _unknown(name: str, known: Iterable[str]) -> str:
    return (
        f"there is no option {name!r} here; the options are {', '.join(sorted(known))}. "
        f"For a param of the puzzle, use with_params({name}=...)"
    )


def _on_values(
    name: str, function: Callable[[State], SupportsFloat]
) -> Callable[[dict[str, Any]], float]:
    def estimate(values: dict[str, Any]) -> float:
        cost = function(State(values))
        if not hasattr(cost, "__float__"):
            raise TypeError(f"the heuristic {name!r} must give a number, not {cost!r}")
        return float(cost)

    return estimate


def _written(name: str, value: Any) -> bool | float | str:
    """A value as JSON can hold it. Times and lists are text, as on the command line."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, Iterable):
        return ",".join(map(str, value))
    if isinstance(value, bool):
        return value
    if name == "time_limit":
        return f"{value:.9f}"
    return int(value) if math.isfinite(value) and value == int(value) else float(value)
