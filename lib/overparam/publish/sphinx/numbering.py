"""Gives figures, tables, equations and theorems the numbers that they have in the thesis.

A label that ends in a number, such as ``figure-2.4`` or ``theorem-2``, gets that number. Anything
else is ours, and gets its chapter's number and a letter, so that the two can never collide.
"""

import re
from collections.abc import Iterator
from itertools import count
from string import ascii_uppercase
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

_PINNED = re.compile(r"(?:equation-)?[a-z]+-(\d+(?:[-.]\d+)*)")


def pin_numbers(_: Sphinx, env: BuildEnvironment) -> list[str]:
    for page, kinds in env.toc_fignumbers.items():
        chapter = re.findall(r"^\d+", env.titles[page].astext())
        for kind, items in kinds.items():
            numbers: dict[str, Any] = items
            place = count()
            for label in numbers:
                numbers[label] = numbered(label, kind, chapter, place)
    return []


def numbered(label: str, kind: str, chapter: list[str], place: Iterator[int]) -> tuple[str, ...]:
    """The parts of an item's number. `place` counts our own items of its kind."""
    if pinned := _PINNED.fullmatch(label):
        return tuple(re.split(r"[-.]", pinned[1]))
    if kind == "exercise":  # the sources have none to collide with
        return *chapter, str(next(place) + 1)
    return *chapter, ascii_uppercase[next(place)]
