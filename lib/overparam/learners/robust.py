"""The talk's two problems: the regularised SVM, and the robust one."""

import math
import warnings
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from overparam.errors import InputError, NotCertifiedError, NotSeparableError, RoundingWarning
from overparam.learners.fits import CERTIFIED, TIE, ReadOnly, linear_scores
from overparam.learners.hard_margin import hard_margin_svm
from overparam.learners.hinge import HingeProblem, Optimum, hinge_loss, relative_gap
from overparam.models.arrays import (
    Array,
    Mask,
    as_gram,
    as_labels,
    as_matrix,
    as_number,
    precision_of,
)
from overparam.models.factors import as_combination, gram_factor
from overparam.models.uncertainty import DUAL_NORM, Ball, Box, Ellipsoid, as_norm, atom_of

_AT_THE_MARGIN = 1e-8  # a budget this close to the margin, in proportion, counts as reaching it
_DOUBT = 1e-4  # the share of the loss that dropped directions may save without a warning
_FAINT = 1e-4  # a penalty this far below the data's size is hard to see beside the hinges


@dataclass(frozen=True, eq=False, kw_only=True)
class _Certified(ReadOnly):
    # The defaults describe a record that was made by hand, and so has no certificate.
    dual: Array = field(default_factory=lambda: np.empty(0))
    support: Mask = field(default_factory=lambda: np.empty(0, dtype=bool))
    gap: float = math.nan
    # The c at which this solves the Euclidean regularised SVM with an intercept, or NaN for none.
    _euclidean_c: float | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class HingeFit(_Certified):
    """A solution, ``f(x) = weights @ x + intercept``, and the value of its problem.

    Attributes
    ----------
    objective : float
        The loss of these weights.
    weights : ndarray of shape (d,)
        They need not be unique. Where zero weights are as good as any, they are zero.
    intercept : float
        The middle of the interval of best intercepts, or 0.0 if none was fitted.
    dual : ndarray of shape (n,)
        Feasible multipliers in [0, 1], whose sum is a lower bound on any classifier's loss.
    support : boolean ndarray of shape (n,)
        The points on the margin, or on the wrong side of it.
    gap : float
        The relative duality gap, ``1 - dual.sum() / objective``: at most 1e-7.
    """

    objective: float
    weights: Array
    intercept: float

    @property
    def norm(self) -> float:
        """The Euclidean length of the weights."""
        return float(linalg.norm(self.weights))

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


@dataclass(frozen=True, eq=False)
class KernelHingeFit(_Certified):
    """A solution, ``f(x) = sum_i coefficients_i k(x, x_i) + intercept``, and its problem's value.

    Attributes
    ----------
    objective : float
        The loss of these coefficients, computed from the Gram matrix.
    coefficients : ndarray of shape (n,)
        One for each training point.
    intercept : float
        0.0 if none was fitted.
    norm : float
        The length of the weights in the feature space.
    dual, support : ndarray of shape (n,)
        As in `HingeFit`.
    gap : float
        As in `HingeFit`.
    """

    objective: float
    coefficients: Array
    intercept: float
    norm: float

    def scores(self, K: ArrayLike) -> Array:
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


def regularized_svm(
    X: ArrayLike, y: ArrayLike, c: float, *, norm: float = 2, intercept: bool = True
) -> HingeFit:
    """Minimise ``c |w| + sum_i max(0, 1 - y_i (w . x_i + b))``.

    Parameters
    ----------
    X : array of shape (n, d)
        A row of features for each point.
    y : array of shape (n,)
        Labels in {-1, +1}, with both present.
    c : float
        At least 0. The norm is not squared; `sklearn_C` converts.
    norm : {1, 2, inf}
        The norm of the weights. The l1 norm leaves exact zeros.
    intercept : bool
        Whether ``b`` is free, or 0.

    Returns
    -------
    HingeFit
        With a duality gap of at most 1e-7.

    Raises
    ------
    NotCertifiedError
        If the problem is too badly conditioned for any answer to reach that gap.
    InputError
        For NaN, wrong shapes or wrong labels.

    References
    ----------
    Xu, Caramanis and Mannor, "Regularization and Robustness of Support Vector Machines", 2008.

    Examples
    --------
    >>> fit = op.regularized_svm([[1, 0], [-1, 0]], [1, -1], 0.5)
    >>> round(fit.objective, 6), fit.weights.round(6).tolist()
    (0.5, [1.0, 0.0])
    """
    ball = Ball(as_number(c, name="c", least=0), DUAL_NORM[as_norm(norm)])
    return _fit(_problem(as_matrix(X), y, ball, intercept), robust=False)


