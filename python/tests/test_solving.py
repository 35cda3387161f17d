"""Options, outcomes, progress, batches and pictures."""

import html
import io
import re
import signal
import subprocess
import sys
import threading
import time
from datetime import timedelta
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import puzzle_solve as ps

ENDLESS: Any = {"heuristic": "zero", "threads": 1, "time_limit": 60}


def test_an_outcome_has_plain_values() -> None:
    outcome = ps.gallery("jugs").solve()
    assert (outcome.status, outcome.solved, outcome.optimal) == ("solved", True, "proved")
    assert (type(outcome.cost), outcome.cost, outcome.length) == (int, 6, 6)
    assert outcome.start == {"water": (0, 0)}
    assert outcome.steps[0] == ("fill the 5", 1, {"water": (0, 5)})
    assert 0 < outcome.stats.expanded <= outcome.stats.generated
    assert "Solved: cost 6 in 6 moves." in str(outcome)


def test_no_solution_is_an_outcome() -> None:
    outcome = ps.gallery("jugs").solve(set={"size": [2, 6], "want": 3})
    assert (outcome.status, outcome.optimal, outcome.solved) == ("unsolvable", "proved", False)
    assert (outcome.cost, outcome.length, outcome.steps) == (None, None, [])


def test_scores_and_fractions() -> None:
    packed = ps.gallery("knapsack").solve()
    assert (packed.score, packed.cost, sum(step.cost for step in packed.steps)) == (51, -51, -51)
    walked = ps.gallery("movingai").solve()
    assert isinstance(walked.cost, float)
    assert sum(step.cost for step in walked.steps) == pytest.approx(walked.cost)


def test_counting() -> None:
    outcome = ps.gallery("queens").solve(set={"n": 6}, all=True)
    assert outcome.count == len({steps[-1].state for steps in outcome.solutions}) == 4
    assert ps.gallery("queens").solve(set={"n": 6}, count=True).to_row()["solutions"] == 4


LATIN = """
state.grid = { values = [1, 2, 3], unknown = 0, start = "100/020/000" }
define."row(i)" = "[grid[i, j] for j in range(3)]"
define."col(j)" = "[grid[i, j] for i in range(3)]"
goal.when = "all(distinct(row(i)) and distinct(col(i)) for i in range(3))"
"""


def test_a_puzzle_without_moves() -> None:
    latin = ps.loads(LATIN)
    outcome = latin.solve(unique=True)
    assert latin.start == outcome.start == {"grid": ((1, 0, 0), (0, 2, 0), (0, 0, 0))}
    assert (outcome.answer, outcome.unique) == ({"grid": ((1, 3, 2), (3, 2, 1), (2, 1, 3))}, True)
    assert latin.to_svg(latin.start) == latin.to_svg() != latin.to_svg(outcome.answer)
    assert "<iframe" in outcome._repr_html_()
    assert len(set(latin.solve(start=np.zeros((3, 3)), all=True).answers)) == 12
    assert latin.solve(start="110/000/000").conflict["givens"] == {"grid[0, 0]": 1, "grid[0, 1]": 1}
    rows = latin.batch([latin.start, "110/000/000"])
    assert [row["answer"] for row in rows] == [outcome.answer, None]
    for method in latin.successors, latin.is_goal, latin.estimate:
        with pytest.raises(ps.PuzzleError, match="needs a puzzle with moves"):
            method(latin.start)


def test_other_kinds_of_count() -> None:
    lights = ps.gallery("lights-out").with_start("111/111/111")
    assert (lights.solve(count=True).count, lights.solve(distinct="moves").count) == (120, 1)
    assert (lights.solve(unique=True).unique, lights.solve(unique=True).second) == (True, None)
    queens = ps.gallery("queens").solve(set={"n": 6}, unique=True)
    assert queens.unique is queens.to_row()["unique"] is False
    assert queens.second[-1].state != queens.steps[-1].state


