"""The rules one state at a time, true distances, and heuristics written in Python."""

import heapq
import math
import pickle
import random
import threading
from typing import Any

import numpy as np
import pytest

import puzzle_solve as ps

SMALL = ["bbwwe-costs", "bridge", "grid", "hanoi", "keys-and-doors", "knapsack", "missionaries"]
SMALL += ["movingai", "river", "rolling-block", "sokoban-pushes", "valves", "vault"]

CUBE = """
[state]
at = { values = "[(x, y, z) for x in range(2) for y in range(2) for z in range(2)]", start_from = "(0, 0, 0)" }
seen = { values = "[(0, 0), (0, 1), (1, 0), (1, 1)]", start_from = "set()" }
[[moves]]
for = "x in range(2), y in range(2), z in range(2)"
when = "abs(x - at[0]) + abs(y - at[1]) + abs(z - at[2]) == 1"
do = "at = (x, y, z); seen |= {(x, y)}"
[goal]
when = "len(seen) == 4"
"""


def dijkstra(puzzle: ps.Puzzle) -> float:
    heap: list[tuple[float, ps.State]] = [(0, puzzle.start)]
    done = set()
    while not puzzle.is_goal((top := heapq.heappop(heap))[1]):
        if top[1] not in done:
            done.add(top[1])
            for _, cost, after in puzzle.successors(top[1]):
                heapq.heappush(heap, (top[0] + cost, after))
    return top[0]


@pytest.mark.parametrize("name", SMALL)
def test_distances_agree_with_the_moves_and_bound_the_estimates(name: str) -> None:
    puzzle, choose = ps.gallery(name), random.Random(1).choice
    distances, state = puzzle.distances(stop_at_goal=True), puzzle.start
    assert distances[state] == pytest.approx(puzzle.solve().cost)
    for _ in range(60):
        steps = [] if puzzle.is_goal(state) else puzzle.successors(state)
        through = [cost + distances[after] for _, cost, after in steps]
        expected = 0 if puzzle.is_goal(state) else min(through, default=math.inf)
        assert distances[state] == pytest.approx(expected)
        assert puzzle.estimate(state) <= distances[state] + 1e-6
        state = choose(steps).state if steps else puzzle.start


@pytest.mark.parametrize("name", SMALL)
def test_a_solution_is_made_of_successors(name: str) -> None:
    puzzle = ps.gallery(name)
    outcome, state = puzzle.solve(), puzzle.start
    for step in outcome.steps:
        assert step in puzzle.successors(state)
        state = step.state
    assert puzzle.is_goal(state)


@pytest.mark.parametrize("name", SMALL)
@pytest.mark.parametrize("backend", ["native", "interpreter"])
def test_true_distances_as_the_heuristic(name: str, backend: str) -> None:
    puzzle = ps.gallery(name)
    distances, best = puzzle.distances(stop_at_goal=True), puzzle.solve(heuristic="zero")
    outcome = puzzle.solve(heuristic=lambda state: distances.get(state, 0), backend=backend)
    assert (outcome.cost, outcome.optimal) == (best.cost, "assumed")
    assert "heuristic" in outcome.assumptions
    assert outcome.stats.expanded <= best.stats.expanded


def test_tuples_and_sets_go_both_ways() -> None:
    puzzle = ps.loads(CUBE)
    assert dijkstra(puzzle) == puzzle.solve().cost == 4
    state = {"at": [1, 1, 0], "seen": {(1, 1), (0, 1)}}
    assert puzzle.with_start(state).start == {"at": (1, 1, 0), "seen": {(0, 1), (1, 1)}}
    assert puzzle.with_start(state).solve().cost == puzzle.distances()[state] == 2
    assert puzzle.with_params(seen=state["seen"]).solve().cost == 2
    assert puzzle.with_start({"at": (1, 1, 0)}).start == {"at": (1, 1, 0), "seen": set()}


def test_states_have_a_total_order_and_survive_pickling() -> None:
    states = list(ps.loads(CUBE).distances())
    assert len(set(states)) == len(states) > 40
    assert sorted(states) == sorted(states[1::2] + states[::2])
    assert set(pickle.loads(pickle.dumps(states))) == set(states)


def test_a_state_from_arrays() -> None:
    eight = ps.gallery("eight")
    state = {"tiles": np.array(eight.start["tiles"], dtype=np.float32)}
    assert eight.successors(state) == eight.successors(eight.start)


@pytest.mark.parametrize(
    ("state", "kind", "words"),
    [
        ((0, 0), TypeError, "maps the name"),
        ({"wine": (0, 0)}, ValueError, "water"),
        ({"water": (0, 6)}, ps.PuzzleError, r"cannot be \[0, 6\]"),
        ({"water": (0, 0, 0)}, ps.PuzzleError, "not one of the puzzle's states"),
        ({"water": ("a", "b")}, ps.PuzzleError, "not one of the puzzle's states"),
        ({"water": ()}, ps.PuzzleError, "not one of the puzzle's states"),
    ],
)
def test_what_is_not_a_state(state: Any, kind: type[Exception], words: str) -> None:
    jugs = ps.gallery("jugs")
    for method in jugs.successors, jugs.is_goal, jugs.estimate, jugs.to_svg:
        with pytest.raises(kind, match=words):
            method(state)


def test_distances_are_only_of_reachable_states_and_never_partial() -> None:
    distances = ps.gallery("jugs").distances()
    assert {"water": (1, 1)} not in distances
    assert {"water": (9, 9)} not in distances
    assert dict(distances.items()) == {state: distances[state] for state in distances}
    assert set(ps.gallery("jugs").with_params(want=7).distances().values()) == {math.inf}
    with pytest.raises(ps.PuzzleError, match="before it had seen every state"):
        ps.gallery("eight").distances(node_limit=100)


