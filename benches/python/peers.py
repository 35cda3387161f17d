"""Plain solvers of the contest puzzles, each with the model and the heuristic of its gallery file.

`python3 peers.py NAME [ARGUMENT...] < input` prints the least cost, or -1.
"""

import heapq
import itertools
import math
import re
import sys
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

State = TypeVar("State", bound=Hashable)
Cell = tuple[int, int]
STEPS = [(-1, 0), (1, 0), (0, -1), (0, 1)]


def cheapest(
    start: State,
    moves: Callable[[State], Iterable[tuple[State, int]]],
    is_goal: Callable[[State], bool],
    estimate: Callable[[State], int] = lambda _: 0,
) -> int:
    """A*. Among equals, the newest state comes first."""
    best = {start: 0}
    order = itertools.count(step=-1)
    heap = [(estimate(start), next(order), 0, start)]
    while heap:
        _, _, cost, state = heapq.heappop(heap)
        if cost > best[state]:
            continue
        if is_goal(state):
            return cost
        for after, price in moves(state):
            total = cost + price
            if total < best.get(after, math.inf):
                best[after] = total
                heapq.heappush(heap, (total + estimate(after), next(order), total, after))
    return -1


def breadth_first(
    start: State, moves: Callable[[State], Iterable[State]]
) -> Iterator[tuple[State, int]]:
    """Every state that can be reached, with its number of moves, nearest first."""
    seen, queue = {start}, deque([(start, 0)])
    while queue:
        state, depth = queue.popleft()
        yield state, depth
        for after in moves(state):
            if after not in seen:
                seen.add(after)
                queue.append((after, depth + 1))


def burrow(lines: list[str]) -> int:
    energy = {"A": 1, "B": 10, "C": 100, "D": 1000}
    rooms = ["".join(line[3 + 2 * r] for line in lines[2:-1]) for r in range(4)]
    goal = tuple(c * len(rooms[0]) for c in "ABCD")

    def moves(state: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], int]]:
        hall = state[4]
        for r, owner in enumerate("ABCD"):
            room, door = state[r], 2 + 2 * r
            free, is_settled = room.count("."), not room.strip("." + owner)
            for h in (0, 1, 3, 5, 7, 9, 10):
                if hall[h] != (owner if is_settled else "."):
                    continue
                if hall[min(h, door) + 1 : max(h, door)].strip("."):
                    continue
                i = free - 1 if is_settled else free
                after = list(state)
                after[r] = room[:i] + hall[h] + room[i + 1 :]
                after[4] = hall[:h] + room[i] + hall[h + 1 :]
                mover = owner if is_settled else room[i]
                yield tuple(after), energy[mover] * (i + 1 + abs(h - door))

    return cheapest((*rooms, lines[1][1:12]), moves, lambda state: state[:4] == goal)


