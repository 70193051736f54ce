"""Cells as numbers. What is no number becomes NaN, for the caller to name."""

import contextlib
import re
from typing import Any

import numpy as np

from overparam.errors import InputError
from overparam.numerics.arrays import Array
from overparam.userdata.reading.headings import is_unnamed
from overparam.userdata.reading.table import Table, require_size
from overparam.userdata.reading.text import flag, key, quoted

_MISSING = {"", "na", "n/a", "#n/a", "nan", "nat", "<na>", "null", "?"}
_TRUTHS = {"true": 1.0, "false": 0.0}
_WITH_MARK = {mark: re.compile(rf"\s*[-+−]?[\d.,\s]*\{mark}\d*([eE][-+]?\d+)?\s*") for mark in ".,"}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?")
    for mark, other in (".,", ",.")
}
_VECTOR = re.compile(r"\s*[\[{]\s*([-+\d.e]+[\s,]+[-+\d.]|np\.)")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")  # as NumPy 2 prints those in a list
_OTHER = {".": ",", ",": "."}


def is_missing(cell: object) -> bool:
    return cell is None or key(cell) in _MISSING


def is_text(cell: object) -> bool:
    """Whether it holds something, which is no number with either decimal mark."""
    return all(np.isnan(number(cell, mark)) for mark in ".,") and not is_missing(cell)


def is_blank(table: Table, j: int) -> bool:
    """Whether a column has neither heading nor cells, as after a delimiter that ends each line."""
    return is_unnamed(table.names[j]) and all(map(is_missing, table.columns[j]))


def is_vector(cell: object) -> bool:
    return isinstance(cell, list | np.ndarray) or bool(_VECTOR.match(str(cell)))


def number(cell: object, decimal: str = ".") -> float:
    if isinstance(cell, int | float | np.integer | np.floating | np.bool_):
        return float(cell)
    text, grouping = key(cell).replace("−", "-"), _OTHER[decimal]
    if _GROUPED[grouping].fullmatch(text.replace(" ", grouping)):  # 1,200.5 or 1 200.5
        text = text.replace(grouping, "").replace(" ", "")
    if grouping in text or "_" in text:  # Python would read the name 1_2 as twelve
        return np.nan
    try:
        return float(text.replace(decimal, "."))
    except ValueError:
        return _TRUTHS.get(text, np.nan)


def numbers(table: Table, j: int, decimal: str) -> Array:
    """A column, which is a block of them if it holds a matrix or a vector in each cell."""
    column = table.columns[j]
    if column.dtype.kind in "biuf":
        return column.astype(float, copy=False)
    with contextlib.suppress(TypeError, ValueError):  # most columns are clean, and this is faster
        if decimal == "." and j in table.plain:
            return column.astype(float)
        if decimal == "," and max(np.strings.find(column, mark).max() for mark in "._") < 0:
            return np.strings.replace(column, ",", ".").astype(float)
    cells = column.ravel().tolist()
    if is_vector(cells[0]):
        return _vectors(table, j, cells)
    return np.array([number(cell, decimal) for cell in cells]).reshape(column.shape)


def decimal_mark(table: Table, columns: list[int]) -> str:
    """The mark that the text cells use. If they could be read either way, ask."""

    def with_mark(mark: str) -> list[tuple[int, int, str]]:
        return [
            (row, j, cell.strip())
            for j in columns
            if table.columns[j].dtype.kind in "OTU" and (mark == "." or j not in table.plain)
            for row, cell in enumerate(table.columns[j].tolist())
            if type(cell) is str and mark in cell and _WITH_MARK[mark].fullmatch(cell)
        ]

    commas = with_mark(",")
    points = with_mark(".") if commas or table.semicolons else []
    mark, marked = (",", commas) if commas else (".", points)
    grouped = all(_GROUPED[mark].fullmatch(cell) for *_, cell in marked)
    mixed = commas and points and not any("." in cell for *_, cell in commas)
    for row, j, cell in (min(commas, points, key=len) if mixed else marked * grouped)[:1]:
        doubt = "but other cells have another mark" if mixed else "which could be read two ways"
        raise InputError(
            f"{table.place(row, j)} holds {quoted(cell)}, {doubt}: it may mark decimals or "
            f"thousands. Mend the cell, or give the decimal mark with {flag('decimal')}."
        )
    return mark


def _vectors(table: Table, j: int, cells: list[Any]) -> Array:
    rows: list[Array] = []
    try:
        for cell in cells:
            entries = _entries(cell) if type(cell) is str else cell
            rows.append(np.array(entries, dtype=float).reshape(len(rows[0]) if rows else -1))
            require_size(rows[0].size * len(cells))
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(
            f"{table.place(len(rows), j)} holds {quoted(cell)}, which is no whole vector of the "
            f"column's length. Mend the cell, or leave the column out with {flag('ignore')}."
        ) from None
    return np.array(rows)


def _entries(vector: str) -> list[str]:
    return _NUMPY_SCALAR.sub(r"\1", vector).strip("[]{} ").replace(",", " ").split()
