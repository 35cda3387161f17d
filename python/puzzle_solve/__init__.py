"""Describe a puzzle in TOML or RON, and get a cheapest solution.

>>> import puzzle_solve
>>> puzzle_solve.gallery("bbwwe").solve(start="BBBWWWE").cost
14
"""

from ._errors import Diagnostic, PuzzleError, PuzzleWarning, Span
from ._loading import from_dict, gallery, gallery_names, gallery_text, load, loads
from ._native import VERSION
from ._options import Heuristic, Limits, Options, Progress
from ._outcome import Finding, Outcome, Row, Stats
from ._puzzle import Puzzle
from ._states import Distances, State, Step

__version__ = VERSION

__all__ = [
    "Diagnostic",
    "Distances",
    "Finding",
    "Heuristic",
    "Limits",
    "Options",
    "Outcome",
    "Progress",
    "Puzzle",
    "PuzzleError",
    "PuzzleWarning",
    "Row",
    "Span",
    "State",
    "Stats",
    "Step",
    "from_dict",
    "gallery",
    "gallery_names",
    "gallery_text",
    "load",
    "loads",
]
