"""The numbers of figures, tables, equations and theorems, which follow the thesis.

A label that ends in a number, such as ``figure-2.4`` or ``theorem-2``, gets that number. Anything
else is ours, and gets its chapter's number and a letter, so that the two can never collide.
"""

import re
from collections.abc import Iterator
from string import ascii_uppercase

_PINNED = re.compile(r"(?:equation-)?[a-z]+-(\d+(?:[-.]\d+)*)")


def numbered(label: str, kind: str, chapter: list[str], place: Iterator[int]) -> tuple[str, ...]:
    """The parts of an item's number. `place` counts our own items of its kind."""
    if pinned := _PINNED.fullmatch(label):
        return tuple(re.split(r"[-.]", pinned[1]))
    if kind == "exercise":  # the sources have none to collide with
        return *chapter, str(next(place) + 1)
    return *chapter, ascii_uppercase[next(place)]