def test_the_deepest_expression_fits_on_a_small_stack() -> None:
    when = "abs(" * 200 + "x" + " + x)" * 200
    puzzle = ps.loads(f'state.x = {{ values = [0, 1], start = 1 }}\ngoal.when = "{when} == 201"')
    found = []
    before = threading.stack_size(256 << 10)
    thread = threading.Thread(target=lambda: found.append(puzzle.is_goal(puzzle.start)))
    thread.start()
    threading.stack_size(before)
    thread.join()
    assert found == [True]


def manhattan(state: ps.State) -> int:
    cells = [(r, c, t - 1) for r, row in enumerate(state["tiles"]) for c, t in enumerate(row) if t]
    return sum(abs(r - home // 3) + abs(c - home % 3) for r, c, home in cells)


@pytest.mark.parametrize("algorithm", ["astar", "idastar", "weighted", "greedy", "beam"])
def test_a_function_searches_as_the_built_in_heuristic_does(algorithm: str) -> None:
    eight = ps.gallery("eight").with_start("087/654/321")
    own = eight.solve(heuristic=lambda state: manhattan(state), algorithm=algorithm)
    built_in = eight.solve(heuristic="manhattan", algorithm=algorithm)
    assert (own.moves, own.stats.expanded) == (built_in.moves, built_in.stats.expanded)
    assert own.optimal != "proved"


def test_estimates_by_name() -> None:
    eight = ps.gallery("eight")
    names = ["zero", "misplaced", "manhattan", "linear-conflict", "pattern-db"]
    estimates = [eight.estimate(eight.start, name) for name in names]
    assert set(names) <= set(eight.heuristics)
    assert estimates[:3] == [0, 7, manhattan(eight.start)]
    assert estimates[2] == eight.estimate(eight.start) <= min(estimates[3:]) <= 31


def test_a_function_that_calls_every_state_a_dead_end_proves_nothing() -> None:
    outcome = ps.gallery("jugs").solve(heuristic=lambda _: math.inf)
    assert (outcome.status, outcome.optimal) == ("unsolvable", "assumed")


@pytest.mark.parametrize("name", ["zero", "auto", "manhattan"])
def test_a_function_is_assumed_whatever_its_name(name: str) -> None:
    def function(state: ps.State) -> int:
        return manhattan(state)

    function.__name__ = name
    assert ps.gallery("eight").solve(start="413725086", heuristic=function).optimal == "assumed"


def test_an_overestimate_on_the_path_is_a_warning() -> None:
    with pytest.warns(ps.PuzzleWarning, match="overestimates") as caught:
        outcome = ps.gallery("eight").solve(heuristic=lambda state: 5 * manhattan(state))
    assert (outcome.optimal, outcome.warnings[0].code) == ("no", "solve::overestimate")
    assert caught[0].filename == __file__


def test_a_function_that_fails() -> None:
    jugs = ps.gallery("jugs")
    with pytest.raises(KeyError, match="wine"):
        jugs.solve(heuristic=lambda state: state["wine"])
    with pytest.raises(KeyError, match="wine"):
        jugs.batch([{"want": 1}, {"want": 2}], heuristic=lambda state: state["wine"])
    with pytest.raises(TypeError, match="must give a number, not None"):
        jugs.solve(heuristic=lambda _: None)
    with pytest.raises(ps.PuzzleError, match="NaN"):
        jugs.solve(heuristic=lambda _: math.nan)


def test_checking_functions() -> None:
    puzzle = ps.gallery("bbwwe")
    distances = puzzle.distances()
    findings = puzzle.check_heuristics(
        lambda state: distances[state],
        lambda state: distances[state] * (state["row"][0] == "B"),
        lambda state: distances[state] + 1,
    )
    verdicts = [(it.admissible, it.consistent) for it in findings]
    assert verdicts[:3] == [(True, True), (True, False), (False, True)]
    assert [it.heuristic for it in findings[:4]] == [
        "<lambda>",
        "<lambda> 2",
        "<lambda> 3",
        "inversions",
    ]
    assert (findings[0].closeness, findings[0].fault) == (1, None)
    assert findings[2].fault.code == "solve::overestimate"


def test_a_sample_establishes_no_pass() -> None:
    finding = ps.gallery("eight").check_heuristics(manhattan, node_limit=200)[0]
    assert (finding.admissible, finding.consistent) == (None, None)


def test_only_a_files_own_heuristic_can_be_proved() -> None:
    bbwwe = ps.gallery("bbwwe").with_start("BBBBWWWWE")
    claims = [bbwwe.solve(heuristic="inversions", prove=it).optimal for it in (False, True)]
    assert claims == ["assumed", "proved"]
    assert (bbwwe.solve().optimal, bbwwe.solve().check["result"]) == ("proved", "confirmed")
    function, own = bbwwe.check_heuristics(bbwwe.estimate, node_limit=50)[:2]
    assert (function.admissible, own.heuristic, own.admissible) == (None, "inversions", True)
    with pytest.raises(ValueError, match="cannot be proved"):
        bbwwe.solve(heuristic=bbwwe.estimate, prove=True)


def test_comparing() -> None:
    eight = ps.gallery("eight").with_start("413725086")
    rows = eight.compare(["zero", manhattan], ["astar", "idastar"])
    assert [(row["algorithm"], row["heuristic"], row["cost"], row["optimal"]) for row in rows] == [
        ("astar", "zero", 6, "proved"),
        ("astar", "manhattan", 6, "assumed"),
        ("idastar", "zero", 6, "proved"),
        ("idastar", "manhattan", 6, "assumed"),
    ]
    assert [row["heuristic"] for row in eight.compare()] == eight.heuristics
