"""Puzzles from each source, with values of each kind, and their errors."""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import puzzle_solve as ps

WALK = """
[params]
steps = [1, 5]
price = { walk = 1, jump = 3 }
[state]
x = { values = "range(30)", start = 0 }
[[moves]]
name = "add {s}"
for = "s in steps"
when = "x + s < 30"
do = "x += s"
cost = "price['walk'] if s == 1 else price['jump']"
[goal]
when = "x == 11"
[report]
twice = "2 * x"
"""


def test_a_path_and_text_give_the_same_puzzle() -> None:
    Path("walk.toml").write_bytes(b"\xef\xbb\xbf" + WALK.replace("\n", "\r\n").encode())
    saved = Path("walk.toml").read_text(encoding="utf-8")
    for puzzle in ps.load("walk.toml"), ps.load(Path("walk.toml")), ps.loads(saved, name="walk"):
        outcome = puzzle.solve()
        assert (puzzle.name, outcome.cost, outcome.report) == ("walk", 7, {"twice": 22})


def test_ron() -> None:
    text = (
        '(state: {"x": (values: [0, 1], start: 0)}, moves: [(do: "x = 1")], goal: (when: "x > 0"))'
    )
    assert ps.loads(text, format="ron").solve().cost == 1


def test_every_gallery_file_reads_the_same_as_a_dict() -> None:
    tomllib = pytest.importorskip("tomllib")
    assert len(ps.gallery_names()) > 40
    for name in ps.gallery_names():
        from_dict = ps.from_dict(tomllib.loads(ps.gallery_text(name)), name=name)
        assert from_dict.start == ps.gallery(name).start, name


def test_a_dict_may_hold_arrays() -> None:
    row = {"start": np.array([2, 1, 0]), "blank": np.int8(0)}
    moves = ({"rewrite": "{t} 0 -> 0 {t}", "cost": np.float64(0.5)},)
    tables = {"state": {"row": row}, "moves": moves, "goal": {"state": {"row": [0, 2, 1]}}}
    assert ps.from_dict(tables).solve().cost == 1


GRID = [[4, 1, 3], [7, 2, 5], [0, 8, 6]]


@pytest.mark.parametrize(
    "board",
    [
        GRID,
        tuple(map(tuple, GRID)),
        np.array(GRID),
        np.array(GRID, dtype=np.uint8).ravel(),
        np.array(GRID, dtype=float),
        np.asfortranarray(GRID),
        [np.array(row) for row in GRID],
        pd.Series(np.ravel(GRID)),
        pd.DataFrame(GRID),
        "413/725/086",
        ["413", "725", "086"],
        ["4 1 3\r\n", "7 2 5\r\n", "0 8 6"],
        "4 1 3\n7 2 5\n0 8 6\n",
        {"tiles": np.array(GRID)},
    ],
    ids=lambda board: type(board).__name__,
)
def test_a_board_in_any_form(board: Any) -> None:
    assert ps.gallery("eight").with_start(board).start == {"tiles": tuple(map(tuple, GRID))}


def test_a_board_in_a_file() -> None:
    Path("board.txt").write_text("413\n725\n086\n")
    assert ps.gallery("eight").solve(start=Path("board.txt")).cost == 6


def test_params_of_each_kind() -> None:
    walk = ps.loads(WALK)
    assert walk.with_params(steps=range(1, 12)).solve().cost == 3
    assert walk.with_params(steps=(1, 10)).solve().cost == 4
    assert walk.with_params(steps=[11]).solve().cost == 3
    assert walk.solve(set={"price": {"walk": 1, "jump": 9}, "x": np.int64(1)}).cost == 10
    assert walk.solve().cost == 7


def test_a_map_and_a_position() -> None:
    field = ps.gallery("grid").with_params(map=np.zeros((4, 5)), tx=4, ty=5)
    assert field.solve().cost == 4
    for here in (2, 3), [2, 3], np.array([2, 3]):
        assert field.with_params(here=here).solve().cost == 1


def test_symbols_and_booleans() -> None:
    assert ps.gallery("bbwwe").solve(start=np.array(list("BBBWWWE"))).cost == 14
    assert ps.gallery("bbwwe").solve(goal=list("WW???")).steps[-1].state["row"][:2] == ("W", "W")
    bridge = ps.gallery("bridge")
    name = next(iter(bridge.start))
    for across in [True] * 4, np.ones(4, dtype=bool), np.ones(4, dtype=int):
        assert bridge.with_params(**{name: across}).start[name] == (True,) * 4


