"""The safe route to the hard-margin SVM: least-distance programming on the features.

The shortest ``w`` with ``A w >= h`` follows from one non-negative least-squares problem. No Gram
matrix is formed, so rank and repeated rows do not matter and the conditioning is not squared.
"""

from typing import NamedTuple

import numpy as np
import scipy  # its optimize is slow to load, and loads on first use
from scipy import linalg

from overparam.numerics.arrays import Array
from overparam.numerics.factors import centred, row_space

_ROUNDING = 1e-12  # smaller violations do not enlarge the working set
_INFEASIBLE = 1e-3  # a larger violation of its own constraints means that a solve found no point
_STALLED = 1e-6  # a steeper slope means that exact ties stopped nnls short of its optimum
_NUDGES = (0, 1e-11)  # of each constraint, to break such ties
_INTERCEPT_LEVER = 100.0
_INTERCEPT_ROUNDS = 8


class Shortest(NamedTuple):
    """The shortest feasible vector and its multipliers.

    If none was found, `weights` is None and `dual` is a combination of rows that nearly cancels.
    """

    weights: Array | None
    dual: Array


def shortest_vector(A: Array, h: Array) -> Shortest:
    """Minimise ``|w|`` subject to ``A w >= h``, on a working set of rows if there are many."""
    n, d = A.shape
    batch = 2 * d + 50
    working = np.full(n, n <= 2 * batch)
    if not working.all():
        working[np.argpartition(A @ A.mean(axis=0), batch)[:batch]] = True
    while True:
        dual = np.zeros(n)
        weights, dual[working] = _solve_all(A[working], h[working])
        if weights is None:
            return Shortest(None, dual)
        slack = A @ weights - h
        violated = np.flatnonzero((slack < -_ROUNDING) & ~working)
        if len(violated) == 0:
            return Shortest(weights, dual)
        if len(violated) > batch:
            violated = violated[np.argpartition(slack[violated], batch)[:batch]]
        working[violated] = True


def max_margin(X: Array, y: Array, *, intercept: bool) -> tuple[Array, Array, float] | None:
    """Weights, multipliers and intercept, or None."""
    if not intercept:
        weights, dual = shortest_vector(y[:, None] * X, np.ones(len(y)))
        return None if weights is None else (weights, dual, 0.0)
    # Proximal steps. The change in the intercept is the weight of a long constant feature, so it
    # costs little, and each round divides the intercept's error by the lever squared or more.
    X, centre = centred(X)
    radius = float(np.linalg.norm(X, axis=1).max())
    lever = _INTERCEPT_LEVER * radius
    A, offset = y[:, None] * np.column_stack([X, np.full(len(y), lever)]), 0.0
    for _ in range(_INTERCEPT_ROUNDS):
        extended, dual = shortest_vector(A, 1 - offset * y)
        if extended is None:
            return None
        step = lever * float(extended[-1])
        offset += step
        found = extended[:-1], dual, offset - float(centre @ extended[:-1])
        if abs(step) <= 1e-9 * radius * np.linalg.norm(extended[:-1]):
            break
    return found


def _solve_all(A: Array, h: Array) -> Shortest:
    if h.max() <= 0:
        return Shortest(np.zeros(A.shape[1]), np.zeros(len(A)))
    lengths = np.linalg.norm(A, axis=1)
    lengths[lengths == 0] = 1
    # Householder steps keep small features accurate only if the large ones come first.
    order = np.argsort(-np.abs(A).max(axis=0), kind="stable")
    columns, levels = (A[:, order] / lengths[:, None]).T, h / lengths
    shares = _nonnegative_fit(columns, levels / np.abs(levels).max())
    active = np.flatnonzero(shares)
    exact = _solve_active(columns[:, active], levels[active])
    if exact is not None:
        weights, dual = np.empty(A.shape[1]), np.zeros(len(A))
        weights[order], dual[active] = exact
        if (A @ weights - h).min() > -_INFEASIBLE:
            return Shortest(weights, dual / lengths)
    return Shortest(None, shares / lengths)


def _nonnegative_fit(columns: Array, levels: Array) -> Array:
    """The ``u >= 0`` that minimises ``|columns u|^2 + (levels . u - 1)^2``."""
    if columns.shape[0] > 2 * columns.shape[1]:
        # The same lengths and angles, in fewer rows.
        columns = row_space(columns.T).rows.T
    target = np.append(np.zeros(len(columns)), 1)
    for nudge in _NUDGES:
        matrix = np.vstack([columns, levels * (1 + nudge * np.sin(np.arange(len(levels)) ** 2.0))])
        try:
            shares: Array = scipy.optimize.nnls(matrix, target, maxiter=50 * len(levels))[0]
        except RuntimeError:  # it did not settle, and so found neither a point nor a proof
            return np.zeros(len(levels))
        slopes = (matrix @ shares - target) @ matrix
        if np.where(shares > 0, np.abs(slopes), -slopes).max() < _STALLED:
            break
    return shares


def _solve_active(columns: Array, levels: Array) -> tuple[Array, Array] | None:
    """The shortest vector that meets these constraints exactly, and its multipliers."""
    if not 0 < columns.shape[1] <= columns.shape[0]:
        return None
    Q, R = linalg.qr(columns, mode="economic", check_finite=False)
    if np.abs(R.diagonal()).min() < 1e-30:
        return None
    coordinates = linalg.solve_triangular(R, levels, trans="T")
    weights = Q @ coordinates
    weights += Q @ linalg.solve_triangular(R, levels - weights @ columns, trans="T")
    return weights, linalg.solve_triangular(R, coordinates)
