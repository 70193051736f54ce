"""The table on an Excel worksheet."""

import re
import zipfile
from collections.abc import Container, Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from overparam.errors import InputError
from overparam.userdata.reading import grids
from overparam.userdata.reading.table import Table
from overparam.userdata.reading.text import flag, key, listed

_UNCALCULATED = "=(a formula without its value)"


def read(path: Path, label: str | None, header: bool, sheet: str | None) -> Table:
    def is_wanted(name: str) -> bool:
        if sheet is not None:
            return key(name) == key(sheet)
        top = [*islice(_rows(book[name], ()), grids.TITLE_LINES)]
        return grids.find_header(top, label) is not None

    with _opened(path, values=True) as book:
        names = [each.title for each in book.worksheets]
        chosen, label = [*filter(is_wanted, names)], label if header else None
        if len(chosen) > 1 or (sheet is not None and not chosen):
            raise InputError(f"Choose a worksheet with {flag('sheet')}: {listed(chosen or names)}.")
        worksheet = book[(chosen or names)[0]]
        rows = _rows(worksheet, _uncalculated(path, worksheet) if _has_formulas(path) else ())
        return grids.below_header(enumerate(rows, 1), label, header, delimiter=None)


def require_values(table: Table, columns: Iterable[int]) -> None:
    for j in columns:
        cells = table.columns[j]
        if table.lines is not None and cells.dtype == object and _UNCALCULATED in cells:
            raise InputError(
                f"{table.place(cells.tolist().index(_UNCALCULATED), j)} holds a formula, but the "
                "workbook stores no values for its formulas, or only zeros. Recalculate and save "
                "it in Excel or LibreOffice, or put values in place of the formulas."
            )


def _opened(path: Path, values: bool) -> "closing[Any]":
    import openpyxl

    book = openpyxl.load_workbook(path, read_only=True, data_only=values)
    for worksheet in book.worksheets:
        worksheet.reset_dimensions()  # formatting alone can make a sheet claim every cell
    return closing(book)


def _rows(worksheet: Any, uncalculated: Container[tuple[int, int]]) -> Iterator[list[Any]]:
    for i, row in enumerate(worksheet.values):
        cells = ["" if cell is None else cell for cell in row]
        yield [_UNCALCULATED if (i, j) in uncalculated else cell for j, cell in enumerate(cells)]


def _has_formulas(path: Path) -> bool:
    """A glance at the XML, which spares most workbooks two more slow readings."""
    with zipfile.ZipFile(path) as archive:
        return any(re.search(rb"[<:]f[ >]", archive.read(name)) for name in archive.namelist())


def _uncalculated(path: Path, worksheet: Any) -> set[tuple[int, int]]:
    """A program that writes formulas and cannot work them out stores nothing, or 0 for them all."""
    with _opened(path, values=False) as book:
        stored = {
            (i, j): (result.value, result.data_type)
            for i, rows in enumerate(zip(book[worksheet.title].rows, worksheet.rows, strict=True))
            for j, (cell, result) in enumerate(zip(*rows, strict=True))
            if cell.data_type == "f"
        }
    nothing, zero = (None, "n"), (0, "n")
    if set(stored.values()) <= {nothing, zero}:
        return set(stored)
    return {place for place, result in stored.items() if result == nothing}
