"""The hard-margin l1 SVM on a few wide rows, by the dual simplex method.

Split each weight into its positive and negative parts, and give each point a surplus over the
margin 1. At a vertex n of these variables are free, and the others are 0. A general solver spends
longer on setting such a problem up than these steps take. The caller certifies the answer.
"""

import numpy as np

from overparam.numerics.arrays import Array, Indices

MOST_ROWS = 300

_STEPS_A_ROW = 50  # ties can make the method cycle
_ROUNDING = 1e-11


def least_l1_norm(A: Array) -> tuple[Array, Array, float] | None:
    """The weights of least l1 norm with ``A w >= 1``, their multipliers, and the relative gap."""
    (n, d), unit = A.shape, np.abs(A).max()
    columns = np.vstack([A.T / unit, A.T / -unit, -np.eye(n)])
    costs = np.append(np.ones(2 * d), np.zeros(n))
    if (free := _optimal_vertex(columns, costs)) is None:
        return None
    values = np.zeros(len(costs))
    try:
        values[free] = np.linalg.solve(columns[free].T, np.ones(n))
        dual = np.linalg.solve(columns[free], costs[free]).clip(0)
    except np.linalg.LinAlgError:
        return None
    dual[free[free >= 2 * d] - 2 * d] = 0
    values[np.abs(values) < _ROUNDING * values[: 2 * d].max()] = 0
    weights = (values[:d] - values[d : 2 * d]) / unit
    norm, pull = np.abs(weights).sum(), np.abs(dual @ A).max()
    return (weights, dual * (norm / pull), abs(norm * pull / dual.sum() - 1)) if pull else None


def _optimal_vertex(columns: Array, costs: Array) -> Indices | None:
    """The free variables. It starts from zero weights, where every surplus is -1."""
    n = columns.shape[1]
    free, inverse, reduced = np.arange(len(costs) - n, len(costs)), -np.eye(n), costs.copy()
    for _ in range(_STEPS_A_ROW * n):
        shortfalls = inverse.sum(axis=1) / np.sqrt(np.einsum("ij,ij->i", inverse, inverse))
        leaving = shortfalls.argmin()  # by the steepest edge
        if shortfalls[leaving] > -_ROUNDING:
            return free
        rates = columns @ inverse[leaving]
        helpful = np.flatnonzero(rates < -_ROUNDING)
        if not len(helpful):
            return None
        entering = helpful[(reduced[helpful] / rates[helpful]).argmax()]
        reduced -= reduced[entering] / rates[entering] * rates
        row = inverse[leaving] / rates[entering]
        inverse -= np.outer(inverse @ columns[entering], row)
        inverse[leaving], free[leaving] = row, entering
    return None