def robust_svm(
    X: ArrayLike, y: ArrayLike, uncertainty: Ball | Ellipsoid | Box, *, intercept: bool = True
) -> HingeFit:
    """Minimise the summed hinge loss after the worst disturbance of the training points.

    If the budget is below the margin of separable data, the loss can be made 0. The solution
    returned is then the smallest such, in the norm of the equivalent penalty.

    Parameters
    ----------
    X : array of shape (n, d)
        A row of features for each point.
    y : array of shape (n,)
        Labels in {-1, +1}, with both present.
    uncertainty : Ball, Ellipsoid or Box
        The disturbances from which the adversary chooses.
    intercept : bool
        Whether the classifier has one.

    Returns
    -------
    HingeFit
        With a duality gap of at most 1e-7.

    Raises
    ------
    NotCertifiedError, InputError
        As for `regularized_svm`.

    References
    ----------
    Xu, Caramanis and Mannor, "Regularization and Robustness of Support Vector Machines", 2008.

    Examples
    --------
    >>> fit = op.robust_svm([[1, 0], [-1, 0]], [1, -1], op.Ball(0.5))
    >>> fit.objective, fit.weights.round(6).tolist()
    (0.0, [2.0, 0.0])
    """
    return _fit(_problem(as_matrix(X), y, uncertainty, intercept), robust=True)


def regularized_svm_gram(
    K: ArrayLike, y: ArrayLike, c: float, *, intercept: bool = True
) -> KernelHingeFit:
    """Solve `regularized_svm` in the feature space of a Gram matrix.

    Parameters
    ----------
    K : array of shape (n, n)
        Symmetric and positive semidefinite. It may be singular.
    y : array of shape (n,)
        Labels in {-1, +1}, with both present.
    c : float
        The penalty on the norm, at least 0.
    intercept : bool
        Whether the classifier has one.

    Returns
    -------
    KernelHingeFit
        With a duality gap of at most 1e-7, computed from `K` itself.

    Raises
    ------
    NotCertifiedError, InputError
        As for `regularized_svm`.

    Warns
    -----
    RoundingWarning
        If `c` is so small that directions lost in the rounding of `K` might lower the loss.

    Examples
    --------
    >>> fit = op.regularized_svm_gram([[1, -1], [-1, 1]], [1, -1], 0.5)
    >>> fit.scores([[3, -3]]).round(6).tolist()
    [3.0]
    """
    return _fit_gram(K, y, Ball(as_number(c, name="c", least=0)), intercept, robust=False)


def robust_svm_gram(
    K: ArrayLike, y: ArrayLike, uncertainty: Ball | Box, *, intercept: bool = True
) -> KernelHingeFit:
    """Solve `robust_svm` with Euclidean disturbances in the feature space of a Gram matrix.

    Parameters
    ----------
    K : array of shape (n, n)
        Symmetric and positive semidefinite. It may be singular.
    y : array of shape (n,)
        Labels in {-1, +1}, with both present.
    uncertainty : Ball or Box
        A `Ball` of ``norm=2``, or a `Box` of one.
    intercept : bool
        Whether the classifier has one.

    Returns
    -------
    KernelHingeFit
        As from `regularized_svm_gram`, which warns alike.

    Raises
    ------
    NotCertifiedError, InputError
        As for `regularized_svm`.

    Examples
    --------
    >>> op.robust_svm_gram([[1, -1], [-1, 1]], [1, -1], op.Ball(0.5)).objective
    0.0
    """
    atom = uncertainty.each if isinstance(uncertainty, Box) else uncertainty
    if not isinstance(atom, Ball) or atom.norm != 2:
        raise InputError("A Gram matrix fixes no axes, so it takes only a Ball with norm=2.")
    return _fit_gram(K, y, uncertainty, intercept, robust=True)


def sklearn_C(fit: HingeFit | KernelHingeFit, c: float) -> float:
    """Convert `c` to the `C` at which scikit-learn's SVC has the same solution.

    Parameters
    ----------
    fit : HingeFit or KernelHingeFit
        A solution of the regularised SVM with ``norm=2`` and an intercept, or of a robust
        problem that is equivalent to it.
    c : float
        The penalty at which it was found.

    Returns
    -------
    float
        It is ``|w| / c``. No positive `C` gives zero weights; for those it is 0.

    Raises
    ------
    InputError
        For any other fit, or unless `c` is positive and the penalty of this one.

    Examples
    --------
    >>> round(op.sklearn_C(op.regularized_svm([[1], [-1]], [1, -1], 0.5), 0.5), 6)
    2.0
    """
    c = as_number(c, name="c", least=0, strict=True)
    if not isinstance(fit, HingeFit | KernelHingeFit):
        raise InputError(f"fit must come from regularized_svm, but is a {type(fit).__name__}.")
    own = c if fit._euclidean_c is None else fit._euclidean_c
    if math.isnan(own):
        raise InputError(
            "No C gives this fit. SVC has an intercept and penalises the Euclidean norm, so it "
            "matches only regularized_svm with norm=2 and intercept=True, or a robust_svm with a "
            "Euclidean Ball whose loss is not 0."
        )
    if not math.isclose(c, own):
        raise InputError(f"The fit was found at c = {own:g}, and not at {c:g}.")
    return fit.norm / c


