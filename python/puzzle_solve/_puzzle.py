"""A puzzle, and all that can be asked of it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import IO, TYPE_CHECKING, Any, SupportsFloat

from . import _native
from ._errors import Diagnostic
from ._options import Heuristic, Limits, Options, Path, name_of, request
from ._outcome import Finding, Outcome, Row, finding, row, table
from ._states import Distances, State, Step, steps

if TYPE_CHECKING:
    from typing_extensions import Unpack

Data = Path | IO[str] | IO[bytes]


class Puzzle:
    """A puzzle from `load`, `loads`, `from_dict` or `gallery`. Jupyter shows its start.

    It never changes: each `with_` method gives a copy. A copy's values are checked when it is
    used, since they may make sense only together.
    """

    def __init__(self, native: _native.Puzzle, is_scrambled: bool = False) -> None:
        if not isinstance(native, _native.Puzzle):
            raise TypeError("a Puzzle comes from load(), loads(), from_dict() or gallery()")
        self._native = native
        self._is_scrambled = is_scrambled
        self._estimates: dict[str | None, _native.Estimate] = {}

    @property
    def name(self) -> str:
        """The file's `name`, or else the stem of its file name."""
        return self._native.name()

    @property
    def levels(self) -> list[Puzzle]:
        """A puzzle for each of the file's own levels. This one is the first."""
        return [Puzzle(native) for native in self._native.levels()]

    def with_params(self, /, **values: Any) -> Puzzle:
        """A copy with other values for params, or other starts for variables, as `--set` gives.

        A value is a number, a boolean, a list, an array, a set or a dict; or a string, which is
        read as on the command line; or the `pathlib.Path` of a file that holds such text.
        """
        native = self._native
        for name, value in values.items():
            native = native.with_value(name, value)
        return Puzzle(native, self._is_scrambled)

    def with_start(self, start: Any) -> Puzzle:
        """A copy with another main board, given as for `with_params`, or starting from a state.

        A dict that names only some variables leaves the others as they start now.
        """
        if isinstance(start, Mapping):
            for name in start.keys() - self.start.keys():
                raise ValueError(f"there is no variable {name!r}; there are {list(self.start)}")
            return Puzzle(self._native.with_state(self._rules, {**self.start, **start}))
        if self._is_scrambled:
            raise ValueError("a puzzle takes a start or a scramble, not both")
        return Puzzle(self._native.with_start(start))

    def with_goal(self, board: Any) -> Puzzle:
        """A copy whose whole goal is this board for the main variable. `"?"` matches anything."""
        return Puzzle(self._native.with_goal(board), self._is_scrambled)

    def with_scramble(self, moves: str | Iterable[str]) -> Puzzle:
        """A copy that starts from the goal after these moves, as in `"R U2 F'"`."""
        written = moves if isinstance(moves, str) else " ".join(moves)
        return Puzzle(self._native.with_scramble(written), is_scrambled=True)

    def check(self) -> list[Diagnostic]:
        """Raise any error that can be found without searching, and give the warnings."""
        return self._native.check()

    def solve(self, *, record: int | None = None, **options: Unpack[Options]) -> Outcome:
        """Search for a cheapest solution. `Options` lists the keywords.

        With `record`, the outcome's page also shows the first so many expansions. Other Python
        threads run meanwhile, and Ctrl-C raises `KeyboardInterrupt`.
        """
        asked = request(options, Options, record=record)
        return Outcome(self._instance(options)._native.solve(asked))

    def batch(
        self,
        data: Data | Iterable[Any],
        *,
        instance: int | Iterable[int] | None = None,
        **options: Unpack[Options],
    ) -> list[Row]:
        """Solve many instances, several at a time, and give a row for each.

        `data` is a path or an open file, which is read as the puzzle's `[input]` says; `instance`
        chooses among those, counting from 1. Or it holds the instances: `levels`, boards, states,
        or dicts for `with_params`, which may be the rows of a `DataFrame`. A bad one has the status
        `error`, and the message in `error`.
        """
        asked, puzzle = request(options, Options), self._instance(options)
        source = _file(data)
        if source is None and instance is not None:
            raise ValueError("instance chooses from a data file; slice other data instead")
        if source is None:
            source = [puzzle._with_instance(item)._native for item in _items(data)]
        results = puzzle._selecting(instance).batch(source, asked)
        rows = (
            {"instance": number, **(row(summary) if summary else {"status": "error"})}
            | {"error": error and error.message}
            for number, summary, error in results
        )
        return table(rows, ["instance"], [*self._native.report_names(), "error"])

    def instances(self, data: Data, *, instance: int | Iterable[int] | None = None) -> list[Puzzle]:
        """A puzzle for each instance in a data file, given as for `batch`."""
        if (source := _file(data)) is None:
            raise TypeError(f"data is a path or an open file, not {type(data).__name__}")
        return [Puzzle(native) for native in self._selecting(instance).instances(source)]

    @cached_property
    def start(self) -> State:
        """The state at the start."""
        return State(self._rules.start())

    def successors(self, state: Mapping[str, Any]) -> list[Step]:
        """The legal moves from a state, in the order of the file."""
        return steps(self._rules.successors(state))

    def is_goal(self, state: Mapping[str, Any]) -> bool:
        """Whether a solution may end in this state."""
        return self._rules.is_goal(state)

    def estimate(self, state: Mapping[str, Any], heuristic: str | None = None) -> float:
        """What a heuristic, by default the file's, says is still to pay. It is `inf` at a dead end.

        A built-in one is derived at its first use, for the states that the start can reach.
        `auto` is the estimate with which a search would begin.
        """
        if heuristic not in self._estimates:
            asked = request({"heuristic": heuristic}, Options)
            self._estimates[heuristic] = self._rules.heuristic(asked)
        cost = self._estimates[heuristic].of(state)
        return int(cost) if cost.is_integer() else cost

    def distances(self, *, stop_at_goal: bool = False, **limits: Unpack[Limits]) -> Distances:
        """The true cost to a goal from every state that the start can reach.

        With `stop_at_goal`, no move is made from a goal. To meet a limit is a `PuzzleError`.
        """
        return Distances(self._rules.distances(request(limits, Limits), stop_at_goal))

    @cached_property
    def heuristics(self) -> list[str]:
        """The names of the file's heuristics, and of the built-in ones that suit its rules."""
        return self._native.heuristics()

    def check_heuristics(
        self, *functions: Callable[[State], SupportsFloat], **limits: Unpack[Limits]
    ) -> list[Finding]:
        """Hold functions against the true distances, and after them the puzzle's own heuristics.

        A space that is too large for the limits, by default 1 GiB, is sampled.
        """
        named = _named(functions)
        states, is_whole, findings = self._native.audit(request(limits, Limits, named))
        order = {name: place for place, name in enumerate(named)}
        findings.sort(key=lambda found: order.get(found["name"], len(order)))
        return [finding(found, states, is_whole) for found in findings]

    def compare(
        self,
        heuristics: Iterable[Heuristic] | None = None,
        algorithms: Iterable[str] = ("astar",),
        **options: Unpack[Options],
    ) -> list[Row]:
        """Solve with each algorithm and each heuristic, by default all, and give a row for each."""
        if isinstance(heuristics, str) or isinstance(algorithms, str):
            raise TypeError("compare takes a list of heuristics and a list of algorithms")
        if options.keys() & {"heuristic", "algorithm"}:
            raise TypeError("compare takes lists, as heuristics=[...] and algorithms=[...]")
        puzzle, rows = self._instance(options), []
        named = _named(puzzle.heuristics if heuristics is None else heuristics)
        for algorithm in algorithms:
            for name, heuristic in named.items():
                asked = request(
                    {**options, "algorithm": algorithm, "heuristic": heuristic}, Options
                )
                outcome = Outcome(puzzle._native.solve(asked))
                rows.append({"algorithm": algorithm, "heuristic": name, **outcome.to_row()})
        return table(rows, ["algorithm", "heuristic"], self._native.report_names())

    def to_svg(self, state: Mapping[str, Any] | None = None) -> str:
        """A picture of a state, by default the start."""
        if state is None:
            return self._native.to_svg()
        return self._native.state_to_svg(self._rules, state)

    def __repr__(self) -> str:
        return f"<Puzzle {self.name!r}>"

    def _repr_svg_(self) -> str:
        return self.to_svg()

    @cached_property
    def _rules(self) -> _native.Rules:
        return self._native.rules()

    def _instance(self, options: Options) -> Puzzle:
        """The copy that the keywords ask for."""
        puzzle = self.with_params(**(options.get("set") or {}))
        if (goal := options.get("goal")) is not None:
            puzzle = puzzle.with_goal(goal)
        if (scramble := options.get("scramble")) is not None:
            puzzle = puzzle.with_scramble(scramble)
        if (start := options.get("start")) is not None:
            puzzle = puzzle.with_start(start)
        return puzzle

    def _with_instance(self, item: Any) -> Puzzle:
        if isinstance(item, Puzzle):
            return item
        if isinstance(item, Mapping) and not isinstance(item, State):
            return self.with_params(**item)
        return self.with_start(item)

    def _selecting(self, instance: int | Iterable[int] | None) -> _native.Puzzle:
        if instance is None:
            return self._native
        numbers = list(instance) if isinstance(instance, Iterable) else [instance]
        if min(numbers, default=0) < 1:
            raise ValueError("instance takes one or more numbers, counted from 1")
        return self._native.with_selection(numbers)


def _file(data: Any) -> _native._Data | None:
    """A path or an open file as the native part takes it, and `None` for anything else."""
    if isinstance(data, str | os.PathLike):
        return data
    if not hasattr(data, "read"):
        return None
    content = data.read()
    name = str(getattr(data, "name", "data"))
    return name, content.encode() if isinstance(content, str) else content


def _items(data: Any) -> Any:
    """The instances in a collection. Going over a table would give only its columns' names."""
    if hasattr(data, "columns") and hasattr(data, "to_dict"):
        return data.to_dict("records")
    if isinstance(data, Mapping) and isinstance(next(iter(data), None), str):
        raise TypeError("a batch takes a list of dicts, with one for each instance")
    return data


def _named(heuristics: Iterable[Any]) -> dict[str, Any]:
    """Each under its name, with a number after any that is taken, as lambdas' are."""
    named: dict[str, Any] = {}
    for place, heuristic in enumerate(heuristics, 1):
        name = name_of(heuristic)
        named[f"{name} {place}" if name in named else name] = heuristic
    return named
