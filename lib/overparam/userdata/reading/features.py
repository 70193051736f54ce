"""From a table to its features. Whatever is left out or looks doubtful gets a note."""

import re
from typing import NamedTuple

import numpy as np

from overparam.errors import InputError
from overparam.numerics.arrays import Array
from overparam.userdata.reading.headings import is_unnamed, says_id, says_serial
from overparam.userdata.reading.names import Names
from overparam.userdata.reading.numerals import decimal_mark, is_blank, is_missing, numbers
from overparam.userdata.reading.table import Table, require_size
from overparam.userdata.reading.text import flag, key, quoted, spelt

_QUANTITY = re.compile(r"\W*\d[\d.,' ]*(e[-+]?\d+)?(\D*| .*)")  # such as $3.50 or 12 mg/dL
# Numbers as a program prints them: array([1, 2]), np.float64(0.5), [nan, 1], {"a": 1} or 0.5;1.5
_PRINTED = re.compile(
    r"[\w.]*\(\[|np\.\w+\(|[\[{].*[,:].*[\]}]$|\W*\d*\.\d+\W+\d*\.\d|\w*[\[(]-?[\d.]+,"
)


class Features(NamedTuple):
    X: Array
    names: list[str]
    column_names: list[Names]
    used: list[int]  # the columns of the table
    left_out: list[int]


def features(table: Table, columns: list[int], kept: set[str], decimal: str | None) -> Features:
    """The features among `columns`. Those whose names are `kept` are not taken for row numbers."""
    decimal, blocks, names, left_out = decimal or decimal_mark(table, columns), {}, [], []
    for j in columns:
        values, name = numbers(table, j, decimal), table.names[j]
        if values.ndim == 2 or name in kept or _is_feature(table, j, values, len(columns) == 1):
            if not np.isfinite(values).all():
                raise _bad_cell(table, j, values)
            first = 1 if table.first_index is None else table.first_index
            places = range(first, first + values.size // len(values))
            names += (
                [name] if values.ndim == 1 else [f"{name}[{k}]" if name else str(k) for k in places]
            )
            blocks[j] = values
        else:
            left_out.append(j)
    if not names:
        raise InputError("No column of features is left. " + " ".join(table.notes))
    require_size(len(names) * len(table.columns[0]))
    used, X = [*blocks], np.column_stack([*blocks.values()])
    _require_no_total(X, names, kept)
    return Features(X, names, _column_names(table, used, names), used, left_out)


def _require_no_total(X: Array, names: list[str], kept: set[str]) -> None:
    for j, name in enumerate(names):
        is_called_so = key(name) in ("total", "sum", "grand total") and name not in kept
        if is_called_so and np.allclose(2 * X[:, j], X.sum(axis=1), rtol=1e-4):
            raise InputError(
                f"{quoted(name)} is the sum of the other features. Leave it out with "
                f"{flag('ignore')}, or use it as a feature with {flag('keep')}."
            )


def _column_names(table: Table, used: list[int], names: list[str]) -> list[Names]:
    if table.columns[used[0]].ndim == 2:
        return table.column_names
    if len(names) > len(used):  # the entries of a vector go by its heading
        return [Names(names)] if table.column_names else []
    return [each.take(used) for each in table.column_names]


def _is_feature(table: Table, j: int, values: Array, alone: bool) -> bool:
    name, cells, finite = table.names[j], table.columns[j], np.isfinite(values)
    unnamed, called = is_unnamed(name), f"Column {quoted(name)}"
    if is_blank(table, j):
        return False
    whole = finite.all() and values[0] % 1 == 0 and not (values % 1).any()
    counts = whole and len(np.unique(values)) == len(values)
    serial = counts and values.min() >= 1e5 and says_serial(name)
    if (
        serial
        or (counts and says_id(name))
        or (not finite.any() and _are_names(name, cells.tolist()))
    ):
        which = f"Column {j + 1}" if unnamed else called
        table.notes.append(f"{which} names or numbers the rows, and was left out.")
        return False
    if unnamed and finite.any() and not (alone or key(name).startswith(("_", "."))):
        raise InputError(f"Column {j + 1} has values but no name. Name it, or remove it.")
    if counts and not alone and len(values) >= 5 and (np.diff(values) == 1).all():
        raise InputError(
            f"{called} counts up by one, like a row number. Leave it out with {flag('ignore')}, or "
            f"use it as a feature with {flag('keep')}."
        )
    if counts and (np.ptp(values) < len(values) or (len(values) >= 8 and min(np.diff(values)) > 0)):
        table.notes.append(f"{called} could be a row number, but was used as a feature.")
    return True


def _are_names(heading: str, cells: list[object]) -> bool:
    texts = {
        spelt(cell) for cell in cells if isinstance(cell, str | bytes) and not is_missing(cell)
    }
    if len(texts) < len(cells) or any(map(_PRINTED.match, texts)):
        return False
    return says_id(heading) or not any(_QUANTITY.fullmatch(key(text)) for text in texts)


def _bad_cell(table: Table, j: int, values: Array) -> InputError:
    (row, *entry), *others = np.argwhere(~np.isfinite(values))[:10_000]
    cell = values[row, entry[0]] if entry else table.columns[j][row]
    fault = (
        "is missing" if is_missing(cell) else f"holds {quoted(cell)}, which is not a finite number"
    )
    return InputError(
        f"{table.place(row, j)}{''.join(f', entry {k + 1},' for k in entry)} {fault}."
        f"{' More of its cells have such faults.' * bool(others)} Mend the cell, remove its row, "
        f"or leave the column out with {flag('ignore')}."
    )
