"""The shortest least-squares solution, checked against the normal equations column by column."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg

from overparam.models.arrays import EPS, Array
from overparam.models.factors import cholesky, cholesky_solve, column_sizes, gram

INTERPOLATES = 1e-7  # the largest miss, as a share of the largest target, that counts as none
STATIONARY = 1e-6  # the largest correlation of a column with the misses that counts as none
_SHARP = 1e-12  # a Cholesky solution that misses by more is not trusted


class LeastSquares(NamedTuple):
    weights: Array
    rank: int


def shortest_solution(X: Array, targets: Array) -> LeastSquares:
    """For targets of about unit size, in columns. Where rounding defeats it, the plain SVD's."""
    found = []
    for solution in _solutions(X, targets):
        if optimality(X, targets - X @ solution.weights, targets) <= STATIONARY:
            return solution
        found.append(solution)
    return found[0]


def optimality(X: Array, misses: Array, targets: Array) -> float:
    """At the optimum no column correlates with the misses, however small that column's unit."""
    if np.abs(misses).max() <= INTERPOLATES:
        return 0.0
    slopes = np.abs(misses.T @ X) / column_sizes(X)
    return float((slopes.max(axis=1) / np.maximum(np.abs(targets).sum(axis=0), 1)).max())


def _solutions(X: Array, targets: Array) -> Iterator[LeastSquares]:
    if not (X[0].any() or X.any()):  # the first row nearly always settles it
        yield LeastSquares(np.zeros((X.shape[1], targets.shape[1])), 0)
    if len(X) <= X.shape[1] and (weights := _by_cholesky(X, targets)) is not None:
        yield LeastSquares(weights, len(X))
    scale = np.abs(X).max()
    weights, rank = _by_svd(X / scale, targets)
    yield LeastSquares(weights / scale, rank)
    with np.errstate(all="ignore"):
        solution = _in_each_columns_unit(X, targets)
    if np.isfinite(solution.weights).all():
        yield solution


def _by_cholesky(X: Array, targets: Array) -> Array | None:
    with np.errstate(all="ignore"):  # an overflow fails the check below, like any other miss
        if (factor := cholesky(gram(X))) is None:
            return None
        weights = (cholesky_solve(factor, targets).T @ X).T
        # Rounding can let a singular matrix through, whose rank would then be misreported.
        definite = (factor.diagonal() ** 2 > 1e-13 * np.einsum("ij,ij->i", X, X)).all()
        return weights if definite and np.abs(targets - X @ weights).max() <= _SHARP else None


def _by_svd(X: Array, targets: Array) -> LeastSquares:
    weights, _, rank, _ = linalg.lstsq(X, targets, cond=EPS * max(X.shape), check_finite=False)
    return LeastSquares(weights, int(rank))


def _in_each_columns_unit(X: Array, targets: Array) -> LeastSquares:
    """The fitted values do not depend on the columns' units, so find them where all are alike."""
    sizes = column_sizes(X)
    weights, rank = _by_svd(X / sizes, targets)
    weights = weights / sizes[:, None]
    if rank == np.count_nonzero(X.any(axis=0)):
        return LeastSquares(weights, rank)
    # Which weights are shortest does. With large columns first, pivoted QR keeps the small ones.
    order, fitted = np.argsort(-sizes, kind="stable"), X @ weights
    Q, R, rows = linalg.qr(X[:, order].T, mode="economic", pivoting=True, check_finite=False)
    if R.diagonal()[:rank].all():
        solved = linalg.solve_triangular(
            R[:rank, :rank], fitted[rows[:rank]], "T", check_finite=False
        )
        weights[order] = Q[:, :rank] @ solved
        return LeastSquares(weights, rank)
    return LeastSquares(np.nan * weights, rank)
