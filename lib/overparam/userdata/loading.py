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
from overparam.userdata import files
from overparam.userdata.dataset import Dataset, aligned, dataset, require_header, transposed
from overparam.userdata.labels import Labels
from overparam.userdata.table import Table, flag, key, require_size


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
        table, ignore = self._table(data, y), self.ignore
        if self.transpose:
            if self.header:
                require_header(table, None)
            ignore = [name for name in ignore if key(name) not in map(key, table.names)]
            table = transposed(table, self.ignore)
        if len(table.columns[0]) < (1 if like else 2):
            raise InputError(f"Two classes need two rows, and there are {len(table.columns[0])}.")
        texts = (cell for each in table.columns if each.dtype == object for cell in each)
        require_size(size=sum(len(cell) for cell in texts if isinstance(cell, str | bytes)))
        label = "label" if table.first_index is not None else self.label
        if y is None and label is None:
            raise InputError(
                f"Give an array of labels, name their column with {flag('label')}, or their file "
                f"with {flag('test_labels' if like else 'labels')}."
            )
        target = table.column(label, "for the labels") if y is None else None
        if self.header and not self.transpose:
            require_header(table, target)
        source = self._separate(y, table) if target is None else table
        labels = Labels.of(source, -1 if target is None else target)
        present = [name for name in ignore if not like or key(name) in map(key, table.names)]
        unwanted = {target, *(table.column(name, "to ignore") for name in present)}
        if y is not None and label is not None:  # labels that the data also hold are no feature
            unwanted |= {j for j, name in enumerate(table.names) if key(name) == key(label)}
        kept = like.names if like else [table.names[table.column(n, "to keep")] for n in self.keep]
        columns = [j for j in range(len(table.names)) if j not in unwanted]
        found = dataset(table, labels, columns, set(kept), self.decimal)
        if source is not table and source.row_names is not None and found.row_names:
            theirs, ours = ([*map(key, each)] for each in (source.row_names, found.row_names))
            if theirs != ours and sorted(theirs) == sorted(ours):
                raise InputError("The labels name the rows in another order than the data do.")
        return (
            replace(found, X=aligned(found, like, table.first_index is not None)) if like else found
        )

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

    def _separate(self, y: Any, data: Table) -> Table:
        """A table whose last column has a label for each row. A file's length shows its heading."""
        rows, is_file = len(data.columns[0]), isinstance(y, str | os.PathLike)
        if not is_file:
            cells = np.asarray(y)
            table = Table(["(labels)"], [cells[:, 0] if cells.shape[1:] == (1,) else cells], 0)
        elif self.label is not None:
            table = files.read(Path(y), str(self.label), True, self.encoding, None)
            j = table.column(self.label, "for the labels")
            table.names[1:], table.columns[1:] = [table.names[j]], [table.columns[j]]
        else:
            table = files.read(Path(y), None, False, self.encoding, None, marks="\t;|,")
            if table.lines is not None and len(table.lines) == 1:  # all labels on one line
                table = Table(["1"], [np.array(" ".join(np.hstack(table.columns)).split())])
        if table.lines is not None and len(table.lines) == rows + 1:
            heading, *others = map(key, table.columns[-1])
            if heading not in others or table.columns[0][0] == "":
                table = replace(
                    table, columns=[c[1:] for c in table.columns], lines=table.lines[1:]
                )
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
