"""Text files and worksheets, which are rows of cells under a header that may follow a title."""

import contextlib
import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

import numpy as np

from overparam.errors import InputError
from overparam.userdata.reading.table import MOST_CELLS, Table, flag, key, require_size

TITLE_LINES = 50  # the header must come within these


def delimited(file: IO[str], label: str | None, header: bool, marks: str = "\t;|, ") -> Table:
    """The delimiter is the one that makes the label a column's name, or else the first in use."""
    top, tops = file.readlines(2**20)[:TITLE_LINES], {}
    if "\0" in top[0]:
        raise UnicodeError
    for mark in marks:
        require_size(top[-1].count(mark))
        with contextlib.suppress(csv.Error):  # a wrong delimiter can make one huge cell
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
    table = below_header(_rows(file, mark, width), label, header, np.dtypes.StringDType())
    cells: Any = table.columns[0].base  # all the columns
    marked = (np.strings.find(cells, ",") >= 0) | (np.strings.find(cells, "_") >= 0)
    table.plain, table.semicolons = {*np.flatnonzero(~marked.any(axis=0)).tolist()}, mark == ";"
    return table


def below_header(
    rows: Iterator[tuple[int, Any]], label: str | None, header: bool, of: Any
) -> Table:
    """From rows with their line numbers. The cells get the dtype `of`."""
    rows = ((line, list(row)) for line, row in rows if any(map(str.strip, map(str, row))))
    top = list(islice(rows, TITLE_LINES))
    starts = (find_header([row for _, row in top], each) for each in (label, None))
    start = next((each for each in starts if each is not None), 0) * header
    if not (first := [row for _, row in top[start + header :]]):
        turned = f" If the labels are a row, use {flag('transpose')}." * (start > 0)
        raise InputError(f"The file has no rows of data below its header.{turned}")
    names = [*map(str, top[start][1] if header else range(1, len(first[0]) + 1))]
    if all(len(row) == len(names) + 1 and filled(row[-1:]) for row in first):
        names.insert(0, "")  # R writes no heading over its row names
    width, body = len(names), chain(top[start + header :], rows)
    parts: list[tuple[Any, Any]] = []
    while part := list(islice(body, 1 + 30_000 // width)):
        require_size(width * len(part) * len(parts))
        for line, row in (each for each in part if len(each[1]) != width):
            if filled(row[width:]) or filled(names[len(row) :] * header):
                require_size(line * len(row))
                raise InputError(
                    f"Line {line} has {len(row)} cells, where {width} are expected. If it is a "
                    "note or a total, remove it. If numbers have decimal commas, use semicolons "
                    "between cells."
                )
            row[:] = (row + [""] * width)[:width]
        parts.append((np.array([row for _, row in part], of), np.array([line for line, _ in part])))
    cells, lines = (np.concatenate(each) for each in zip(*parts, strict=True))
    note = f"The header is on line {top[start][0]}; the lines above were skipped."
    return Table(names, [*cells.T], lines=lines, notes=[note] * (start > 0))


def find_header(top: Sequence[Sequence[object]], label: str | None) -> int | None:
    """The first row that names the label, if there is one, unless a much fuller row does too."""
    wanted, widest, counts = key(label), max(map(len, top), default=0), {}
    for i, row in enumerate(top):
        if len(row) > 1 and (label is None or wanted in map(key, row)):
            counts[i] = filled(row)
            if counts[i] >= widest - 1:
                break  # no row can be much fuller, and reading the rest of a wide file is slow
    return next((i for i, count in counts.items() if count >= max(counts.values()) - 1), None)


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
