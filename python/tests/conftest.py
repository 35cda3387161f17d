"""The tests run on an installed wheel, and need nothing of the checkout but the manual."""

from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOLVE_CACHE_DIR", str(tmp_path / "cache"))


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("filterwarnings", "error::puzzle_solve.PuzzleWarning")