@pytest.mark.parametrize(
    ("keywords", "field", "expected"),
    [
        ({"algorithm": "IDA*"}, "algorithm", "idastar"),
        ({"algorithm": "weighted", "weight": 2.5}, "optimal", "no"),
        ({"algorithm": "beam", "width": 100}, "algorithm", "beam"),
        ({"backend": "native"}, "backend", "native"),
        ({"node_limit": 1e2}, "limit", "nodes"),
        ({"time_limit": 1e-6}, "limit", "time"),
        ({"time_limit": timedelta(microseconds=1)}, "limit", "time"),
        ({"time_limit": "1h", "memory_limit": 2**30, "threads": None}, "cost", 31),
        ({"memory_limit": "10KiB"}, "limit", "memory"),
        ({"without": ["symmetry", "both-ends"], "fallback": True}, "cost", 31),
        ({"heuristic": "pattern-db", "no_cache": True, "table_memory": "8MB"}, "cost", 31),
        ({"time_limit": np.inf, "count": np.True_, "node_limit": np.int32(5)}, "limit", "nodes"),
        ({"quick": True}, "status", "solved"),
    ],
)
def test_keywords(keywords: Any, field: str, expected: object) -> None:
    assert getattr(ps.gallery("eight").solve(**keywords), field) == expected


def test_every_keyword_is_a_flag_of_the_command() -> None:
    printed = subprocess.check_output([sys.executable, "-m", "puzzle_solve", "--help"], text=True)
    flags = {flag.replace("-", "_") for flag in re.findall(r"--([a-z-]+)", printed)}
    assert ps.Options.__annotations__.keys() - flags == {"progress"}


def test_a_checkpoint() -> None:
    eight = ps.gallery("eight")
    assert eight.solve(checkpoint=Path("saved"), node_limit=500).status == "limit"
    assert eight.solve(checkpoint="saved", resume=True).cost == 31


@pytest.mark.parametrize(
    ("keywords", "kind", "words"),
    [
        ({"timeout": 1}, TypeError, "time_limit"),
        ({"json": True}, TypeError, "no option 'json'"),
        ({"progress": True}, TypeError, "function"),
        ({"algorithm": "quantum"}, ValueError, "the algorithms are astar"),
        ({"node_limit": -1}, ValueError, "node_limit"),
        ({"resume": True}, ValueError, "checkpoint"),
        ({"heuristic": "manhatan"}, ps.PuzzleError, "manhattan"),
    ],
)
def test_bad_keywords(keywords: Any, kind: type[Exception], words: str) -> None:
    with pytest.raises(kind, match=words):
        ps.gallery("eight").solve(**keywords)


def test_progress_comes_on_the_callers_thread_and_can_stop_the_search() -> None:
    seen = []

    def watch(progress: ps.Progress) -> None:
        assert threading.current_thread() is threading.main_thread()
        if progress.expanded > 0:
            seen.append(progress)
        if len(seen) == 3:
            raise StopIteration

    outcome = ps.gallery("twenty-four").solve(progress=watch, **ENDLESS)
    assert (outcome.status, outcome.cost) == ("interrupted", None)
    assert seen[0].expanded <= seen[2].expanded <= outcome.stats.expanded
    assert seen[0].lower_bound <= outcome.lower_bound


def test_an_exception_in_progress_is_raised() -> None:
    with pytest.raises(ZeroDivisionError):
        ps.gallery("twenty-four").solve(progress=lambda _: 1 / 0, **ENDLESS)


@pytest.mark.parametrize("heuristic", ["zero", lambda _: 0], ids=["named", "function"])
def test_another_thread_runs_during_a_search_and_ctrl_c_stops_it(heuristic: ps.Heuristic) -> None:
    is_searching = threading.Event()

    def press_ctrl_c() -> None:
        is_searching.wait()
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=press_ctrl_c, daemon=True).start()
    options = ENDLESS | {"heuristic": heuristic}
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    began = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        ps.gallery("twenty-four").solve(progress=lambda _: is_searching.set(), **options)
    signal.signal(signal.SIGINT, before)
    assert time.monotonic() - began < ENDLESS["time_limit"]