def _problem(X: Array, y: ArrayLike, uncertainty: object, intercept: bool) -> HingeProblem:
    labels, atom = as_labels(y, size=len(X), both_classes=True), atom_of(uncertainty, X.shape[1])
    return HingeProblem(X, labels, atom, bool(intercept), boxed=isinstance(uncertainty, Box))


def _fit(problem: HingeProblem, *, robust: bool) -> HingeFit:
    """Every problem starts as the regularised one, whose value is below 1 only below the margin."""
    line, objective, dual, gap = _regularised(replace(problem, boxed=False))
    penalty = problem.atom.support_function(line.weights)
    if robust and objective < 1 - _AT_THE_MARGIN:
        touching = _support(line.margins(problem.X, problem.y), dual)
        line = problem.beyond_margin(line, penalty)
        return HingeFit(0.0, *line, dual=0 * dual, support=touching, gap=0.0, _euclidean_c=math.nan)
    if problem.boxed:
        line, objective, dual, gap = problem.solve()
    shift = problem.boxed * problem.atom.support_function(line.weights)
    support = _support(line.margins(problem.X, problem.y) - shift, dual)
    euclidean = isinstance(problem.atom, Ball) and problem.atom.norm == 2 and not problem.boxed
    c = problem.atom.radius if euclidean and problem.intercept else math.nan
    return HingeFit(objective, *line, dual=dual, support=support, gap=gap, _euclidean_c=c)


def _regularised(problem: HingeProblem) -> Optimum:
    """Below the margin the solution does not depend on the radius, so a faint one is raised."""
    unit, radius = problem.with_radius(1).atom, problem.atom.radius
    typical = unit.support_function(np.ones(problem.X.shape[1])) / problem.X.shape[1] ** 0.5
    if radius * typical > _FAINT * max(problem.X.max(), -problem.X.min()):
        return problem.solve()
    try:
        separator = hard_margin_svm(problem.X, problem.y, intercept=problem.intercept)
    except (NotSeparableError, NotCertifiedError, InputError):
        return problem.solve()
    below_margin = 0.5 / (unit.support_function(separator.weights) or 1.0)
    if radius >= below_margin:
        return problem.solve()
    line, _, dual, _ = problem.with_radius(below_margin).solve()
    line, dual = problem.beyond_margin(line, 0), dual * radius / below_margin
    objective = problem.objective(line)
    return Optimum(line, objective, dual, relative_gap(objective, dual.sum()))


def _support(margins: Array, dual: Array) -> Mask:
    return (margins <= 1 + TIE) | ((dual > 0) & (margins <= 1 + 1e-5))


def _fit_gram(
    gram: ArrayLike, y: ArrayLike, uncertainty: object, intercept: bool, *, robust: bool
) -> KernelHingeFit:
    """Solve on a factor of the Gram matrix, and certify again on the matrix itself."""
    K, precision = as_gram(gram), precision_of(gram)
    problem = _problem(gram_factor(K, precision), y, uncertainty, intercept)
    fit, y, radius = _fit(problem, robust=robust), problem.y, problem.atom.radius
    coefficients, offset = as_combination(problem.X, fit.weights), fit.intercept
    norm = math.sqrt(max(float(coefficients @ K @ coefficients), 0))
    margins = y * (K @ coefficients + offset)
    no_loss = robust and fit.objective == 0
    if fit.objective < 1 and (spare := margins.min() - no_loss * radius * norm) > 0:
        # As `beyond_margin` does: beside so small a loss, hinges of rounding error would count.
        factor = (1 + 4 * np.finfo(float).eps * (np.abs(K) @ np.abs(coefficients)).max()) / spare
        coefficients, offset, norm = factor * coefficients, factor * offset, factor * norm
        margins = y * (K @ coefficients + offset)
    objective = hinge_loss(margins, radius * norm, boxed=problem.boxed or no_loss)

    gap = relative_gap(objective, fit.dual.sum())
    if gap > CERTIFIED:
        raise NotCertifiedError(
            f"No combination of the training points came within a duality gap of {CERTIFIED:g}: "
            f"a Gram matrix in {precision} has too few digits for so small a penalty. If you can, "
            "pass the features instead, or raise the penalty."
        )
    # The multipliers are feasible on the factor. What it left out of K may pull on them too.
    signed, budget = fit.dual * y, radius * (fit.dual.sum() if problem.boxed else 1)
    left_out = abs(signed @ K @ signed - np.sum((signed @ problem.X) ** 2))
    unseen = np.finfo(precision).eps * math.sqrt(len(K)) * (signed**2 @ K.diagonal())
    if problem.X.shape[1] < len(K) and left_out + unseen > _DOUBT * budget**2:
        warnings.warn(
            f"The Gram matrix has only {problem.X.shape[1]} of {len(K)} directions above the "
            f"rounding of {precision}. If the others are real, so small a penalty would use them.",
            RoundingWarning,
            stacklevel=3,
        )
    return KernelHingeFit(
        objective,
        coefficients,
        float(offset),
        norm,
        dual=fit.dual,
        support=fit.support,
        gap=gap,
        _euclidean_c=fit._euclidean_c,
    )
