"""States, the moves between them, and their distances to a goal."""

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from functools import total_ordering
from typing import Any, NamedTuple

from . import _native
from ._errors import PuzzleError


@total_ordering
class State(Mapping[str, Any]):
    """The value of each variable, by name, as in `state["tiles"]`.

    A list is a tuple, a grid is a tuple of rows, a position is `(row, col)`, and a set is frozen.
    So states can be dict keys, and they have an order, which lets a heap break its ties.
    """

    __slots__ = ("_hash", "_order", "_values")

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values
        self._hash: int | None = None
        self._order: list[Any] | None = None

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self._values.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self._values == (other._values if type(other) is State else other)

    def __lt__(self, other: "State") -> bool:
        return (self._order or self._find_order()) < (other._order or other._find_order())

    def __repr__(self) -> str:
        return f"State({self._values})"

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process hashes strings in another way.
        return State, (self._values,)

    def _find_order(self) -> list[Any]:
        self._order = [_ordered(value) for value in self._values.values()]
        return self._order


def _ordered(value: Any) -> Any:
    """Between sets, `<` asks for a subset, which is no order."""
    if type(value) is tuple and value and type(value[0]) is frozenset:
        return [sorted(members) for members in value]
    return sorted(value) if type(value) is frozenset else value


class Step(NamedTuple):
    """A move: its name, its cost, and the state after it."""

    move: str
    cost: float
    state: State


def steps(plain: list[tuple[str, float, dict[str, Any]]]) -> list[Step]:
    return [Step(move, cost, State(values)) for move, cost, values in plain]


class Distances(Mapping[State, float]):
    """The cheapest cost to a goal from each reachable state, which is `inf` at a dead end.

    It keeps the states packed, and gives them breadth first from the start.
    """

    def __init__(self, native: _native.Distances) -> None:
        self._native = native

    def __getitem__(self, state: Mapping[str, Any]) -> float:
        try:
            distance = self._native.find(state)
        except PuzzleError as error:
            raise KeyError(state) from error
        if distance is None:
            raise KeyError(state)
        return distance

    def __iter__(self) -> Iterator[State]:
        return (state for state, _ in self._entries())

    def __len__(self) -> int:
        return self._native.count()

    def __repr__(self) -> str:
        return f"<Distances of {len(self):,} states>"

    def items(self) -> ItemsView[State, float]:
        """Each state with its distance."""
        return _Items(self)

    def values(self) -> ValuesView[float]:
        """Each distance, in the order of the states."""
        return _Values(self)

    def _entries(self) -> Iterator[tuple[State, float]]:
        for values, distance in map(self._native.get, range(len(self))):
            yield State(values), distance


# The usual views would look every state up again.
class _Items(ItemsView[State, float]):
    _mapping: Distances

    def __iter__(self) -> Iterator[tuple[State, float]]:
        return self._mapping._entries()


class _Values(ValuesView[float]):
    _mapping: Distances

    def __iter__(self) -> Iterator[float]:
        return (distance for _, distance in self._mapping._entries())
