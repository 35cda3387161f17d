"""What searches and checks found."""

from __future__ import annotations

import html
import json
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NamedTuple

from . import _native
from ._errors import Diagnostic
from ._states import State, Step, steps

Row = dict[str, Any]
"""One line of a table. `pandas.DataFrame` takes a list of them."""

_COLUMNS = ("status", "cost", "length", "optimal", "expanded", "generated", "seconds")


class Stats(NamedTuple):
    """The work that a search did, as in the command's JSON."""

    expanded: int
    generated: int
    distinct: int
    reopened: int
    load_seconds: float
    search_seconds: float
    peak_bytes: int


class Outcome:
    """The result of one search. It prints as the command does, and Jupyter shows its replay."""

    def __init__(self, native: _native.Outcome) -> None:
        self._native = native
        summary = native.summary()
        fields = json.loads(summary["json"])
        self.status: Literal["solved", "unsolvable", "limit", "interrupted"] = fields["status"]
        self.limit: str | None = fields.get("limit")
        """Which limit stopped the search, such as `time`."""
        self.reason: str | None = fields.get("reason")
        """Why it is unsolvable, if that took no search."""
        self.lack: str | None = fields.get("lack")
        """What a search that stopped at a limit lacked, and what might help."""
        self.cost: float | None = fields["cost"]
        """The solution's total: an `int` if it is whole, and `None` without a solution."""
        self.score: int | None = native.score()
        """Minus the cost, if the puzzle maximises a score."""
        self.length: int | None = summary["length"]
        """The number of moves in the solution."""
        self.lower_bound: float | None = fields.get("lower_bound")
        """If the search was stopped or `quick`, a cost below which there is no solution."""
        self.optimal: Literal["proved", "assumed", "no"] = fields["optimal"]
        """How far the result is established."""
        self.assumptions: list[str] = fields.get("assumptions", [])
        """What an `assumed` result rests on."""
        self.check: dict[str, Any] | None = fields.get("check")
        """The `result` of checking the file's heuristic, and the states `expanded` and `generated`."""
        self.algorithm: str = fields["algorithm"]
        self.heuristic: str = fields["heuristic"]
        self.backend: str = fields["backend"]
        self.used: list[str] = fields.get("used", [])
        """The ways to search less that were chosen."""
        self.explanation: list[str] = fields.get("explanation", [])
        """What was found in the rules and what was tried, in sentences."""
        self.count: int | None = _integer(fields.get("solutions"))
        """With `count` or `all`, the number of cheapest solutions."""
        self.count_so_far: int | None = _integer(fields.get("solutions_so_far"))
        """In its place if the count was stopped, those found at the best cost so far."""
        self.unique: bool | None = fields.get("unique")
        """With `unique`, whether there is exactly one, unless a limit left that open."""
        self.distinct: str | None = fields.get("distinct")
        """What told the solutions apart, for those three."""
        self.answer: State | None = None if summary["answer"] is None else State(summary["answer"])
        """For a fill-in puzzle, the start with every cell filled in."""
        self.conflict: dict[str, Any] | None = fields.get("conflict")
        """If a fill-in puzzle has no answer, the `conditions` and `givens` that cannot all hold."""
        self.certain: dict[str, Any] | None = fields.get("certain")
        """With `certain=True`, each variable with the cells filled in on which all answers agree."""
        self.grade: str | None = fields.get("grade")
        """With `grade=True` or `steps=True`, a fill-in puzzle is `easy`, `medium` or `hard`."""
        self.reasoning: list[dict[str, Any]] = fields.get("reasoning", [])
        """With `steps=True`, the `filled`, `ruled_out`, `conditions` and `clues` of each step."""
        self.report: dict[str, Any] = summary["report"]
        """The values of the file's `[report]`."""
        self.stats = Stats(*(fields["stats"][name] for name in Stats._fields))

    @property
    def solved(self) -> bool:
        """Whether the status is `solved`."""
        return self.status == "solved"

    @cached_property
    def start(self) -> State:
        """The state before the first move."""
        return State(self._native.start())

    @cached_property
    def steps(self) -> list[Step]:
        """The solution, which has been replayed and checked."""
        return steps(self._native.steps())

    @property
    def moves(self) -> list[str]:
        """The names of the solution's moves."""
        return [step.move for step in self.steps]

    @cached_property
    def solutions(self) -> list[list[Step]]:
        """With `all`, the steps of each cheapest solution, up to 10,000."""
        return [steps(solution) for solution in self._native.solutions()]

    @cached_property
    def second(self) -> list[Step] | None:
        """With `unique`, the steps of another cheapest solution, if there is one."""
        second = self._native.second()
        return None if second is None else steps(second)

    @cached_property
    def answers(self) -> list[State]:
        """For a fill-in puzzle, each answer with `all`, or two with `unique` if it has several."""
        return [State(values) for values in self._native.answers()]

    @cached_property
    def warnings(self) -> list[Diagnostic]:
        """What looked wrong."""
        return self._native.warnings()

    def to_row(self) -> Row:
        """Its figures and reports, as a batch gives them."""
        return row(self._native.summary())

    def to_json(self) -> str:
        """The line that `solve --json` prints, which `solve verify` reads."""
        return self._native.to_json()

    def to_svg(self, frames: int = 60) -> str:
        """The solution as a strip of at most this many pictures."""
        return self._native.to_svg(frames)

    def to_html(self) -> str:
        """A page that replays the solution, and needs no network."""
        return self._native.to_html()

    def __str__(self) -> str:
        return self._native.to_text().rstrip("\n")

    def __repr__(self) -> str:
        return f"<Outcome: {self._native.headline()}>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        style = "width: 100%; height: 760px; border: 0; resize: vertical"
        page = html.escape(self.to_html())
        return f'<iframe title="Replay" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


