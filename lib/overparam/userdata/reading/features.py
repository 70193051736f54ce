"""From a table to its features. Whatever is left out or looks doubtful gets a note."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from overparam.errors import InputError
from overparam.models.arrays import Array
from overparam.userdata.reading.labels import Labels
from overparam.userdata.reading.numerals import decimal_mark, is_missing, number, numbers
from overparam.userdata.reading.table import Table, flag, key, listed, quoted, require_size

_UNNAMED = re.compile(r"(unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.\d+)?")
_COUNTER = re.compile(
    r"#|(.*[ _.-])?id|index|idx|level_0|"
    r"(row|sample|obs|case|record|line|no|nr)[ _.]?(id|no|nr|number|index)?\.?"
)
_SERIAL = re.compile(r".*[ _.-](number|num|no|nr|code)\.?")  # if it is long: "copy number" is not
_QUANTITY = re.compile(r"\W*\d[\d.,' ]*(e[-+]?\d+)?(\D*| .*)")  # such as $3.50 or 12 mg/dL


@dataclass(frozen=True, eq=False)
class Dataset:
    X: Array
    labels: Labels
    names: list[str]
    row_names: list[str] | None
    first_row: int
    notes: list[str]


def dataset(
    table: Table, labels: Labels, columns: list[int], kept: set[str], decimal: str | None
) -> Dataset:
    """The features among `columns`. Those whose names are `kept` are not taken for row numbers."""
    decimal, blocks, names = decimal or decimal_mark(table, columns), [], []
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
            blocks.append(values)
    if not names:
        raise InputError("No column of features is left. " + " ".join(table.notes))
    require_size(len(names) * len(blocks[0]))
    row_names = None if table.row_names is None else [str(n).strip() for n in table.row_names]
    return Dataset(np.column_stack(blocks), labels, names, row_names, table.first_row, table.notes)


def transposed(table: Table, ignore: Sequence[object]) -> Table:
    """The header names the rows, and a first column that is no numbers names the features."""
    kept = [j for j, name in enumerate(table.names) if key(name) not in map(key, ignore)]
    first, heading = table.columns[kept[0]], table.names[kept[0]]
    if first.ndim == 2:
        return replace(table, columns=[first.T, *table.columns[1:]])
    named = _is_counter(heading) or not np.isfinite([*map(number, first[:100])]).any()
    names = [*map(str, first if named else range(1, len(first) + 1))]
    cells = np.stack([table.columns[j] for j in kept[named:]])
    rows = [table.names[j] for j in kept[named:]]
    return replace(table, names=names, columns=[*cells.T], lines=None, plain=(), row_names=rows)


def require_header(table: Table, target: int | None) -> None:
    """In a file with no header, the first row of data would pass for one."""
    others = np.array([number(name) for j, name in enumerate(table.names[:500]) if j != target])
    numeric, steps = np.isfinite(others), np.diff(others[np.isfinite(others)]).round(9)
    regular = len(steps) and (np.isin(steps, (1, 2)).all() or np.ptp(steps) == 0 < steps[1:].sum())
    if target is None:
        doubtful = 2 * numeric.sum() >= len(others)
    else:
        name, cells = table.names[target], table.columns[target]
        doubtful = numeric.all() and (np.isfinite(number(name)) or key(name) in map(key, cells))
    if table.lines is not None and doubtful and not regular:
        raise InputError(f"The file seems to have no header. If so, read it with {flag('header')}.")


def aligned(test: Dataset, train: Dataset, sparse: bool) -> Array:
    """The test set's features in the training set's order. A sparse file may lack the last."""
    if test.names == train.names:
        return test.X
    places = {key(name): j for j, name in enumerate(test.names)}
    wanted = [places.pop(key(name), -1) for name in train.names]
    absent = [name for name, j in zip(train.names, wanted, strict=True) if j < 0 and not sparse]
    if odd := absent or [*places]:
        raise InputError(
            f"Only one of the training and the test set has the columns {listed(odd)}."
        )
    return np.column_stack([test.X, np.zeros(len(test.X))])[:, wanted]


def _is_feature(table: Table, j: int, values: Array, alone: bool) -> bool:
    name, cells, finite = table.names[j], table.columns[j], np.isfinite(values)
    unnamed, called = _UNNAMED.fullmatch(key(name)), f"Column {quoted(name)}"
    if unnamed and all(map(is_missing, cells)):
        return False
    whole = finite.all() and values[0] % 1 == 0 and not (values % 1).any()
    counts = whole and len(np.unique(values)) == len(values)
    serial = counts and values.min() >= 1e5 and _SERIAL.fullmatch(_words(name))
    if (
        serial
        or (counts and _is_counter(name))
        or (not finite.any() and _are_names(cells.tolist()))
    ):
        which = f"Column {j + 1}" if unnamed else called
        table.notes.append(f"{which} names or numbers the rows, and was left out.")
        if table.row_names is None and not (counts and unnamed):
            table.row_names = cells.tolist()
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


def _words(name: str) -> str:
    return key(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))  # PatientID


def _is_counter(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(key(name)) or _COUNTER.fullmatch(_words(name)))


def _are_names(cells: list[object]) -> bool:
    texts = {key(cell) for cell in cells if isinstance(cell, str) and not is_missing(cell)}
    return len(texts) == len(cells) and not any(map(_QUANTITY.fullmatch, texts))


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
