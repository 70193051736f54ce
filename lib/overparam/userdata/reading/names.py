"""One way in which a table names its rows, or its columns. It may have several, or none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd
from numpy.typing import NDArray

from overparam.userdata.reading.headings import is_unnamed, says_position
from overparam.userdata.reading.text import key, spelt


@dataclass(eq=False)
class Names:
    cells: Sequence[object] | NDArray[Any]
    heading: str = ""
    sure: bool = True  # False for whole numbers that could as well be measurements
    automatic: bool = False  # the 0, 1, 2, ... that pandas gives to a frame without names

    def __post_init__(self) -> None:
        self.heading = "" if is_unnamed(self.heading) else self.heading

    def take(self, places: Sequence[int]) -> Self:
        return replace(self, cells=[self.cells[i] for i in places])

    @cached_property
    def texts(self) -> list[str]:
        return [spelt(cell) for cell in self.cells]

    @cached_property
    def keys(self) -> set[str]:
        return set(self.texts if self.are_whole else map(key, self.texts))

    @property
    def mostly_differ(self) -> bool:
        """A few repeats are faults among names. Many make a column of categories."""
        return 2 * len(self.keys) > len(self.cells)

    @cached_property
    def are_whole(self) -> bool:
        return all(map(str.isdecimal, self.texts))

    @cached_property
    def count_up(self) -> bool:
        return self.are_whole and _counts_up([int(text) for text in self.texts])

    @cached_property
    def are_numbering(self) -> bool:
        """Whether they would count up, if sorted."""
        return self.are_whole and _counts_up(sorted(int(text) for text in self.texts))

    @property
    def are_positions(self) -> bool:
        """Whether they are mere row numbers, as any two tables may share."""
        return self.automatic or (says_position(self.heading) and self.are_numbering)


def of_index(index: "pd.Index[Any]") -> list[Names]:
    if index.nlevels > 1:
        levels = (of_index(index.get_level_values(i))[0] for i in range(index.nlevels))
        return [Names(index.to_numpy()), *(each for each in levels if each.mostly_differ)]
    if index.name is None and index.equals(pd.RangeIndex(len(index))):
        return [Names(range(len(index)), automatic=True)]
    if isinstance(index, pd.DatetimeIndex):
        index = index.astype(str)  # as pandas writes them to a file
    return [Names(index.to_numpy(), "" if index.name is None else str(index.name))]


def _counts_up(numbers: list[int]) -> bool:
    return any(numbers == [*range(first, first + len(numbers))] for first in (0, 1))