class Finding(NamedTuple):
    """How one heuristic fared against the true distances."""

    heuristic: str
    admissible: bool | None
    """Whether it never overestimates. `None` if it passed, but only on a sample of the states."""
    consistent: bool | None
    """Whether it never falls by more than a move costs. `None` as for `admissible`."""
    closeness: float | None
    """The sum of its estimates over the sum of the true costs."""
    states: int
    """How many states were checked."""
    fault: Diagnostic | None
    """A state in which it fails, or one that may be unreachable and stood in the way of a proof."""


def finding(found: _native.Finding, states: int, is_whole: bool) -> Finding:
    passed = True if is_whole or found["is_proved"] else None
    return Finding(
        heuristic=found["name"],
        admissible=False if found["overestimate"] else passed,
        consistent=False if found["inconsistency"] else passed,
        closeness=found["closeness"],
        states=states,
        fault=found["overestimate"] or found["inconsistency"] or found["doubt"],
    )


def _integer(digits: str | None) -> int | None:
    # `int` refuses a string of over 4,300 digits, and not a decimal.
    return None if digits is None else int(Decimal(digits))


def row(summary: _native.Summary) -> Row:
    fields = json.loads(summary["json"])
    stats = fields["stats"]
    seconds = stats["load_seconds"] + stats["search_seconds"] + stats.get("check_seconds", 0)
    fields |= stats | {"length": summary["length"], "seconds": seconds}
    figures = {name: fields[name] for name in _COLUMNS}
    if "solutions" in fields:
        figures["solutions"] = _integer(fields["solutions"])
    figures |= {name: fields[name] for name in ("unique", "lower_bound") if name in fields}
    if summary["answer"] is not None:
        figures["answer"] = State(summary["answer"])
    return figures | {name: it for name, it in summary["report"].items() if name not in figures}


def table(rows: Iterable[Row], first: Iterable[str], last: Iterable[str]) -> list[Row]:
    """The same rows, each with every column that any has, and with those named."""
    rows, last = list(rows), list(last)
    found = (name for row in rows for name in row if name not in last)
    blank = dict.fromkeys([*first, *_COLUMNS, *found, *last])
    return [blank | row for row in rows]