DATA = "3 5 4\n2 6 3\n0 5 4\n4 9 6\n"


def test_a_batch_from_each_kind_of_data() -> None:
    Path("jugs.txt").write_text(DATA)
    numbers = [list(map(int, line.split())) for line in DATA.splitlines()]
    dicts = [{"size": row[:2], "want": row[2]} for row in numbers]
    files = ["jugs.txt", Path("jugs.txt"), io.StringIO(DATA), io.BytesIO(DATA.encode())]
    for data in *files, iter(dicts), pd.DataFrame(dicts):
        table = pd.DataFrame(ps.gallery("jugs").batch(data))
        assert table["instance"].tolist() == [1, 2, 3, 4]
        assert table["status"].tolist() == ["solved", "unsolvable", "error", "solved"]
        assert table["cost"].dropna().tolist() == table["length"].dropna().tolist() == [6, 8]
        assert "every jug must hold something" in table["error"][2]


def test_choosing_instances() -> None:
    jugs = ps.gallery("jugs")
    rows = jugs.batch(io.StringIO(DATA), instance=[4, 1])
    assert [(row["instance"], row["cost"]) for row in rows] == [(1, 6), (4, 8)]
    assert [it.solve().cost for it in jugs.instances(io.StringIO(DATA), instance=4)] == [8]
    with pytest.raises(ValueError, match="from 1"):
        jugs.batch(io.StringIO(DATA), instance=0)


def test_a_batch_of_states_has_their_true_costs() -> None:
    for name in "bbwwe", "river", "jugs":
        puzzle = ps.gallery(name)
        distances = puzzle.distances()
        assert [row["cost"] for row in puzzle.batch(distances)] == list(distances.values())
    assert puzzle.batch([]) == []


def test_every_row_has_the_reports() -> None:
    rows = ps.gallery("knapsack").batch([{"capacity": "much"}, {"capacity": 26}])
    assert [row["score"] for row in rows] == [None, 51]
    assert list(rows[0]) == list(rows[1])


def test_a_puzzle_shows_as_its_picture() -> None:
    puzzle = ps.gallery("eight")
    assert ElementTree.fromstring(puzzle._repr_svg_()).tag.endswith("svg")
    after = puzzle.successors(puzzle.start)[0].state
    assert puzzle.to_svg(puzzle.start) == puzzle.to_svg() != puzzle.to_svg(after)


def test_an_outcome_shows_as_its_replay_and_a_name_stays_text() -> None:
    text = ps.gallery_text("bbwwe").replace('"BBWWE"', """'"></iframe><b>'""", 1)
    outcome = ps.loads(text).solve(record=10)
    frame = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', outcome._repr_html_())
    assert frame is not None
    assert html.unescape(frame[1]) == outcome.to_html()
    assert outcome.moves[0] in outcome.to_html()
    assert len(outcome.to_html()) > len(ps.loads(text).solve().to_html())


def test_a_count_may_have_any_number_of_digits() -> None:
    step = {"when": "x < 15000", "do": "x += 1"}
    puzzle = ps.from_dict(
        {
            "state": {"x": {"start": 0, "values": "range(15001)"}},
            "moves": [step | {"name": "a"}, step | {"name": "b"}],
            "goal": {"when": "x == 15000"},
        }
    )
    outcome = puzzle.solve(count=True)
    assert outcome.count == outcome.to_row()["solutions"] == 2**15000


def test_a_fill_in_puzzle_has_certain_cells_steps_and_a_grade() -> None:
    text = """
    state.x = { values = [1, 2, 3], unknown = 0, start = "0 0 0" }
    goal.conditions = { apart = "distinct(x)", first = "x[0] == 2" }
    """
    assert ps.loads(text).solve(certain=True).certain == {"x": [2, 0, 0]}
    outcome = ps.gallery("sudoku-any").solve(steps=True)
    assert outcome.grade == "easy"
    assert outcome.reasoning
