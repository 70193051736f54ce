"""A primal-dual interior-point method for the hinge loss with a Euclidean penalty.

With ``z = (t, w)`` in the cone ``t >= |w|``, and the weights ``f`` of the free columns, it solves

    minimise t + sum(hinge)  subject to  A w + F f + hinge - slack = 1,  hinge, slack >= 0,

or, for a box, the same with ``t`` taken from every margin and not added to the objective. The
steps are Mehrotra's predictor and corrector, in Nesterov and Todd's scaling. Each factorises one
matrix with a row for each column of the data, so many points cost no n x n matrix.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas

from overparam.learners.solvers.cone import Scaling, determinant, jordan, longest_step
from overparam.numerics.arrays import EPS, Array, Mask
from overparam.numerics.factors import cholesky, cholesky_solve

_MOST_STEPS = 100
_TO_THE_BOUNDARY = 0.99
_NEAR = 1e-3  # the relative gap from which most points on the margin can be told from the rest
_EXCHANGES = 4
_ROUNDING = 1e-9
_LAST = 1e-8  # from here the point itself may do, where ties keep the rounding from working


class Solution(NamedTuple):
    weights: Array  # of the penalised columns, and then of the free ones
    dual: Array


class _Point(NamedTuple):
    """Each primal variable, and the dual one whose product with it must vanish."""

    weights: Array  # t, w, f
    pull: Array  # in the cone, against (t, w)
    gaps: Array  # slack, hinge
    shares: Array  # a, 1 - a

    def moved(self, step: "_Point", length: float) -> "_Point":
        return _Point(*(mine + length * its for mine, its in zip(self, step, strict=True)))

    def gap(self) -> float:
        return float(self.weights[: len(self.pull)] @ self.pull + np.vdot(self.gaps, self.shares))


def interior_point(A: Array, F: Array, *, boxed: bool) -> Iterator[Solution]:
    """Ever better solutions, for the caller to certify."""
    n, d = A.shape
    M = np.column_stack([np.full(n, -1.0 * boxed), A, F])
    cost, axis = np.zeros(M.shape[1]), np.eye(1, d + 1)[0]
    cost[0] = not boxed
    weights = np.append((1.0 if boxed else n / 2) * axis, np.zeros(F.shape[1]))
    point = _Point(weights, (n / 2 if boxed else 1.0) * axis, np.ones((2, n)), np.full((2, n), 0.5))
    for _ in range(_MOST_STEPS):
        following = _step(M, cost, point)
        if following is None or not math.isfinite(following.gap()):
            break
        point = following
        relative_gap = point.gap() / max(point.shares[0].sum(), 1e-6)
        if relative_gap < _NEAR:
            yield from _polished(M[:, 1:], point, boxed)
        if relative_gap < _LAST:
            yield Solution(point.weights[1:], point.shares[0])
        if relative_gap < EPS:
            break


@np.errstate(all="ignore")  # a step that overflows ends the search
def _step(M: Array, cost: Array, point: _Point) -> _Point | None:
    weights, pull, gaps, shares = point
    size, n = len(pull), len(M)
    if not min(determinant(weights[:size]), determinant(pull)) > 0:
        return None
    scaling = Scaling(weights[:size], pull)
    stiffness = 1 / (gaps / shares).sum(axis=0)
    factor = _newton_factor(M, stiffness, scaling)
    primal_residual = 1 - M @ weights - gaps[1] + gaps[0]
    dual_residual = cost - shares[0] @ M
    dual_residual[:size] -= pull

    def direction(products: Array, cone_product: Array, *, rounds: int) -> _Point:
        """The Newton step that changes the complementary products by these amounts."""
        aims, move = products / shares, np.zeros(len(weights))
        change = stiffness * (primal_residual + aims[0] - aims[1])
        cone_change = scaling.aim(cone_product)
        for _ in range(rounds):  # a second round takes back what rounding cost the multipliers
            excess = change @ M - dual_residual
            excess[:size] += cone_change
            more = cholesky_solve(factor, excess)
            move, change = move + more, change - stiffness * (M @ more)
            cone_change -= scaling.apply(scaling.apply(more[:size]))
        changes = np.array([change, -change])
        return _Point(move, cone_change, aims - gaps / shares * changes, changes)

    def room(step: _Point) -> float:
        steepest = -min((step.gaps / gaps).min(), (step.shares / shares).min(), -1e-9)
        in_cones = longest_step(weights[:size], step.weights[:size]), longest_step(pull, step.pull)
        return min(1 / steepest, *in_cones)

    products, cone_product = gaps * shares, jordan(scaling.point, scaling.point)
    predictor = direction(-products, -cone_product, rounds=1)
    kept = point.moved(predictor, min(1, room(predictor))).gap() / point.gap()
    # The cone stands for the whole penalty, so it is kept as far from its edge as many points are.
    cone_weight = max(1, n / 10)
    target = kept**3 * point.gap() / (2 * n + cone_weight)
    cone_product += jordan(scaling.apply(predictor.weights[:size]), scaling.undo(predictor.pull))
    cone_product[0] -= cone_weight * target
    step = direction(target - products - predictor.gaps * predictor.shares, -cone_product, rounds=2)
    return point.moved(step, min(1, _TO_THE_BOUNDARY * room(step)))


def _newton_factor(M: Array, stiffness: Array, scaling: Scaling) -> Array:
    """The Cholesky factor of ``M.T diag(stiffness) M + W^2``."""
    diagonal, axis = scaling.squared()
    weighted = M * np.sqrt(stiffness)[:, None]
    factor = _normal_factor(weighted, diagonal, axis, 1, least_pivot=1e-12)
    if factor is None:  # the same factor, without squaring the condition number
        stacked = np.vstack([weighted, scaling.matrix(M.shape[1])])
        factor = np.asarray(np.linalg.qr(stacked, mode="r")).T
    return factor


def _normal_factor(
    rows: Array, diagonal: Array, axis: Array, sign: float, least_pivot: float = 0
) -> Array | None:
    """The factor of ``rows.T @ rows + diag(diagonal) + sign * outer(axis, axis)``, zero-padded."""
    size = rows.shape[1]
    normal = blas.dsyrk(1, rows.T, lower=True) if len(rows) else np.zeros((size, size), order="F")
    blas.dsyr(
        sign, np.append(axis, np.zeros(size - len(axis))), lower=True, a=normal, overwrite_a=True
    )
    entries = normal.diagonal() + np.append(diagonal, np.zeros(size - len(diagonal)))
    # A little more on the diagonal leaves an undetermined direction where it is.
    np.fill_diagonal(normal, entries * (1 + 10 * EPS) + (entries == 0))
    factor = cholesky(normal.T, overwrite=True)
    return (
        None if factor is None or (factor.diagonal() ** 2 < least_pivot * entries).any() else factor
    )


def _polished(M: Array, point: _Point, boxed: bool) -> Iterator[Solution]:
    """Place each point inside, on or beyond the margin, solve, and move those that object."""
    (slack, hinge), (share, rest), d = point.gaps, point.shares, len(point.pull) - 1
    beyond, inside = share < slack * share.max(), rest < hinge
    dual, weights, first = share, point.weights[1:].copy(), 0
    spare_pull = 1 - np.linalg.norm(point.pull[1:]) / point.pull[0]
    if point.weights[0] < spare_pull * max(share.sum(), 1e-3) or not weights[:d].any():
        weights[:d], first = 0, d  # the tip of the cone
    fewest = len(M)
    for _ in range(_EXCHANGES):
        dual, on = np.where(beyond, 0, np.where(inside, 1, dual)), ~(beyond | inside)
        with np.errstate(all="ignore"):  # a wrong arrangement may overflow, and has no certificate
            _settle(M[:, first:], d - first, weights[first:], dual, on, boxed)
            excess = M @ weights - boxed * np.linalg.norm(weights[:d]) - 1
        leaving = (dual < -_ROUNDING) | (dual > 1 + _ROUNDING)
        joining = (beyond & (excess < -_ROUNDING)) | (inside & (excess > _ROUNDING))
        if (count := int(np.count_nonzero(leaving | joining))) == 0:
            yield Solution(weights, dual)
        if not 0 < count < fewest or np.abs(dual).max() > 10:
            return
        beyond, inside = (beyond & ~joining) | (dual < 0), (inside & ~joining) | (dual > 1)
        fewest = count


def _settle(M: Array, d: int, weights: Array, dual: Array, on: Mask, boxed: bool) -> None:
    """Newton's method, in place, on the KKT equations with the points `on` at a margin of 1.

    A stiff spring holds those margins, so that repeated points leave the system definite.
    """
    if not (on.any() or d) or not len(weights):
        return
    factor, rows, normal = None, M[on], np.zeros(len(weights))
    for _ in range(5):
        length, price = np.linalg.norm(weights[:d]), dual.sum() if boxed else 1.0
        normal[:d] = weights[:d] / length
        slopes = rows - boxed * normal
        if factor is None:
            bend, stiffness = price / (length or 1), 1e7 * dual.max()
            springs, radial = np.sqrt(stiffness) * slopes, np.sqrt(bend) * normal
            if (factor := _normal_factor(springs, np.full(d, bend), radial, -1)) is None:
                return
        misses = 1 - slopes @ weights
        move = cholesky_solve(factor, dual @ M - price * normal + (stiffness * misses) @ slopes)
        weights += move
        dual[on] += stiffness * (misses - slopes @ move)
