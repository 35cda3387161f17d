"""The examples in the manual and the docstring print what they show."""

import doctest
import os
import re
from pathlib import Path

import puzzle_solve as ps

ROOT = Path(os.environ.get("SOLVE_DOCS") or Path(__file__).parents[2])


def test_page() -> None:
    page = "docs/guides/python.md"
    text = (ROOT / page).read_text(encoding="utf-8")
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(session, {}, page, page, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted > 2
    assert result.failed == 0


def test_docstring() -> None:
    result = doctest.testmod(ps)
    assert (result.attempted, result.failed) == (2, 0)
