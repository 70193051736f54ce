"""The summed hinge loss with a norm as its penalty: one problem, and one certificate for it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg

from overparam.errors import NotCertifiedError
from overparam.learners.fits import CERTIFIED, best_certified
from overparam.learners.solvers.hinge_columns import Columns
from overparam.learners.solvers.interior_point import Solution
from overparam.models.uncertainty import DUAL_NORM, Atom
from overparam.numerics.arrays import EPS, Array
from overparam.numerics.factors import (
    column_sizes,
)

_ROUNDING = 1e-13  # the multipliers need be feasible only for columns that differ by this share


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
    certificate: float  # the relative duality gap
    solver: str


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
        found = best_certified(map(self._certify, self._columns.solutions(boxed=self.boxed)))
        if found is None:
            raise NotCertifiedError(
                f"No answer came within a duality gap of {CERTIFIED:g}: the problem is too badly "
                "conditioned for double precision. If you can, centre the columns and bring them "
                "to one scale, or raise the penalty."
            )
        return found

    def _certify(self, solution: Solution) -> Optimum:
        """Judge a solution by the loss of the very weights that the user will get."""
        solver = self._columns.solver
        if not all(np.isfinite(each).all() for each in solution):
            return Optimum(Line(solution.weights, 0), math.inf, solution.dual, math.inf, solver)
        line = self._with_intercept(self._columns.original(solution.weights))
        zero = self._with_intercept(np.zeros(self.X.shape[1]))
        if self.objective(zero) <= self.objective(line) * (1 + 1e-12):
            line = zero
        elif not self.boxed and abs(line.margins(self.X, self.y).min() - 1) < CERTIFIED:
            line = min(line, self.beyond_margin(line, 0), key=self.objective)
        objective, dual = self.objective(line), self._feasible(np.clip(solution.dual, 0, 1))
        return Optimum(line, objective, dual, relative_gap(objective, dual.sum()), solver)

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
    def _columns(self) -> Columns:
        return Columns(self.X, self.y, self.atom, self.intercept)
