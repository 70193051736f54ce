"""The hard-margin SVM. Every answer is checked against the optimality (KKT) conditions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from overparam.errors import InputError, NotCertifiedError
from overparam.learners.fits import CERTIFIED, SHARP, TIE, ReadOnly, best_certified, linear_scores
from overparam.learners.hinge import HingeProblem
from overparam.learners.least_distance import max_margin
from overparam.learners.pivoting import LARGE, pivot
from overparam.learners.separability import why_unsolved, why_unsolved_gram
from overparam.learners.simplex import MOST_ROWS, least_l1_norm
from overparam.models.arrays import (
    Array,
    Mask,
    as_gram,
    as_labels,
    as_matrix,
    largest,
    precision_of,
    smallest,
)
from overparam.models.factors import centred, gram, gram_factor
from overparam.models.uncertainty import DUAL_NORM, Ball, as_norm

_LENGTHS = (1e-140, 1e140)  # multipliers scale as 1 / length^2, and must stay representable
_TALLEST = 3  # with more rows for each column than this, no Gram matrix is formed
_MEANINGFUL = 1e-2  # the share by which the rounding of a Gram matrix may move the margin
_RESIDUAL = attrgetter("residual")


@dataclass(frozen=True, eq=False)
class GramFit(ReadOnly):
    """A certified hard-margin SVM, ``f(x) = sum_i coefficients_i k(x_i, x) + intercept``.

    Attributes
    ----------
    intercept : float
        0.0 if none was fitted.
    dual : ndarray of shape (n,)
        Non-negative multipliers for the objective ``|w|^2 / 2``. They sum to ``|w|^2``.
    pointwise_margins : ndarray of shape (n,)
        ``y_i f(x_i)``.
    support : boolean ndarray of shape (n,)
        The points whose constraint is active. At a tie this includes points with multiplier 0.
    margin : float
        The geometric margin, ``1 / |w|``.
    residual : float
        The KKT residual, the largest relative violation of an optimality condition: at most 1e-7.
    coefficients : ndarray of shape (n,)
        ``dual * y``. A fit in another norm than the Euclidean has none.
    """

    intercept: float
    dual: Array
    pointwise_margins: Array
    support: Mask
    margin: float
    residual: float
    coefficients: Array = field(default_factory=lambda: np.empty(0), kw_only=True, repr=False)

    def scores(self, K: ArrayLike, /) -> Array:
        """Evaluate the classifier at new points.

        Parameters
        ----------
        K : array of shape (m, n)
            The kernel between each new point and each training point.

        Returns
        -------
        ndarray of shape (m,)
            The scores, whose signs are the predicted labels.
        """
        return linear_scores(K, self.coefficients, self.intercept, "K")


@dataclass(frozen=True, eq=False)
class HardMarginFit(GramFit):
    """A `GramFit` with its weights: ``f(x) = weights @ x + intercept``.

    Attributes
    ----------
    weights : ndarray of shape (d,)
        For the Euclidean norm, ``X.T @ (dual * y)``.
    """

    weights: Array

    def scores(self, X: ArrayLike) -> Array:
        """Evaluate the classifier at new points.

        Parameters
        ----------
        X : array of shape (m, d)
            A row of features for each new point.

        Returns
        -------
        ndarray of shape (m,)
            The scores, whose signs are the predicted labels.
        """
        return linear_scores(X, self.weights, self.intercept, "X")


class _NoCoefficientsError(InputError, AttributeError):
    """An AttributeError too, so that ``hasattr`` answers."""


class OtherNormFit(HardMarginFit):
    """Its weights are no combination of the training rows."""

    @property
    def coefficients(self) -> Array:
        raise _NoCoefficientsError(
            "Only in the Euclidean norm are the weights a combination of the training rows, so "
            "this fit has no coefficients. Use its weights, or its multipliers in `dual`."
        )

    @coefficients.setter
    def coefficients(self, _: Array) -> None:
        """The record's constructor sets every field."""


