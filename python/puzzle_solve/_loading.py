"""Where puzzles come from."""

from collections.abc import Mapping
from typing import Any, Literal

from . import _native
from ._options import Path
from ._puzzle import Puzzle


def load(path: Path) -> Puzzle:
    """Read a puzzle file, whose name ends in `.toml` or `.ron`, or in `.txt` for PuzzleScript."""
    return Puzzle(_native.Puzzle.load(path))


def loads(
    text: str, *, format: Literal["toml", "ron", "puzzlescript"] = "toml", name: str = "puzzle"
) -> Puzzle:
    """Read the text of a puzzle file. Diagnostics call it `name`."""
    if format not in ("toml", "ron", "puzzlescript"):
        raise ValueError(f"the formats are 'toml', 'ron' and 'puzzlescript', not {format!r}")
    return Puzzle(_native.Puzzle.from_text(name, text, format))


def from_dict(tables: Mapping[str, Any], *, name: str = "puzzle") -> Puzzle:
    """Make a puzzle from a dict with the keys of a puzzle file. Lists may be NumPy arrays."""
    if not isinstance(tables, Mapping):
        raise TypeError(f"a puzzle is a dict, not {type(tables).__name__}")
    return Puzzle(_native.Puzzle.from_dict(name, tables))


def gallery(name: str) -> Puzzle:
    """One of the puzzles that are built in."""
    name, text = _native.gallery_file(name)
    return loads(text, name=f"{name}.toml")


def gallery_names() -> list[str]:
    """The names of the puzzles that are built in."""
    return _native.gallery_names()


def gallery_text(name: str) -> str:
    """The TOML of a built-in puzzle, to read or to change."""
    return _native.gallery_file(name)[1]
