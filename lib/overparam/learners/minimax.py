"""The robust problem solved as it is stated. No norm of the weights appears in this module.

That makes these routes slow, and fit only for small problems, but they can test the equivalence
without assuming it.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from overparam.errors import InputError, NotCertifiedError
from overparam.learners.hinge import Line
from overparam.learners.solvers.conic import solve
from overparam.numerics.arrays import EPS, Array, as_array, as_labels, as_matrix
from overparam.numerics.factors import column_sizes
from overparam.numerics.memory import require_memory

_BALANCE = 1e-6
_GAP = 1e-5
_ROUNDS = 200


class Bracket(NamedTuple):
    lower: float
    upper: float


def disturbed_losses(X: Array, y: Array, line: Line, disturbances: Array) -> Array:
    """The summed hinge loss after each of a stack of (n, d) disturbances."""
    losses: Array = np.maximum(0, 1 - line.margins(X - disturbances, y)).sum(axis=-1)
    return losses


def minimax_value(X: ArrayLike, y: ArrayLike, disturbances: ArrayLike) -> float:
    """Minimise the worst summed hinge loss over a list of disturbances, as one linear program.

    No norm of the weights appears in it, so it can test `robust_svm`. It has an intercept, and
    suits only small problems.

    Parameters
    ----------
    X : array of shape (n, d)
        A row of features for each point.
    y : array of shape (n,)
        Labels in {-1, +1}.
    disturbances : array of shape (k, n, d)
        The adversary may replace `X` by ``X - disturbances[j]`` for any one j.

    Returns
    -------
    float
        The least worst-case loss of any linear classifier.

    Raises
    ------
    InputError
        For NaN, wrong shapes or wrong labels.
    NotCertifiedError
        If the solver finds no optimum that its multipliers prove.

    References
    ----------
    Xu, Caramanis and Mannor, "Regularization and Robustness of Support Vector Machines", 2008.

    Examples
    --------
    >>> round(op.minimax_value([[1], [-1]], [1, -1], [[[1.5], [0]], [[0], [-1.5]]]), 6)
    1.5
    """
    X, stack = as_matrix(X), as_array(disturbances, name="disturbances", ndim=3)
    if stack.shape[1:] != X.shape:
        raise InputError(f"Each disturbance must have the shape {X.shape}, not {stack.shape[1:]}.")
    require_memory(40 * stack.size, f"A linear program for {len(stack):,} disturbances")
    return over_list(X, as_labels(y, size=len(X)), stack)[0]


def over_list(X: Array, y: Array, disturbances: Array) -> tuple[float, Line]:
    """The variables are the line, the worst loss, and a hinge for each distinct disturbed point."""
    from scipy import optimize, sparse

    (k, n, d), ones = disturbances.shape, np.ones((*disturbances.shape[:2], 1))
    # The value depends on no column's unit or origin, but HiGHS drops entries below 1e-9.
    centre = np.median(X, axis=0)
    moved = X - centre - disturbances
    sizes = column_sizes(moved.reshape(k * n, d))
    signed = (y[:, None] * np.concatenate([moved / sizes, ones], axis=2)).reshape(k * n, -1)
    points, which = np.unique(signed, axis=0, return_inverse=True)
    sums = sparse.coo_array((ones.ravel(), (np.repeat(np.arange(k), n), which.ravel())))
    hinges = -sparse.eye_array(len(points))
    limits = sparse.block_array([[-points, None, hinges], [None, -np.ones((k, 1)), sums]])
    found = optimize.linprog(
        np.eye(1, limits.shape[1], d + 1)[0],
        limits,
        np.append(-np.ones(len(points)), np.zeros(k)),
        bounds=[(None, None)] * (d + 1) + [(0, None)] * (1 + len(points)),
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    if not found.success:
        raise NotCertifiedError(f"The linear program failed: {found.message}")
    # The multipliers prove the value only if they balance the entries that HiGHS dropped, too.
    dual = -found.ineqlin.marginals[: len(points)]
    if (np.abs(dual @ points) > _BALANCE * dual @ np.abs(points) + 16 * EPS * dual.sum()).any():
        raise NotCertifiedError(
            "The entries of a column differ too much in size for the linear program. If you can, "
            "leave out the outlying points."
        )
    weights = found.x[:d] / sizes
    return float(found.fun), Line(weights, float(found.x[d] - centre @ weights))


def shared_vertices(corners: Array, n: int) -> Array:
    """The vertices of the set in which `n` points share one budget, shaped like `corners`."""
    stacked: Array = np.einsum("ij,kd->ikjd", np.eye(n), corners)
    return stacked.reshape(-1, n, corners.shape[1])


def box_vertices(corners: Array, n: int) -> Array:
    return np.array(list(itertools.product(corners, repeat=n)))


def by_cutting_planes(X: Array, y: Array, budget: float) -> Bracket:
    """For Euclidean lengths that sum to `budget`: answer the worst disturbances found so far."""
    found, upper = np.zeros((1, *X.shape)), np.inf
    for _ in range(_ROUNDS):
        lower, line = over_list(X, y, found)
        replies = _best_for_each_subset(y, line.weights, budget)
        losses = disturbed_losses(X, y, line, replies)
        upper = min(upper, losses.max())
        if upper - lower <= _GAP:
            return Bracket(lower, float(upper))
        found = np.concatenate([found, replies[losses > lower + _GAP / 2]])
    raise NotCertifiedError(f"The cutting planes left a gap of {upper - lower:.1e}.")


def _best_for_each_subset(y: Array, weights: Array, budget: float) -> Array:
    """Given which hinges are active the loss is linear, so a general solver can maximise it."""
    import cvxpy as cp

    active = np.array(list(itertools.product((0, 1), repeat=len(y))))[1:]
    gains = np.outer(active * y, weights / (np.abs(weights).max() or 1))
    moves = cp.Variable(gains.shape)
    lengths = cp.reshape(cp.norm(moves, 2, axis=1), active.shape, order="C")
    solve(-cp.sum(cp.multiply(gains, moves)), [cp.sum(lengths, axis=1) <= 1])
    return np.asarray(budget * moves.value).reshape(*active.shape, -1)
