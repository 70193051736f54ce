"""Text files and worksheets, which are rows of cells under a header that may follow a title."""

import contextlib
import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

import numpy as np

from overparam.errors import InputError
from overparam.userdata.reading.headings import says_id
from overparam.userdata.reading.names import Names
from overparam.userdata.reading.numerals import number
from overparam.userdata.reading.table import MOST_BYTES, MOST_CELLS, Table, require_size
from overparam.userdata.reading.text import flag, key

TITLE_LINES = 50  # the header must come within these


@contextlib.contextmanager
def _long_cells() -> Iterator[None]:
    """A vector can pass the limit on a cell, which `csv` keeps for the whole process."""
    usual = csv.field_size_limit(MOST_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(usual)


@_long_cells()
def delimited(file: IO[str], label: str | None, header: bool, marks: str = "\t;|, ") -> Table:
    """The delimiter is the one that makes the label a column's name, or else the first in use."""
    top, tops = file.readlines(2**20)[:TITLE_LINES], {}
    if "\0" in top[0]:
        raise UnicodeError
    for mark in marks:
        require_size(top[-1].count(mark))
        tops[mark] = [row for _, row in _rows(top, mark) if filled(row)]
    starts = {
        mark: find_header(rows, label) for mark, rows in tops.items() if label and mark != " "
    }
    named = {mark: len(tops[mark][i]) for mark, i in starts.items() if i is not None}
    in_use = (m for m, rows in tops.items() if 2 * sum(len(row) > 1 for row in rows) > len(rows))
    mark = max(named, key=named.__getitem__) if named else next(in_use, "\t")
    width = min(map(len, tops[mark][-3:]), default=1)
    file.seek(0)
    lines = (line for line in file if line.strip(f"{mark} \n"))
    require_size(width * (sum(1 for _ in islice(lines, MOST_CELLS // width + 2)) - 1))
    file.seek(0)
    table = below_header(_rows(file, mark, width), label, header, mark)
    cells: Any = table.columns[0].base  # all the columns
    marked = (np.strings.find(cells, ",") >= 0) | (np.strings.find(cells, "_") >= 0)
    table.plain, table.semicolons = {*np.flatnonzero(~marked.any(axis=0)).tolist()}, mark == ";"
    return table


def below_header(
    rows: Iterator[tuple[int, Any]], label: str | None, header: bool, delimiter: str | None
) -> Table:
    """From rows with their line numbers. A worksheet has no delimiter, nor empty last cells."""
    rows = ((line, list(row)) for line, row in rows if any(map(str.strip, map(str, row))))
    top = list(islice(rows, TITLE_LINES))
    starts = (find_header([row for _, row in top], each) for each in (label, None))
    start = next((each for each in starts if each is not None), 0) * header
    if not (first := [row for _, row in top[start + header :]]):
        turned = f" If the labels are a row, use {flag('transpose')}." * (start > 0)
        raise InputError(f"The file has no rows of data below its header.{turned}")
    is_sheet = delimiter is None
    widest = max(map(len, first)) if is_sheet else len(first[0])
    names = [*map(str, top[start][1] if header else range(1, widest + 1))]
    if all(len(row) == len(names) + 1 and filled(row[-1:]) for row in first):
        names.insert(len(names) if is_sheet else 0, "")  # R writes no heading over its row names
    of: Any = object if is_sheet else np.dtypes.StringDType()
    width, body = len(names), chain(top[start + header :], rows)
    parts: list[tuple[Any, Any]] = []
    while part := list(islice(body, 1 + 30_000 // width)):
        require_size(width * len(part) * len(parts))
        for line, row in (each for each in part if len(each[1]) != width):
            if filled(row[width:]) or (header and not is_sheet and filled(names[len(row) :])):
                require_size(line * len(row))
                advice = "If it is a note or a total, remove it."
                if delimiter == "," and len(row) > width:
                    advice += " If numbers have decimal commas, use semicolons between cells."
                raise InputError(
                    f"Line {line} has {len(row)} cells, where {width} are expected. {advice}"
                )
            row[:] = (row + [""] * width)[:width]
        parts.append((np.array([row for _, row in part], of), np.array([line for line, _ in part])))
    cells, lines = (np.concatenate(each) for each in zip(*parts, strict=True))
    note = f"The header is on line {top[start][0]}; the lines above were skipped."
    given, notes = [Names(names)] if header else [], [note] if start > 0 else []
    return Table(names, [*cells.T], lines=lines, column_names=given, notes=notes)


def find_header(top: Sequence[Sequence[object]], label: str | None) -> int | None:
    """The first row that names the label, if there is one, unless a much fuller row does too."""
    wanted, widest, counts = key(label), max(map(len, top), default=0), {}
    for i, row in enumerate(top):
        if len(row) > 1 and (label is None or wanted in map(key, row)):
            counts[i] = filled(row)
            if counts[i] >= widest - 1:
                break  # no row can be much fuller, and reading the rest of a wide file is slow
    return next((i for i, count in counts.items() if count >= max(counts.values()) - 1), None)


def require_header(table: Table, target: int | None) -> None:
    """In a file with no header, the first row of data would pass for one."""
    others = np.array([number(name) for j, name in enumerate(table.names[:500]) if j != target])
    numeric, steps = np.isfinite(others), np.diff(others[np.isfinite(others)]).round(9)
    regular = len(steps) and (np.isin(steps, (1, 2)).all() or np.ptp(steps) == 0 < steps[1:].sum())
    if target is None:
        doubtful = 2 * numeric.sum() >= len(others) and not says_id(table.names[0])
    else:
        name, cells = table.names[target], table.columns[target]
        doubtful = numeric.all() and (np.isfinite(number(name)) or key(name) in map(key, cells))
    if table.lines is not None and doubtful and not regular:
        otherwise = (
            " If the numbers are names, head the first column 'id'." if target is None else ""
        )
        raise InputError(
            f"The file seems to have no header. If so, read it with {flag('header')}.{otherwise}"
        )


def filled(row: Iterable[object]) -> int:
    return sum(map(bool, map(str.strip, map(str, row))))


def _rows(lines: Iterable[str], mark: str, width: int = 0) -> Iterator[tuple[int, list[str]]]:
    tidy = (line.strip().removeprefix("# ") + "\n" for line in lines) if mark == " " else lines
    reader, line = csv.reader(tidy, delimiter=mark, skipinitialspace=True), 0
    for row in reader:
        for cell in row if width > 1 and reader.line_num > line + 1 else ():
            # Between two stray quotation marks, whole rows would vanish into one cell.
            if cell.count(mark) >= (width - 1) * len([*filter(None, cell.split("\n")[1:])]) > 0:
                raise InputError(
                    f"A quotation mark on line {line + 1} opens a cell that swallows the rows up "
                    f"to line {reader.line_num}. Remove the mark."
                )
        yield (line := reader.line_num), row
