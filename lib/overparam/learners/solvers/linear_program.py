"""The hinge loss with an l1 or a maximum-norm penalty, which is a linear program.

It is posed as its dual, with a bounded variable for each point, and the weights are that program's
multipliers. HiGHS ends on a vertex, so an l1 penalty leaves exact zeros.
"""

import contextlib
import math
import warnings
from collections.abc import Iterator

import numpy as np

from overparam.learners.solvers.interior_point import Solution
from overparam.numerics.arrays import Array
from overparam.numerics.factors import column_sizes

_OPTIONS = {
    "method": "highs-ipm",
    "presolve": False,  # dense data leave it nothing to find
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
}


def linear_program(A: Array, F: Array, *, norm: float, boxed: bool) -> Iterator[Solution]:
    """For the penalty ``|w|`` in `norm` on the columns `A`, and none on the columns `F`."""
    import cvxpy as cp

    M, d = np.column_stack([A, F]), A.shape[1]
    sizes = column_sizes(M)
    # Between the column's size and its penalty's, so that the solver's tolerance hides neither.
    sizes[:d] = np.maximum(sizes[:d] / 1e4, 1)
    dual = cp.Variable(len(M), bounds=[0, 1])
    budget = cp.sum(dual) if boxed else 1
    allowed, constraints = np.append(1 / sizes[:d], np.zeros(F.shape[1])), []
    if norm == math.inf:  # the columns share the budget, where for the l1 norm each has all of it
        up, down = (cp.Variable(len(sizes), nonneg=True) for _ in range(2))
        used, constraints = up - down, [cp.sum(up + down) <= budget]
    elif boxed:
        used, part = cp.Variable(len(sizes)), cp.Variable()
        constraints = [used <= part, -used <= part, part <= budget]
    else:
        used = cp.Variable(len(sizes), bounds=[-1, 1])
    pulls = (M / sizes).T @ dual == cp.multiply(allowed, used)
    problem = cp.Problem(cp.Maximize(cp.sum(dual)), [pulls, *constraints])
    # A failure leaves no solution, and an inaccurate one fails the caller's certificate.
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(cp.SolverError):
        problem.solve(cp.SCIPY, scipy_options=dict(_OPTIONS))
    if dual.value is not None and pulls.dual_value is not None:
        weights = -pulls.dual_value / sizes
        yield Solution(np.where(abs(weights) * column_sizes(M) > 1e-13, weights, 0), dual.value)
