"""Notes for wherever rounding, or a single column, decides the result."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg

from overparam.numerics.arrays import Array
from overparam.userdata.reading.dataset import Dataset
from overparam.userdata.reading.text import quoted

_CLIFF = 20  # a singular value this many times under the one before is no part of the same data


def copies_of_the_labels(rows: Dataset, y: Array) -> list[str]:
    if len(y) < 10:  # with fewer rows it happens by chance
        return []
    within = np.ptp(rows.X[y > 0], axis=0) + np.ptp(rows.X[y < 0], axis=0)
    copies = np.flatnonzero((within == 0) & (np.ptp(rows.X, axis=0) > 0))
    return [f"Column {quoted(rows.names[j])} is a copy of the labels." for j in copies[:3]]


def dominant_column(rows: Dataset, shift_matters: bool) -> Iterator[str]:
    X = rows.X / (np.abs(rows.X).max() or 1)
    X -= 0 if shift_matters else X.mean(axis=0)
    squares = np.einsum("ij,ij->j", X, X)
    share, d = squares.max() / (squares.sum() or 1), len(squares)
    if d > 1 and share > (0.5 if d >= 10 else 0.99):
        yield (
            f"Column {quoted(rows.names[squares.argmax()])} alone makes up {share:.0%} of the "
            "summed squares, so it dominates the Gram matrix. Rescale it, or leave it out if it is "
            "no measurement."
        )


def fits_rounding(features: Array, values: Array, y: Array) -> bool:
    """Whether least squares puts most of its weight below a cliff in the singular `values`."""
    # With few columns, their units alone can make a moderate cliff.
    cliff = _CLIFF if len(values) >= len(y) - 1 else _CLIFF**3
    cliffs = np.flatnonzero(values[:-1] > cliff * values[1:]) + 1
    cliffs = cliffs[2 * cliffs > len(values)]  # higher up, it is a few loud columns
    if not len(cliffs):
        return False
    U = linalg.svd(features, full_matrices=False)[0][:, : len(values)]
    weights = (y @ U * values[-1] / values) ** 2
    return bool(weights[cliffs[0] :].sum() > weights.sum() / 2)
