"""`check`: does the SVM equal least squares on the reader's own data?"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from overparam.errors import InputError
from overparam.models.arrays import as_choice, as_matrix
from overparam.models.kernels import Kernel
from overparam.userdata import files
from overparam.userdata.comparison import diagnose
from overparam.userdata.dataset import Dataset, dataset
from overparam.userdata.diagnosis import Diagnosis
from overparam.userdata.table import Table, require_size

LARGEST_SIDE = 3000  # of the rows or the features, whichever are fewer; of the rows, with a kernel


def check(
    data: ArrayLike | pd.DataFrame | str | os.PathLike[str],
    y: ArrayLike | None = None,
    *,
    label: object = None,
    positive: object = None,
    ignore: Sequence[object] = (),
    keep: Sequence[object] = (),
    intercept: bool = False,
    kernel: str = "linear",
    gamma: float | None = None,
    degree: int = 3,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> Diagnosis:
    """Compare the hard-margin SVM with minimum-norm least squares on your own data.

    Nothing is centred or scaled.

    Parameters
    ----------
    data : array, DataFrame or path
        A row for each point.
    y : array of shape (n,), optional
        Labels of any kind. Give either these or `label`.
    label : str, optional
        The column of labels.
    positive : label, optional
        The class to set against the rest. Of two, the default is the later in order.
    ignore, keep : list of str
        Columns to leave out, and columns that are features although they look like row numbers.
    intercept : bool
        Whether both learners have one.
    kernel : {"linear", "poly", "rbf"}
        It is ``x . z``, ``(gamma x . z + 1) ** degree`` or ``exp(-gamma |x - z|^2)``.
    gamma : float, optional
        By default, 1 over the median squared length (poly) or distance (rbf) of the rows.
    degree : int
        The degree of the polynomial kernel.
    decimal : {".", ","}, optional
        Needed only if numbers in text could be read both ways.
    encoding, sheet : str
        The encoding of a text file, and the sheet of a workbook.

    Returns
    -------
    Diagnosis
        Print it, or show it in a notebook.

    Raises
    ------
    InputError
        For data that cannot be read in just one way, or are past the limits.

    Examples
    --------
    >>> found = check([[1, 0], [0, 1], [3, 0]], ["well", "sick", "well"])
    >>> found.support_vectors, found.equals_least_squares, found.rows_beyond_margin[0]["row"]
    (2, False, 2)
    """
    chosen = Kernel("poly" if kernel == "polynomial" else kernel, gamma, degree)
    if gamma is not None and chosen.name == "linear":
        raise InputError("gamma has no effect on the linear kernel. Choose the kernel poly or rbf.")
    rows = load(
        data,
        y,
        label=label,
        positive=positive,
        ignore=ignore,
        keep=keep,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
    )
    n, d = rows.X.shape
    if (min(n, d) if chosen.name == "linear" else n) > LARGEST_SIDE:
        raise InputError(
            f"The data have {n:,} rows and {d:,} features. The limit is {LARGEST_SIDE:,} for the "
            "smaller of the two, and for the rows if there is a kernel. Check a sample of the rows."
        )
    return diagnose(rows, chosen.scaled_to(rows.X), bool(intercept))


def load(
    data: Any,
    y: Any = None,
    *,
    label: Any = None,
    positive: object = None,
    ignore: Sequence[object] = (),
    keep: Sequence[object] = (),
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> Dataset:
    if isinstance(y, str) and label is None:
        y, label = None, y
    if decimal is not None:
        as_choice(decimal, name="decimal", choices=".,")
    if isinstance(data, str | os.PathLike) and y is None:
        name = None if label is None else str(label)
        table, label = files.read(Path(data), name, encoding=encoding, sheet=sheet)
    elif (y is None) == (label is None) or (y is None and not isinstance(data, pd.DataFrame)):
        raise InputError(
            "Give an array or a DataFrame with y, or a DataFrame or a file with label."
        )
    elif y is None:
        table = Table.of_frame(data, first_row=0)
    else:
        table, label = _with_labels(data, y), "(labels)"
    ignore, keep = (_as_list(each) for each in (ignore, keep))
    return dataset(table, label, positive=positive, ignore=ignore, keep=keep, decimal=decimal)


def _as_list(names: Any) -> list[object]:
    return list(names) if pd.api.types.is_list_like(names) else [] if names is None else [names]


def _with_labels(data: Any, y: Any) -> Table:
    named = isinstance(data, pd.DataFrame)
    frame = data if named else pd.DataFrame(as_matrix(data), copy=False)
    require_size(*frame.shape)
    if np.shape(y) != (len(frame),):
        raise InputError(
            f"y must have one label for each of {len(frame)} rows, but has shape {np.shape(y)}."
        )
    if named and isinstance(y, pd.Series):
        if not y.index.equals(frame.index):
            raise InputError("y has another index than the data. Align them, or pass y.to_numpy().")
        if y.name in frame and y.equals(frame[y.name]):
            frame = frame.drop(columns=y.name)  # the labels are no feature
    labels = pd.DataFrame({"(labels)": np.asarray(y)})
    table = Table.of_frame(pd.concat([frame.reset_index(drop=True), labels], axis=1), first_row=0)
    table.named = named
    return table
