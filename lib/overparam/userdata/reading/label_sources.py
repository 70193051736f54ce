"""A file that holds the labels apart from the data."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from overparam.userdata.reading import files
from overparam.userdata.reading.table import Table, key


def read(path: Path, rows: int, label: object, encoding: str) -> Table:
    """The file with its labels as the last column. Its length shows whether it has a heading."""
    if label is not None:
        table = files.read(path, str(label), True, encoding, None)
        j = table.column(label, "for the labels")
        table.names[1:], table.columns[1:] = [table.names[j]], [table.columns[j]]
    else:
        table = files.read(path, None, False, encoding, None, marks="\t;|,")
        if table.lines is not None and len(table.lines) == 1:  # all labels on one line
            return Table(["1"], [np.array(" ".join(np.hstack(table.columns)).split())])
    if table.lines is not None and len(table.lines) == rows + 1:
        heading, *others = map(key, table.columns[-1])
        if heading not in others or table.columns[0][0] == "":
            return replace(table, columns=[c[1:] for c in table.columns], lines=table.lines[1:])
    return table
