"""The summed hinge loss with a norm as its penalty: one problem, and one certificate for it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg

from overparam.errors import NotCertifiedError
from overparam.learners.fits import CERTIFIED, best_certified
from overparam.learners.interior_point import Solution, interior_point
from overparam.learners.linear_program import linear_program
from overparam.models.arrays import EPS, Array
from overparam.models.factors import (
    centred,
    column_sizes,
    orthonormal_columns,
    quick_row_space,
    row_space,
)
from overparam.models.uncertainty import DUAL_NORM, Atom, Ball

_ROUNDING = 1e-13  # the multipliers need be feasible only for columns that differ by this share
_INVISIBLE = 1e-14  # beside its column, a smaller penalty is none
_STIFF = 1e6  # beyond this sum of squares, rounding in a Gram matrix would rival the penalty


class Line(NamedTuple):
    weights: Array
    intercept: float

    def margins(self, X: Array, y: Array) -> Array:
        return y * (X @ self.weights + self.intercept)

    def times(self, factor: float) -> "Line":
        return Line(factor * self.weights, factor * self.intercept)


class Optimum(NamedTuple):
    line: Line
    objective: float
    dual: Array
    gap: float


def relative_gap(objective: float, lower_bound: float) -> float:
    """A loss too small to be told from none keeps its absolute gap."""
    return abs(objective - lower_bound) / (objective if objective > CERTIFIED else 1)


def hinge_loss(margins: Array, penalty: float, *, boxed: bool) -> float:
    """The summed hinge loss, with the penalty paid once or, if `boxed`, inside every hinge."""
    if boxed:
        return float(np.maximum(1 - margins + penalty, 0).sum())
    return float(np.maximum(1 - margins, 0).sum() + penalty)


@dataclass(frozen=True)
class HingeProblem:
    """Minimise `hinge_loss`, where the penalty is the support function of `atom`."""

    X: Array
    y: Array
    atom: Atom
    intercept: bool
    boxed: bool = False

    def objective(self, line: Line) -> float:
        penalty = self.atom.support_function(line.weights)
        return hinge_loss(line.margins(self.X, self.y), penalty, boxed=self.boxed)

    def with_radius(self, radius: float) -> "HingeProblem":
        return replace(self, atom=replace(self.atom, radius=radius))

    def solve(self) -> Optimum:
        """The optimum, which has zero weights where those are as good as any."""
        found = best_certified(map(self._certify, self._solutions()), lambda each: each.gap)
        if found is None:
            raise NotCertifiedError(
                f"No answer came within a duality gap of {CERTIFIED:g}: the problem is too badly "
                "conditioned for double precision. If you can, centre the columns and bring them "
                "to one scale, or raise the penalty."
            )
        return found

    def _solutions(self) -> Iterator[Solution]:
        columns = self._columns
        A, (F, to_free) = columns.penalised, orthonormal_columns(columns.free)
        if columns.norm == 2 and A.size:
            # What the free columns can do is taken from the others, and a rotation costs nothing.
            overlap, stiff = F.T @ A / len(A), np.vdot(A, A) > _STIFF
            A = A - F @ overlap if columns.free.shape[1] > self.intercept else A
            space = row_space(A, graded=True) if stiff else quick_row_space(A)
            for weights, dual in interior_point(space.rows, F, boxed=self.boxed):
                first, rest = np.split(weights, [space.rows.shape[1]])
                first = space.lift(first)
                yield Solution(np.append(first, to_free @ (rest - overlap @ first)), dual)
        else:
            for weights, dual in linear_program(A, F, norm=columns.norm, boxed=self.boxed):
                first, rest = np.split(weights, [A.shape[1]])
                yield Solution(np.append(first, to_free @ rest), dual)

    def _certify(self, solution: Solution) -> Optimum:
        """Judge a solution by the loss of the very weights that the user will get."""
        if not all(np.isfinite(each).all() for each in solution):
            return Optimum(Line(solution.weights, 0), math.inf, solution.dual, math.inf)
        line = self._with_intercept(self._columns.original(solution.weights))
        zero = self._with_intercept(np.zeros(self.X.shape[1]))
        if self.objective(zero) <= self.objective(line) * (1 + 1e-12):
            line = zero
        elif not self.boxed and abs(line.margins(self.X, self.y).min() - 1) < CERTIFIED:
            line = min(line, self.beyond_margin(line, 0), key=self.objective)
        objective, dual = self.objective(line), self._feasible(np.clip(solution.dual, 0, 1))
        return Optimum(line, objective, dual, relative_gap(objective, dual.sum()))

    def beyond_margin(self, line: Line, penalty: float) -> Line:
        """A separating `line`, scaled so that every margin is at least 1 + penalty as computed."""
        rounding = 2 * EPS * (np.abs(self.X) @ np.abs(line.weights) + abs(line.intercept))
        spare = (line.margins(self.X, self.y) - rounding).min() - penalty * (1 + 2 * EPS)
        return line.times(1 / spare) if spare > 0 else line

    def _with_intercept(self, weights: Array) -> Line:
        """The loss is least between two of its kinks in the intercept. Take their middle."""
        if not self.intercept:
            return Line(weights, 0.0)
        wanted = 1 + self.boxed * self.atom.support_function(weights)
        positives = np.count_nonzero(self.y > 0)
        kinks = np.partition(self.y * wanted - self.X @ weights, [positives - 1, positives])
        return Line(weights, float(kinks[positives - 1 : positives + 1].mean()))

    def _feasible(self, dual: Array) -> Array:
        """Shrink multipliers until they are feasible. Their sum then bounds the optimum below."""
        columns = self._columns
        pull, free_pull = (
            np.maximum(np.abs(dual @ each) - _ROUNDING * dual.sum() * column_sizes(each), 0)
            for each in (columns.penalised, columns.free)
        )
        strength = linalg.norm(pull, DUAL_NORM[columns.norm]) if pull.size else 0.0
        if free_pull.any() or (self.boxed and strength > dual.sum() * (1 + 1e-9)):
            return 0 * dual  # no shrinking mends these
        return dual if self.boxed else dual / max(strength, 1)

    @cached_property
    def _columns(self) -> "_Columns":
        return _Columns(self.X, self.y, self.atom, self.intercept)


class _Columns:
    """Signed columns, in units in which the penalty is a plain `norm` of the penalised weights."""

    def __init__(self, X: Array, y: Array, atom: Atom, intercept: bool) -> None:
        rows, self._basis = centred(X)[0] if intercept else X, None
        if isinstance(atom, Ball):
            self.norm, prices = DUAL_NORM[atom.norm], np.full(X.shape[1], float(atom.radius))
        elif atom.axes.ndim == 1:
            self.norm, prices = 2, atom.radius * np.abs(atom.axes)
        else:
            # A rotation mixes the columns, so they are first brought to one scale.
            axes = atom.radius * atom.axes
            scales = column_sizes(np.vstack([rows, axes.T]))[:, None]
            rotation, lengths, _ = linalg.svd(axes / scales, len(axes) > axes.shape[1])
            self.norm, self._basis = 2, rotation / scales
            rows, prices = rows @ self._basis, np.pad(lengths, (0, len(axes) - len(lengths)))
        sizes = column_sizes(rows)
        self._is_free = prices <= _INVISIBLE * sizes
        self._units = np.where(self._is_free, sizes, prices)
        signed = rows / self._units
        signed *= y[:, None]
        self.penalised = signed[:, ~self._is_free] if self._is_free.any() else signed
        self.free = np.column_stack([signed[:, self._is_free], *[y] * intercept])

    def original(self, weights: Array) -> Array:
        """The user's weights, from those of the penalised and then the free columns."""
        found = np.empty(len(self._units))
        found[np.argsort(self._is_free, kind="stable")] = weights[: len(found)]
        found /= self._units
        return found if self._basis is None else self._basis @ found