def hard_margin_svm(
    X: ArrayLike, y: ArrayLike, *, intercept: bool = False, norm: float = 2
) -> HardMarginFit:
    """Minimise ``|w|`` subject to ``y_i (w . x_i + b) >= 1`` for every row.

    Parameters
    ----------
    X : array of shape (n, d)
        A row of features for each point.
    y : array of shape (n,)
        Labels in {-1, +1}.
    intercept : bool
        Whether ``b`` is free. By default it is 0.
    norm : {1, 2, inf}
        The norm of the weights. The l1 SVM has exact zeros: at most n weights are not zero.

    Returns
    -------
    HardMarginFit
        With a KKT residual of at most 1e-7.

    Raises
    ------
    NotSeparableError
        With a certificate, if no hyperplane separates the classes.
    NotCertifiedError
        If the problem is too badly conditioned for any answer to pass the check.
    InputError
        For NaN, wrong shapes or wrong labels.

    References
    ----------
    Narang, "Overparameterized classification problems", 2020, Definition 1.3.11.

    Examples
    --------
    >>> fit = op.hard_margin_svm([[1, 0], [0, 1], [3, 0]], [1, -1, 1])
    >>> fit.weights.round(9).tolist(), fit.support.tolist()
    ([1.0, -1.0], [True, True, False])
    >>> op.hard_margin_svm([[2, 1], [-2, -1]], [1, -1], norm=1).weights.round(9).tolist()
    [0.5, 0.0]
    """
    X, intercept, norm = as_matrix(X), bool(intercept), as_norm(norm)
    y = as_labels(y, size=len(X), both_classes=intercept)
    fit = best_certified(_candidates(X, y, intercept), _RESIDUAL)
    if fit is None:
        raise why_unsolved(X, y, intercept=intercept)
    return fit if norm == 2 else _in_another_norm(X, y, intercept, norm, fit.weights)


def hard_margin_svm_gram(K: ArrayLike, y: ArrayLike, *, intercept: bool = False) -> GramFit:
    """Solve `hard_margin_svm` from the Gram matrix ``K = X @ X.T``.

    Parameters
    ----------
    K : array of shape (n, n)
        Symmetric and positive semidefinite. It may be singular.
    y : array of shape (n,)
        Labels in {-1, +1}.
    intercept : bool
        Whether the classifier has one.

    Returns
    -------
    GramFit
        With a KKT residual of at most 1e-7, computed from `K` itself.

    Raises
    ------
    NotSeparableError, InputError
        As for `hard_margin_svm`.
    NotCertifiedError
        If `K` has too few digits for the margin. That can happen below about 1e-4 of the longest
        row, or 3e-3 of it in float32.

    Examples
    --------
    >>> op.hard_margin_svm_gram([[1, 0.5], [0.5, 1.25]], [1, 1]).dual.round(9).tolist()
    [0.75, 0.5]
    """
    given, K, intercept = K, as_gram(K), bool(intercept)
    y, squares = as_labels(y, size=len(K), both_classes=intercept), K.diagonal()
    longest, precision = _longest(squares, K), precision_of(given)
    factors = []

    def solutions() -> Iterator[tuple[Array, float] | None]:
        yield pivot(K, y, intercept=intercept)
        factors.append(gram_factor(K, precision))
        for fit in _candidates(factors[0], y, intercept):
            yield fit.dual, fit.intercept
            # The factor is K without its rounding errors, which the margins must allow for.
            yield pivot(K, y, intercept=intercept, rank=len(y), start=fit.dual > 0)

    def checked(solution: tuple[Array, float]) -> GramFit:
        dual, offset = _without_dust(solution[0], squares, intercept), solution[1]
        return GramFit(**_kkt(y, dual, K @ (dual * y), offset, intercept))

    fit = best_certified(map(checked, filter(None, solutions())), _RESIDUAL)
    if fit and np.finfo(precision).eps * longest < _MEANINGFUL * fit.margin**2:
        return fit
    factor = factors[0] if factors else gram_factor(K, precision)
    raise why_unsolved_gram(K, factor, y, intercept=intercept, precision=precision)


