"""Which of the columns that are neither features nor labels could name the rows."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from overparam.userdata.reading.headings import says_id
from overparam.userdata.reading.names import Names
from overparam.userdata.reading.numerals import is_text, is_vector
from overparam.userdata.reading.table import Table


def row_names(table: Table, columns: Iterable[int]) -> list[Names]:
    """The table's index, and the names in these columns."""
    found = (column_as_names(table.names[j], table.columns[j]) for j in columns)
    return [*table.row_names, *filter(None, found)]


def column_as_names(heading: str, cells: NDArray[Any]) -> Names | None:
    if cells.ndim != 1 or is_vector(cells[0]):
        return None
    sure = says_id(heading) or any(map(is_text, cells[:100]))
    names = Names(cells, heading, sure)
    return names if (sure or names.are_whole) and names.mostly_differ else None
