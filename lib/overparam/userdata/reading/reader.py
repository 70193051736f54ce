"""A reader's data and labels, from whichever places they come, as one `Dataset`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from overparam.errors import InputError
from overparam.models.arrays import as_choice, as_matrix
from overparam.userdata.reading import files, label_sources
from overparam.userdata.reading.features import (
    Dataset,
    aligned,
    dataset,
    require_header,
    transposed,
)
from overparam.userdata.reading.labels import Labels
from overparam.userdata.reading.table import Table, flag, key, require_size


@dataclass(frozen=True)
class Reader:
    """The options of `check` that say how to read. A test set is read like its training set."""

    label: Any = None
    ignore: Sequence[object] = ()
    keep: Sequence[object] = ()
    header: bool = True
    transpose: bool = False
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None

    def load(self, data: Any, y: Any = None, like: Dataset | None = None) -> Dataset:
        """`y` is an array or a file, or None if the labels are a column of the data."""
        if self.decimal is not None:
            as_choice(self.decimal, name="decimal", choices=".,")
        table, ignore = self._upright(self._table(data, y))
        _require_fit(table, least_rows=1 if like else 2)
        label = "label" if table.is_svmlight else self.label
        if y is None and label is None:
            raise InputError(
                f"Give an array of labels, name their column with {flag('label')}, or their file "
                f"with {flag('test_labels' if like else 'labels')}."
            )
        target = table.column(label, "for the labels") if y is None else None
        if self.header and not self.transpose:
            require_header(table, target)
        source = table if y is None else self._labels(y, len(table.columns[0]))
        labels = Labels.of(source, -1 if target is None else target)
        present = [name for name in ignore if not like or key(name) in map(key, table.names)]
        unwanted = {target, *(table.column(name, "to ignore") for name in present)}
        if y is not None and label is not None:  # labels that the data also hold are no feature
            unwanted |= {j for j, name in enumerate(table.names) if key(name) == key(label)}
        kept = like.names if like else [table.names[table.column(n, "to keep")] for n in self.keep]
        columns = [j for j in range(len(table.names)) if j not in unwanted]
        found = dataset(table, labels, columns, set(kept), self.decimal)
        if source is not table and source.row_names is not None and found.row_names:
            _require_same_order(source.row_names, found.row_names)
        return replace(found, X=aligned(found, like, table.is_svmlight)) if like else found

    def _upright(self, table: Table) -> tuple[Table, Sequence[object]]:
        """The table with a row for each point, and the names in it that are still to ignore."""
        if not self.transpose:
            return table, self.ignore
        if self.header:
            require_header(table, None)
        left = [name for name in self.ignore if key(name) not in map(key, table.names)]
        return transposed(table, self.ignore), left

    def _table(self, data: Any, y: Any) -> Table:
        label = None if self.label is None or y is not None or self.transpose else str(self.label)
        if isinstance(data, str | os.PathLike):
            return files.read(Path(data), label, self.header, self.encoding, self.sheet)
        if not isinstance(data, pd.DataFrame):
            return Table([""], [as_matrix(data)], first_row=0)
        if isinstance(y, pd.Series | pd.DataFrame) and not self.transpose:
            if len(y) == len(data) and not y.index.equals(data.index):
                raise InputError(
                    "y has another index than the data. Align them, or pass y.to_numpy()."
                )
            if isinstance(y, pd.Series) and y.name in data and y.equals(data[y.name]):
                data = data.drop(columns=y.name)  # the labels are no feature
        return Table.of_frame(data, label, first_row=0)

    def _labels(self, y: Any, rows: int) -> Table:
        """A table whose last column has a label for each row."""
        if isinstance(y, str | os.PathLike):
            table = label_sources.read(Path(y), rows, self.label, self.encoding)
        else:
            cells = np.asarray(y)
            table = Table(["(labels)"], [cells[:, 0] if cells.shape[1:] == (1,) else cells], 0)
        if table.columns[-1].shape != (rows,):
            turned = f" If the data have a row for each feature, use {flag('transpose')}."
            raise InputError(
                f"There must be one label for each of {rows:,} rows, but the labels have the shape "
                f"{table.columns[-1].shape}.{turned if not self.transpose else ''}"
            )
        if table.columns[1:]:  # the first may name the rows
            table.row_names = table.columns[0].tolist()
            if self.label is None and (table.columns[2:] or len({*table.row_names}) < rows):
                raise InputError(f"The labels have several columns. Name one with {flag('label')}.")
        return table


def _require_fit(table: Table, least_rows: int) -> None:
    if len(table.columns[0]) < least_rows:
        raise InputError(f"Two classes need two rows, and there are {len(table.columns[0])}.")
    texts = (cell for each in table.columns if each.dtype == object for cell in each)
    require_size(size=sum(len(cell) for cell in texts if isinstance(cell, str | bytes)))


def _require_same_order(of_labels: Sequence[object], of_data: Sequence[object]) -> None:
    theirs, ours = [*map(key, of_labels)], [*map(key, of_data)]
    if theirs != ours and sorted(theirs) == sorted(ours):
        raise InputError("The labels name the rows in another order than the data do.")
