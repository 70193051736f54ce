"""Whether, and by how much, the SVM differs from the interpolator."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from overparam.errors import InputError
from overparam.models.arrays import Array, as_gram, as_labels
from overparam.models.factors import cholesky, cholesky_solve

_SMALLEST_RCOND = 1e-12


def leave_one_out_margins(K: ArrayLike, y: ArrayLike) -> Array:
    """Each point's margin under the interpolator of all the other points.

    The SVM equals the interpolator exactly when none of these exceeds 1. One factorisation gives
    all n of them.

    Parameters
    ----------
    K : array of shape (n, n)
        An invertible Gram matrix.
    y : array of shape (n,)
        Labels in {-1, +1}.

    Examples
    --------
    >>> leave_one_out_margins([[1, 2], [2, 5]], [1, 1]).round(9).tolist()
    [0.4, 2.0]
    """
    K = as_gram(K)
    y = as_labels(y, size=len(K))
    factor = cholesky(K)
    norm = np.abs(K).sum(axis=0).max()
    if factor is None or lapack.dpocon(factor, norm, uplo="L")[0] < _SMALLEST_RCOND:
        raise InputError(
            "The leave-one-out test needs an invertible Gram matrix, and K is singular or nearly "
            "so. Use hard_margin_svm_gram(K, y).support.all() instead."
        )
    inverse_diagonal = lapack.dpotri(factor, lower=True)[0].diagonal()
    margins: Array = 1 - y * cholesky_solve(factor, y) / inverse_diagonal
    return margins


def angle_degrees(u: Array, v: Array) -> float:
    """The angle between two non-zero vectors, accurate near 0 where the arccosine is not."""
    u, v = u / np.linalg.norm(u), v / np.linalg.norm(v)
    return float(np.degrees(2 * np.arctan2(np.linalg.norm(u - v), np.linalg.norm(u + v))))


def effective_dimension(X: Array) -> float:
    """An estimate of ``tr(S)^2 / tr(S^2)`` for the rows' second-moment matrix S.

    It is d for isotropic features. The same ratio of the sample's own eigenvalues could not exceed
    n, so the pairs of a row with itself are left out of the denominator.
    """
    if not X.any():
        return 0.0
    X, n = X / np.abs(X).max(), len(X)
    squares = np.einsum("ij,ij->i", X, X)
    gram = X @ X.T if n <= X.shape[1] else X.T @ X  # both have the same sum of squares
    between = np.sum(gram**2) - squares @ squares
    if between <= 1e-9 * (squares @ squares):
        return np.inf
    return float(squares.mean() ** 2 * n * (n - 1) / between)
