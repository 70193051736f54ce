"""Errors name a line of a chapter's `.py`, which is what its author edits."""

import ast
import re
from collections.abc import Sequence

from overparam.errors import InputError

_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_FRAME = re.compile(r"Cell In\[(\d+)\], line (\d+)")


def without_colours(text: str) -> str:
    return _COLOURS.sub("", text)


def require_syntax(text: str, chapter: str) -> None:
    """Cell by cell, so that a lost quotation mark is reported in the cell that lost it."""
    line = 0
    for cell in re.split(r"(?m)^(?=# %%)", text):
        try:
            ast.parse(cell)
        except SyntaxError as error:
            number = line + (error.lineno or 1)
            cause = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
            shown = (error.text or "").strip().partition("\n")[0]
            raise InputError(f"book/{chapter}.py, line {number}: {cause}.\n    {shown}") from None
        line += cell.count("\n")


def line_of(text: str, cells: Sequence[str], index: int, line: int) -> int | None:
    """The line of the file `text` that is this `line` of ``cells[index]``. All count from 1."""
    lines, place = [each.strip("# ") for each in text.splitlines()], 0
    for number, cell in enumerate(cells[:index], start=1):
        wanted = [each.strip("# ") for each in cell.splitlines()]
        starts = (i for i in range(place, len(lines)) if lines[i : i + len(wanted)] == wanted)
        if (start := next(starts, None)) is not None:  # a cell of parameters may be injected
            if number == index:
                return start + line
            place = start + len(wanted)
    return None


def traced(frames: Sequence[str], chapter: str, text: str, cells: Sequence[str]) -> str:
    """IPython's traceback, in which each frame of a code cell names its line of the file."""
    shown = []
    for frame in map(without_colours, frames):
        found = _FRAME.match(frame.lstrip())
        if found and (line := line_of(text, cells, int(found[1]), int(found[2]))):
            frame = f"book/{chapter}.py, line {line}\n    {text.splitlines()[line - 1].strip()}\n"
        shown.append(frame)
    return "\n".join(shown)
