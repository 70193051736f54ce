"""Conic programs through cvxpy: a problem is solved to optimality, or an error is raised."""

import warnings
from collections.abc import Iterable
from typing import Any

from overparam.errors import NotCertifiedError

# The sharpest accuracy is not always within reach of a degenerate problem.
_TOLERANCES = (1e-10, 1e-7)


def solve(objective: Any, constraints: Iterable[Any] = ()) -> float:
    """Minimise a cvxpy expression, and leave the minimiser in its variables."""
    import cvxpy as cp

    problem, status = cp.Problem(cp.Minimize(objective), list(constraints)), "not started"
    for tolerance in _TOLERANCES:
        limits = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), tolerance)
        try:
            with warnings.catch_warnings(action="ignore"):  # the status says the same
                problem.solve(solver=cp.CLARABEL, **limits)
            status = problem.status
        except cp.SolverError:
            status = "failed"
        if status == cp.OPTIMAL:
            return float(problem.value)
    raise NotCertifiedError(
        f"The conic solver ended with the status '{status}'. The problem is too badly conditioned; "
        "if you can, bring the columns to one scale."
    )
