"""The command that the wheel installs."""

import json
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import puzzle_solve as ps

SOLVE = str(Path(sysconfig.get_path("scripts"), "solve"))


def run(*arguments: str, given: str = "") -> subprocess.CompletedProcess[str]:
    command = [SOLVE, *arguments]
    return subprocess.run(command, input=given, capture_output=True, encoding="utf-8", check=False)


def test_the_command_and_the_module_agree() -> None:
    assert run("new", "my.toml", "--from", "eight").returncode == 0
    printed = json.loads(run("my.toml", "--json", "--heuristic", "linear-conflict").stdout)
    outcome = ps.load("my.toml").solve(heuristic="linear-conflict")
    assert outcome.stats.expanded == printed.pop("stats")["expanded"]
    assert printed.items() <= json.loads(outcome.to_json()).items()
    assert outcome.moves == [step["move"] for step in printed["steps"]]


def test_exit_codes() -> None:
    run("new", "my.toml", "--from", "eight")
    assert run("my.toml", "--start", "213456780").returncode == 1
    assert run("my.toml", "--no-such-flag").returncode == 2
    assert run("my.toml", "--node-limit", "1").returncode == 3


def test_standard_input_and_a_name_that_is_not_ascii() -> None:
    run("new", "é.toml", "--from", "jugs")
    assert run("é.toml", "--input", "-", "--print", "cost", given="3 5 4\n").stdout == "6\n"


def test_the_module_runs_as_the_command() -> None:
    printed = subprocess.check_output([sys.executable, "-m", "puzzle_solve", "--version"])
    assert printed.decode().split() == ["solve", ps.__version__]


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a Unix signal")
def test_ctrl_c_gives_the_result_so_far() -> None:
    run("new", "my.toml", "--from", "twenty-four")
    Path("data").write_text("\n".join(" ".join(map(str, tiles)) for tiles in boards()))
    arguments = ["my.toml", "--input", "data", "--json", "--heuristic", "zero", "--threads", "1"]
    # The command would inherit an ignored signal, as under a script's `&`.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(
        [SOLVE, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout is not None
        assert json.loads(process.stdout.readline())["status"] == "solved"
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert json.loads(output)["status"] == "interrupted"
    assert (process.returncode, errors) == (130, b"")


def boards() -> list[list[int]]:
    """One that is solved at once, and one that blind search never finishes."""
    puzzle = ps.gallery("twenty-four")
    solved = puzzle.with_scramble("").start
    return [[tile for row in state["tiles"] for tile in row] for state in (solved, puzzle.start)]
