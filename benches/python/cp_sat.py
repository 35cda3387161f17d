"""Pencil puzzles on OR-tools' CP-SAT, with one worker, as a peer for the benchmark.

`cp_sat.py KIND DATA` prints the result and the seconds that modelling and solving took, as JSON.
"""

import itertools
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ortools.sat.python import cp_model  # type: ignore[import-not-found, unused-ignore]

Cell = tuple[int, int]
Grid = dict[Cell, str]
STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def read(path: str) -> Grid:
    rows = Path(path).read_text().split()
    return {(r, c): sign for r, row in enumerate(rows) for c, sign in enumerate(row)}


def step(cell: Cell, way: Cell, times: int = 1) -> Cell:
    return cell[0] + times * way[0], cell[1] + times * way[1]


def near(cell: Cell, cells: Iterable[Cell]) -> list[Cell]:
    return [step(cell, way) for way in STEPS if step(cell, way) in cells]


def ray(grid: Grid, cell: Cell, way: Cell) -> Iterator[Cell]:
    cells = (step(cell, way, times) for times in itertools.count(1))
    return itertools.takewhile(lambda it: grid.get(it) == ".", cells)


def solver() -> Any:
    new = cp_model.CpSolver()
    new.parameters.num_workers = 1
    return new


def answers(model: Any, shown: list[Any], most: int) -> Iterator[list[int]]:
    """Each differs from those before it in one of the `shown` booleans."""
    for _ in range(most):
        run = solver()
        if run.solve(model) == cp_model.INFEASIBLE:
            return
        values = [run.value(it) for it in shown]
        yield values
        model.add_bool_or([~it if value else it for it, value in zip(shown, values, strict=True)])


def count(model: Any, shown: list[Any], most: int = 1000) -> int:
    return sum(1 for _ in answers(model, shown, most))


def one_loop(model: Any, nodes: list[Cell]) -> dict[tuple[Cell, Cell], Any]:
    """Whether each edge is on the loop, under both orders of its ends."""
    number = {node: at for at, node in enumerate(nodes)}
    arcs = {(a, b): model.new_bool_var("") for a in nodes for b in near(a, number)}
    skips = [(at, at, model.new_bool_var("")) for at in number.values()]
    model.add_circuit(skips + [(number[a], number[b], it) for (a, b), it in arcs.items()])
    edges = {}
    for a, b in (pair for pair in arcs if pair[0] < pair[1]):
        edges[a, b] = edges[b, a] = model.new_bool_var("")
        model.add(edges[a, b] == arcs[a, b] + arcs[b, a])
    return edges


def slitherlink(data: str) -> int:
    grid, model = read(data), cp_model.CpModel()
    rows, cols = max(grid)
    edges = one_loop(model, list(itertools.product(range(rows + 2), range(cols + 2))))
    for (r, c), sign in grid.items():
        corners = [(r, c), (r, c + 1), (r + 1, c + 1), (r + 1, c), (r, c)]
        if sign != ".":
            model.add(sum(edges[side] for side in itertools.pairwise(corners)) == int(sign))
    return count(model, list(edges.values())) or -1


def masyu(data: str) -> int:
    grid, model = read(data), cp_model.CpModel()
    edges, never = one_loop(model, list(grid)), model.new_constant(0)

    def line(cell: Cell, way: Cell, far: int) -> Any:
        return edges.get((step(cell, way, far - 1), step(cell, way, far)), never)

    for cell, sign in grid.items():
        if sign != ".":
            model.add(sum(line(cell, way, 1) for way in STEPS) == 2)
        for way in STEPS:
            there, back = line(cell, way, 1), line(cell, way, 0)
            if sign == "b":
                model.add(there + back == 1)
                model.add_implication(there, line(cell, way, 2))
            elif sign == "w":
                model.add(there == back)
                model.add(there + line(cell, way, 2) + line(cell, way, -1) <= 2)
    return count(model, list(edges.values()))


def akari(data: str) -> int:
    grid, model = read(data), cp_model.CpModel()
    bulbs = {cell: model.new_bool_var("") for cell, sign in grid.items() if sign == "."}
    for cell, sign in grid.items():
        if sign == ".":
            rays = [[bulbs[it] for it in ray(grid, cell, way)] for way in STEPS]
            model.add_bool_or([bulbs[cell], *itertools.chain(*rays)])
            for seen in rays[:2]:
                model.add_at_most_one([bulbs[cell], *seen])
        elif sign.isdigit():
            model.add(sum(bulbs[it] for it in near(cell, bulbs)) == int(sign))
    return count(model, list(bulbs.values()))