def _candidates(X: Array, y: Array, intercept: bool) -> Iterator[HardMarginFit]:
    """Pivoting first, and then least-distance programming. Each is checked on `X` as given."""
    # Centring costs nothing with an intercept, and saves the digits that an offset would take.
    (n, d), (rows, centre) = X.shape, centred(X) if intercept else (X, None)
    with np.errstate(over="ignore", invalid="ignore"):
        K = gram(rows) if n <= d + intercept or LARGE <= n <= _TALLEST * d else None
        squares = np.einsum("ij,ij->i", rows, rows) if K is None else K.diagonal()
    _longest(squares, rows)

    def checked(weights: Array, dual: Array, offset: float, mismatch: float) -> HardMarginFit:
        offset -= 0.0 if centre is None else float(centre @ weights)
        dual = _without_dust(dual, squares, intercept)
        found = _kkt(y, dual, X @ weights, offset, intercept, mismatch)
        found["margin"] = 1 / (math.sqrt(weights @ weights) or math.nan)
        return HardMarginFit(**found, weights=weights)

    if K is not None and (pivoted := pivot(K, y, intercept=intercept, rank=d)):
        yield checked((pivoted[0] * y) @ rows, *pivoted, mismatch=0.0)
    if found := max_margin(rows, y, intercept=intercept):
        weights, dual, _ = found
        mismatch = np.linalg.norm(weights - (np.maximum(dual, 0) * y) @ rows)
        yield checked(*found, mismatch=float(mismatch / np.linalg.norm(weights)))


def _in_another_norm(
    X: Array, y: Array, intercept: bool, norm: float, separator: Array
) -> HardMarginFit:
    """The simplex method, or else the regularised SVM with a penalty below the margin."""
    small = norm == 1 and not intercept and len(X) <= MOST_ROWS
    if small and (vertex := least_l1_norm(y[:, None] * X)):
        weights, dual, gap = vertex
        found = _kkt(y, dual, X @ weights, 0.0, intercept, gap)
        if found["residual"] <= SHARP:
            return OtherNormFit(**found, weights=weights)
    radius = 0.5 / linalg.norm(separator, norm)
    line, _, dual, gap = HingeProblem(X, y, Ball(radius, DUAL_NORM[norm]), intercept).solve()
    dual = dual * linalg.norm(line.weights, norm) / radius
    found = _kkt(y, dual, X @ line.weights, line.intercept, intercept, gap)
    if found["residual"] > CERTIFIED:
        raise NotCertifiedError(
            "No answer met the optimality conditions in this norm. If you can, centre the columns "
            "and bring them to one scale."
        )
    return OtherNormFit(**found, weights=line.weights)


def _without_dust(dual: Array, squares: Array, intercept: bool) -> Array:
    """A multiplier too small to move any margin is rounding error at a tie."""
    longest = largest(squares)
    effect = dual * longest if intercept else dual * np.sqrt(squares) * math.sqrt(longest)
    return dual if smallest(effect) > 1e-13 else np.where(effect > 1e-13, dual, 0.0)


def _kkt(
    y: Array, dual: Array, scores: Array, offset: float, intercept: bool, mismatch: float = 0.0
) -> dict[str, Any]:
    """The fields of a `GramFit`, with how far the candidate is from optimal."""
    margins, coefficients, positive = y * (scores + offset), dual * y, dual > 0
    total = float(coefficients @ y) or math.nan
    imbalance = abs(float(dual @ y)) / total if intercept else 0.0
    violations = 1 - smallest(margins), largest(margins * positive) - 1, imbalance, mismatch
    residual = math.inf if math.isnan(sum(violations) + total) else max(violations)
    return {
        "intercept": offset,
        "dual": dual,
        "coefficients": coefficients,
        "pointwise_margins": margins,
        "support": positive | (margins <= 1 + max(TIE, 10 * residual)),
        "margin": total**-0.5,
        "residual": residual,
    }


def _longest(squares: Array, rows: Array) -> float:
    """The largest of the squared row lengths, if the multipliers can be represented."""
    if not _LENGTHS[0] ** 2 <= (longest := largest(squares)) <= _LENGTHS[1] ** 2 and rows.any():
        raise InputError(
            f"The longest row must have a length between {_LENGTHS[0]:g} and {_LENGTHS[1]:g}, or "
            "the multipliers overflow. Multiply the data by a constant; the classifier is the same."
        )
    return longest