def lift(lines: list[str]) -> int:
    generators, chips = (
        {kind: f for f, line in enumerate(lines) for kind in re.findall(pattern, line)}
        for pattern in (r"(\w+) generator", r"(\w+) chip")
    )
    n, top = len(generators), len(lines) - 1

    def moves(state: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        floor = state[-1]
        here = [i for i in range(2 * n) if state[i] == floor]
        for to in (f for f in (floor + 1, floor - 1) if 0 <= f <= top):
            for a, b in itertools.combinations_with_replacement(here, 2):
                at = list(state)
                at[a] = at[b] = at[-1] = to
                if not any(at[n + i] != at[i] and at[n + i] in at[:n] for i in range(n)):
                    yield tuple(at)

    start = (*generators.values(), *(chips[kind] for kind in generators), 0)
    return next((depth for state, depth in breadth_first(start, moves) if min(state) == top), -1)


def vault(lines: list[str]) -> int:
    floor = {(r, c): x for r, line in enumerate(lines) for c, x in enumerate(line) if x != "#"}
    marks = {x: p for p, x in floor.items() if x != "."}
    keys = {x: 1 << i for i, x in enumerate(filter(str.islower, marks))}

    def beside(p: Cell) -> list[Cell]:
        return [q for down, right in STEPS if (q := (p[0] + down, p[1] + right)) in floor]

    walks = {a: dict(breadth_first(marks[a], beside)) for a in [*keys, "@"]}
    far = {a: {b: walk[p] for b, p in marks.items()} for a, walk in walks.items()}
    needs = {
        k: sum({keys[x.lower()] for x in marks if x not in (k, "@") and is_on_way(far, k, x)})
        for k in keys
    }

    def moves(state: tuple[str, int]) -> Iterator[tuple[tuple[str, int], int]]:
        last, held = state
        for k, bit in keys.items():
            if not held & bit and not needs[k] & ~held:
                yield (k, held | bit), far[last][k]

    everything = sum(keys.values())
    return cheapest(("@", 0), moves, lambda state: state[1] == everything)


def is_on_way(far: dict[str, dict[str, int]], key: str, mark: str) -> bool:
    return far["@"][mark] + far[key][mark] == far["@"][key]


def cart(lines: list[str], least: int, most: int) -> int:
    toll = [[int(digit) for digit in line] for line in lines]
    rows, cols = len(toll), len(toll[0])

    def moves(state: tuple[int, int, int]) -> Iterator[tuple[tuple[int, int, int], int]]:
        for down, right in STEPS:
            (r, c, axis), price = state, 0
            for n in range(1, most + 1 if axis != abs(down) else 0):
                r, c = r + down, c + right
                if not (0 <= r < rows and 0 <= c < cols):
                    break
                price += toll[r][c]
                if n >= least:
                    yield (r, c, abs(down)), price

    return cheapest((0, 0, -1), moves, lambda state: state[:2] == (rows - 1, cols - 1))


def valves(lines: list[str], minutes: int, walkers: int) -> int:
    """Minus the most steam. The state `None` has stopped."""
    names = [re.findall("[A-Z]{2}", line) for line in lines]
    tunnels = {name: others for name, *others in names}
    rates = [int(re.findall(r"\d+", line)[0]) for line in lines]
    useful = [(v, rate, 1 << i) for i, (v, rate) in enumerate(zip(tunnels, rates)) if rate]
    far = {v: dict(breadth_first(v, tunnels.__getitem__)) for v in tunnels}
    Plan = tuple[str, int, int, int] | None

    def moves(state: Plan) -> Iterator[tuple[Plan, int]]:
        assert state
        here, time, opened, waiting = state
        yield None, 0
        if waiting:
            yield ("AA", minutes, opened, waiting - 1), 0
        for v, rate, bit in useful:
            if not opened & bit and (rest := time - far[here][v] - 1) > 0:
                yield (v, rest, opened | bit, waiting), -rate * rest

    def estimate(state: Plan) -> int:
        if not state:
            return 0
        here, time, opened, waiting = state
        fresh = minutes if waiting else 0
        return -sum(
            rate * max(0, time - far[here][v] - 1, fresh - far["AA"][v] - 1)
            for v, rate, bit in useful
            if not opened & bit
        )

    start: Plan = ("AA", minutes, 0, walkers - 1)
    return cheapest(start, moves, lambda state: state is None, estimate)


def word_ladder(lines: list[str]) -> int:
    first, last = lines[0].split()
    known = {word for word in lines[1:] if len(word) == len(first)}
    letters = set("".join(known))

    def moves(word: str) -> list[str]:
        changed = (word[:i] + c + word[i + 1 :] for i in range(len(word)) for c in letters)
        return [new for new in changed if new in known]

    return next((depth for word, depth in breadth_first(first, moves) if word == last), -1)


def storms(lines: list[str]) -> int:
    valley = [line[1:-1] for line in lines[1:-1]]
    height, width = len(valley), len(valley[0])
    period, ends = math.lcm(height, width), [(-1, 0), (height, width - 1)]

    def is_calm(r: int, c: int, t: int) -> bool:
        return (
            valley[r][(c - t) % width] != ">"
            and valley[r][(c + t) % width] != "<"
            and valley[(r - t) % height][c] != "v"
            and valley[(r + t) % height][c] != "^"
        )

    def moves(state: tuple[int, int, int]) -> Iterator[tuple[tuple[int, int, int], int]]:
        t = (state[2] + 1) % period
        for down, right in [*STEPS, (0, 0)]:
            r, c = state[0] + down, state[1] + right
            if (r, c) in ends or (0 <= r < height and 0 <= c < width and is_calm(r, c, t)):
                yield (r, c, t), 1

    def estimate(state: tuple[int, int, int]) -> int:
        return height - state[0] + width - 1 - state[1]

    return cheapest((-1, 0, 0), moves, lambda state: state[:2] == ends[1], estimate)


SOLVERS: dict[str, Callable[..., int]] = {
    "burrow": burrow,
    "lift": lift,
    "vault": vault,
    "cart": cart,
    "valves": valves,
    "word-ladder": word_ladder,
    "storms": storms,
}

if __name__ == "__main__":
    print(SOLVERS[sys.argv[1]](sys.stdin.read().splitlines(), *map(int, sys.argv[2:])))