def star_battle(data: str) -> int:
    grid, model = read(data), cp_model.CpModel()
    stars = {cell: model.new_bool_var("") for cell in grid}
    keys: list[Callable[[Cell], object]] = [lambda it: it[0], lambda it: it[1], grid.get]
    for key in keys:
        for group in {key(cell) for cell in grid}:
            model.add(sum(star for cell, star in stars.items() if key(cell) == group) == 2)
    for r, c in grid:
        square = [(r, c), (r + 1, c), (r, c + 1), (r + 1, c + 1)]
        model.add_at_most_one(stars[it] for it in square if it in grid)
    return count(model, list(stars.values()))


def fillomino(data: str) -> int:
    """Each group is a tree, in which a cell counts those below it. It stops at two answers."""
    grid, model = read(data), cp_model.CpModel()
    signs = {cell: [model.new_bool_var("") for _ in range(9)] for cell in grid}
    size, root, below = (
        {cell: model.new_int_var(low, high, "") for cell in grid}
        for low, high in [(1, 9), (0, len(grid)), (1, 9)]
    )
    parent = {(a, b): model.new_bool_var("") for a in grid for b in near(a, grid)}
    flow = {arc: model.new_int_var(0, 8, "") for arc in parent}
    for number, (cell, sign) in enumerate(grid.items()):
        model.add_map_domain(size[cell], signs[cell], 1)
        if sign != ".":
            model.add(size[cell] == int(sign))
        is_root = model.new_bool_var("")
        model.add_exactly_one([is_root, *(parent[cell, it] for it in near(cell, grid))])
        model.add(below[cell] == 1 + sum(flow[it, cell] for it in near(cell, grid)))
        model.add(below[cell] == size[cell]).only_enforce_if(is_root)
        model.add(root[cell] == number).only_enforce_if(is_root)
        model.add(root[cell] < number).only_enforce_if(~is_root)
    for (a, b), is_parent in parent.items():
        model.add(flow[a, b] == below[a]).only_enforce_if(is_parent)
        model.add(flow[a, b] == 0).only_enforce_if(~is_parent)
        if a < b:
            is_same = model.new_bool_var("")
            model.add(size[a] == size[b]).only_enforce_if(is_same)
            model.add(size[a] != size[b]).only_enforce_if(~is_same)
            model.add(root[a] == root[b]).only_enforce_if(is_same)
            model.add(is_parent + parent[b, a] <= is_same)
    return count(model, list(itertools.chain(*signs.values())), 2)


def hashi(data: str) -> int:
    """It lists the answers of the other rules, and counts those that are connected."""
    grid, model = read(data), cp_model.CpModel()
    islands = [cell for cell, sign in grid.items() if sign != "."]
    spans = {}
    for cell, way in itertools.product(islands, STEPS[:2]):
        water = set(ray(grid, cell, way))
        if step(cell, way, len(water) + 1) in grid:
            spans[cell, step(cell, way, len(water) + 1)] = water
    one, two = ({link: model.new_bool_var("") for link in spans} for _ in range(2))
    for link in spans:
        model.add_implication(two[link], one[link])
    for cell in islands:
        model.add(sum(one[it] + two[it] for it in spans if cell in it) == int(grid[cell]))
    for a, b in itertools.combinations(spans, 2):
        if spans[a] & spans[b]:
            model.add_at_most_one(one[a], one[b])
    joined = []

    class Counter(cp_model.CpSolverSolutionCallback):  # type: ignore[misc, unused-ignore]
        def on_solution_callback(self) -> None:
            groups = {cell: {cell} for cell in islands}
            for a, b in (link for link in spans if self.value(one[link])):
                groups.update(dict.fromkeys(both := groups[a] | groups[b], both))
            joined.append(len(groups[islands[0]]) == len(islands))

    run = solver()
    run.parameters.enumerate_all_solutions = True
    run.solve(model, Counter())
    return sum(joined)


def golomb(data: str) -> int:
    marks, model = int(data), cp_model.CpModel()
    at = [model.new_int_var(0, marks * marks - 1 if it else 0, "") for it in range(marks)]
    for a, b in itertools.pairwise(at):
        model.add(a < b)
    model.add(at[1] - at[0] < at[-1] - at[-2])
    model.add_all_different([b - a for a, b in itertools.combinations(at, 2)])
    model.minimize(at[-1])
    run = solver()
    run.solve(model)
    return int(run.value(at[-1]))


if __name__ == "__main__":
    kinds = [slitherlink, masyu, akari, star_battle, fillomino, hashi, golomb]
    solve = next(it for it in kinds if it.__name__ == sys.argv[1].replace("-", "_"))
    began = time.perf_counter()
    result = solve(sys.argv[2])
    print(json.dumps({"result": result, "seconds": time.perf_counter() - began}))
