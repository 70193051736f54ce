"""A table with a row for each feature, turned upright together with its names."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from overparam.errors import InputError
from overparam.userdata.reading.headings import says_id
from overparam.userdata.reading.names import Names
from overparam.userdata.reading.naming import row_names
from overparam.userdata.reading.numerals import is_blank, is_missing, is_text, number
from overparam.userdata.reading.table import Table
from overparam.userdata.reading.text import flag, listed, quoted


def transposed(table: Table, ignored: list[int], kept: Container[int]) -> Table:
    """The header names the points. An index, or a column that is no point, names the features."""
    if table.is_svmlight:
        raise InputError(f"svmlight has a line for each point, so leave out {flag('transpose')}.")
    if table.columns[0].ndim == 2:
        turned = [table.columns[0].T]
        return replace(
            table, columns=turned, row_names=table.column_names, column_names=table.row_names
        )
    points = [j for j in range(len(table.names)) if j not in ignored and not is_blank(table, j)]
    features = row_names(table, ignored)
    if points and _names_the_features(table, points[0]):
        j = points.pop(0)
        features.insert(0, Names(table.columns[j], table.names[j]))
    if not points:
        raise InputError(f"No column of numbers is left to read with {flag('transpose')}.")
    _require_no_annotation(table, points)
    # An ignored column of numbers may be a point, unless it stands first under a heading.
    first = table.columns[0] if table.column_names else None
    given = [each for each in features if not each.automatic and (each.sure or each.cells is first)]
    if not given and points[0] not in kept:
        _require_no_numeric_names(table, points)
    cells = np.stack([table.columns[j] for j in points])
    return replace(
        table,
        names=given[0].texts if given else [str(i + 1) for i in range(cells.shape[1])],
        columns=[*cells.T],
        lines=None,
        plain=(),
        row_names=[each.take(points) for each in table.column_names],
        column_names=features,
    )


def _names_the_features(table: Table, j: int) -> bool:
    cells = table.columns[j]
    if says_id(table.names[j]) and (table.lines is not None or _whole_numbers(table, j)):
        return True
    return 2 * sum(map(is_text, cells)) > len(cells)


def _whole_numbers(table: Table, j: int) -> list[float]:
    """A column's numbers, if all are whole. A row of labels may put text among them."""
    values = [value for value in map(number, table.columns[j]) if np.isfinite(value)]
    return values if all(value.is_integer() for value in values) else []


def _require_no_annotation(table: Table, points: list[int]) -> None:
    def holds_text(j: int) -> bool:
        top = table.columns[j][:100]
        return all(is_text(cell) or is_missing(cell) for cell in top) and any(map(is_text, top))

    if texts := [table.names[j] for j in points if holds_text(j)]:
        raise InputError(
            f"The columns {listed(texts)} hold text, so they are annotation and no points. Leave "
            f"out each with {flag('ignore')}, and any annotation in numbers too. The columns are "
            f"{listed([table.names[j] for j in points])}."
        )


def _require_no_numeric_names(table: Table, points: list[int]) -> None:
    """Genes often go by numbers, which would pass for one more point."""
    has_header = any(not each.automatic for each in table.column_names)
    values = _whole_numbers(table, points[0])
    if not has_header or len(values) < 3 or min(values) < 1:
        return
    if len(set(values)) == len(values) or not _whole_numbers(table, points[-1]):
        raise InputError(
            f"Column {quoted(table.names[points[0]])} holds whole numbers that could name the "
            f"features. If they do, give it to {flag('ignore')}; if it is a point, to "
            f"{flag('keep')}."
        )