def test_a_mask_for_a_board_of_integers_or_of_booleans() -> None:
    assert ps.gallery("lights-out").solve(start=np.ones((3, 3), dtype=bool)).cost == 5
    flags = {"params": {"on": [True, False]}, "state": {"x": {"start": 0}}}
    puzzle = ps.from_dict(flags | {"goal": {"when": "on[0] and not on[1]"}})
    assert [row["cost"] for row in puzzle.batch({"on": [it, False]} for it in (True, False))] == [
        0,
        None,
    ]


def test_lines_of_text_are_rows_only_where_the_file_draws_a_grid() -> None:
    assert ps.gallery("sokoban").solve(start=[" ####", "#@$.#", "#####"]).cost == 1
    assert ps.gallery("keys-and-doors").solve(set={"map": ["S G", "###"]}).cost == 2
    words = {"params": {"all": ["ab", "cd"]}, "state": {"x": {"start": 0}}}
    puzzle = ps.from_dict(words | {"goal": {"when": "'xy' in all"}})
    assert puzzle.solve(set={"all": ["ab", "xy", "z"]}).solved


def test_the_later_of_two_starts_wins() -> None:
    eight = ps.gallery("eight")
    assert eight.with_start(GRID).with_params(tiles="123456708").solve().cost == 1
    assert eight.with_params(tiles="123456708").with_start(GRID).solve().cost == 6


def test_a_scramble() -> None:
    cube = ps.gallery("cube")
    assert cube.solve(scramble=["R", "U2"]).cost == cube.with_scramble("R U2").solve().cost == 2
    with pytest.raises(ValueError, match="not both"):
        cube.solve(scramble="R", start="anything")


def test_an_error_carries_its_diagnostics() -> None:
    with pytest.raises(ps.PuzzleError) as caught:
        ps.loads(WALK.replace("x == 11", "ex == 11"), name="walk.toml").check()
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert error.code == "solve::unknown_name"
        assert error.diagnostics[0].spans[0][:3] == ("walk.toml", 14, 9)
        assert 'when = "ex == 11"' in str(error)


def test_a_missing_file_and_a_misspelt_name() -> None:
    with pytest.raises(ps.PuzzleError, match=r"cannot read `none\.toml`"):
        ps.load("none.toml")
    with pytest.raises(ValueError, match='nearest is "hanoi"'):
        ps.gallery("hanio")
    with pytest.raises(ps.PuzzleError, match="discs"):
        ps.gallery("hanoi").with_params(disks=3).solve()
    assert ps.gallery("Rush_Hour").name == ps.gallery("rush-hour").name


def test_values_that_no_puzzle_holds() -> None:
    endless: list[Any] = []
    endless.append(endless)
    walk = ps.loads(WALK)
    for value, kind in [
        (None, TypeError),
        (b"12", TypeError),
        (1j, TypeError),
        (io.StringIO(), TypeError),
        (endless, ValueError),
        (2**64, OverflowError),
        (float("nan"), ps.PuzzleError),
        ([[1, 2], [3]], ps.PuzzleError),
        (np.zeros((2, 2, 2)), ps.PuzzleError),
    ]:
        with pytest.raises(kind):
            walk.with_params(steps=value).solve()


def test_a_puzzlescript_game_has_levels(tmp_path: Path) -> None:
    objects = "OBJECTS\nbackground .\nblack\n\nplayer p\nblue\n\ndoor d\nred\n\nLEGEND\nSOUNDS\n"
    rules = "COLLISIONLAYERS\nbackground\ndoor\nplayer\nRULES\nWINCONDITIONS\nall player on door\n"
    text = objects + rules + "LEVELS\np.d\n\nd...p\n"
    (tmp_path / "walk.txt").write_text(text)
    assert [step.move for step in ps.load(tmp_path / "walk.txt").solve().steps] == ["right"] * 2
    game = ps.loads(text, format="puzzlescript")
    assert game.levels[1].solve().cost == 4
    assert [row["cost"] for row in game.batch(game.levels)] == [2, 4]
