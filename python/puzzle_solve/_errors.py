"""What is wrong with a puzzle, and where. The native part makes these."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    """A place that a diagnostic points at. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    label: str


class Diagnostic(NamedTuple):
    """An error or a warning. It prints as the command shows it."""

    code: str
    """Its kind, such as `solve::unknown_name`."""
    message: str
    help: str | None
    spans: tuple[Span, ...]
    """The first is the place at fault."""
    text: str
    """All of it, with the lines that it points at."""

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Diagnostic {self.code}: {self.message}>"


class PuzzleError(Exception):
    """A bad file or bad data, or a rule that fails in some state."""

    __module__ = "puzzle_solve"

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics
        """The errors in the order of the file, and then any warnings."""
        self.code = diagnostics[0].code
        """The kind of the first."""

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class PuzzleWarning(UserWarning):
    """Something looked wrong, but the work went on."""

    __module__ = "puzzle_solve"

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


def warn(diagnostics: Iterable[Diagnostic]) -> None:
    """Issue warnings, as from the line that called a method of `Puzzle`."""
    for diagnostic in diagnostics:
        warnings.warn(PuzzleWarning(diagnostic), stacklevel=3)
