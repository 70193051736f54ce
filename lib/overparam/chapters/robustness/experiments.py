"""Chapter 5's comparisons of the robust and the regularised problem."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

from overparam.chapters.robustness import Parameters
from overparam.chapters.robustness.examples import (
    AXES,
    DIAMOND,
    FIVE,
    OVERLAPPING,
    SEPARABLE,
    SQUARE,
    discs,
)
from overparam.learners import minimax
from overparam.learners.hinge import HingeProblem, Line
from overparam.learners.robust import regularized_svm, robust_svm
from overparam.measures.thresholds import penalty_thresholds
from overparam.measures.worst_case import worst_case
from overparam.models.arrays import Array
from overparam.models.factors import gram_factor
from overparam.models.kernels import Kernel
from overparam.models.uncertainty import Ball, Box
from overparam.studies.sweep import Row, sweep


def both_sides(P: Parameters) -> pd.DataFrame:
    """The penalised value along c, and the min-max value at chosen budgets, for four shapes."""
    X, y = OVERLAPPING
    budgets, rows = sorted(set(P.budgets)), []
    for c in np.union1d(budgets, np.linspace(0, budgets[-1], 9)):
        penalised = {
            "diamond": regularized_svm(X, y, c, norm=np.inf),
            "disc": regularized_svm(X, y, c),
            "square": regularized_svm(X, y, c, norm=1),
            "ellipse": regularized_svm(X @ np.linalg.inv(AXES).T, y, c),  # the norm of AXES.T @ w
        }
        for shape, fit in penalised.items():
            found = _minimax(X, y, shape, c, P.sides)._asdict() if c in budgets else {}
            rows.append({"shape": shape, "c": c, "penalised": fit.objective, **found})
    return pd.DataFrame(rows)


def controls(P: Parameters) -> pd.DataFrame:
    """Three more checks by another route, and four comparisons that must not agree."""
    X, y = FIVE
    lifted = gram_factor(Kernel("rbf", P.gamma)(X, X))
    margin = penalty_thresholds(lifted, y).margin
    clashing = lifted[[0, 1, 2, 3, 0]]  # one point with both labels, which nothing separates

    def exact(value: float) -> minimax.Bracket:
        return minimax.Bracket(value, value)

    def cut(features: Array, c: float) -> tuple[minimax.Bracket, float]:
        return minimax.by_cutting_planes(features, y, c), regularized_svm(features, y, c).objective

    # Disturbances in [0, 1] only, against w = 1: the penalty would be 1, as for the ball.
    line, points, labels = (
        Line(np.ones(1), 0),
        np.array([[2.0], [-2], [3]]),
        np.array([1, -1, -1.0]),
    )
    one_sided = minimax.disturbed_losses(
        points, labels, line, minimax.shared_vertices(np.c_[[0, 1]], 3)
    )
    boxed = minimax.over_list(X, y, minimax.box_vertices(0.1 * DIAMOND, len(y)))[0]
    cases = {
        "disc": (True, *cut(X, 0.5)),
        "RBF, not separable": (True, *cut(clashing, 0.5)),
        "RBF, separable, c above the margin": (True, *cut(lifted, 2 * margin)),
        "RBF, separable, c below the margin": (False, *cut(lifted, margin / 2)),
        "diamond, with its own norm as penalty": (
            False,
            _minimax(*OVERLAPPING, "diamond", 1, P.sides),
            regularized_svm(*OVERLAPPING, 1, norm=1).objective,
        ),
        "box": (False, exact(boxed), regularized_svm(X, y, 0.1, norm=np.inf).objective),
        "one-sided set, fixed classifier": (
            False,
            exact(one_sided.max()),
            HingeProblem(points, labels, Ball(1), True).objective(line),
        ),
    }
    return pd.DataFrame(
        {"case": case, "should_agree": agree, **bracket._asdict(), "penalised": penalised}
        for case, (agree, bracket, penalised) in cases.items()
    )


def random_problems(P: Parameters) -> pd.DataFrame:
    """Both values and the vertex program, for a diamond of random size; half are separable."""

    def trial(rng: Generator) -> Iterator[Row]:
        for n, d in ((12, 2), (6, 8)):
            X, y = rng.standard_normal((n, d)), np.resize([1.0, -1.0], n)
            c, corners = rng.uniform(0, 3), np.vstack([np.eye(d), -np.eye(d)])
            yield {
                "separable": penalty_thresholds(X, y).margin > 0,
                "minimax": minimax.over_list(X, y, minimax.shared_vertices(c * corners, n))[0],
                "penalised": regularized_svm(X, y, c, norm=np.inf).objective,
                "robust": robust_svm(X, y, Ball(c, norm=1)).objective,
            }

    return sweep(trial, name="equivalence", trials=P.trials, seed=P.seed)


def boundaries(P: Parameters) -> pd.DataFrame:
    """The robust classifier of two discs, and its worst disturbance, as the budget grows."""
    X, y = discs(P)
    frames = []
    for c in penalty_thresholds(X, y).c_max * np.geomspace(0.005, 0.98, P.frames):
        fit = robust_svm(X, y, Ball(c))
        w0, w1 = fit.weights
        points = {"x0": X[:, 0], "x1": X[:, 1], "y": y, "margin": y * fit.scores(X)}
        moved = X - worst_case(X, y, Ball(c), fit.weights, fit.intercept).disturbance
        line = {
            "w0": w0,
            "w1": w1,
            "b": fit.intercept,
            "moved0": moved[:, 0],
            "moved1": moved[:, 1],
        }
        frames.append(pd.DataFrame({"c": c, **points, **line}))
    return pd.concat(frames, ignore_index=True)


def separable_values(P: Parameters) -> pd.DataFrame:
    """Both values on separable data, with the min-max value at a few budgets."""
    X, y = SEPARABLE
    found = penalty_thresholds(X, y)
    checked = found.margin * np.array([0.5, 0.9, 1.1, 1.6, 3, 6, 10])
    drawn = found.margin * np.append(np.geomspace(0.3, 12, 30), [0.9999, 1.0001])
    return pd.DataFrame(
        {
            "c": c,
            "penalised": regularized_svm(X, y, c).objective,
            "robust": robust_svm(X, y, Ball(c)).objective,
            **(_minimax(X, y, "disc", c, P.sides)._asdict() if c in checked else {}),
            **vars(found),
        }
        for c in np.union1d(checked, drawn)
    )


def box_values(P: Parameters) -> pd.DataFrame:
    """A shared budget c, a budget c for each point, and a shared budget n c."""
    X, y = discs(P)
    return pd.DataFrame(
        {
            "c": c,
            "shared": robust_svm(X, y, Ball(c)).objective,
            "box": robust_svm(X, y, Box(Ball(c))).objective,
            "shared_n_times": robust_svm(X, y, Ball(P.n * c)).objective,
        }
        for c in np.linspace(0.02, 1.2, 15) * penalty_thresholds(X, y).c_max / P.n
    )


def box_by_vertices(P: Parameters, c: float = 0.5) -> pd.DataFrame:
    """For random classifiers: the worst of a box of diamonds, by trying every vertex."""
    X, y = FIVE
    vertices = minimax.box_vertices(c * DIAMOND, len(y))

    def trial(rng: Generator) -> Iterator[Row]:
        for size in (0.1, 1, 10):
            line = Line(rng.normal(0, size, 2), rng.normal(0, size))
            yield {
                "worst": minimax.disturbed_losses(X, y, line, vertices).max(),
                "shared": HingeProblem(X, y, Ball(c, norm=1), True).objective(line),
                "bound": HingeProblem(X, y, Ball(len(y) * c, norm=1), True).objective(line),
            }

    return sweep(trial, name="box", trials=P.trials, seed=P.seed)


def _minimax(X: Array, y: Array, shape: str, c: float, sides: int) -> minimax.Bracket:
    if shape in ("disc", "ellipse"):
        return minimax.between_polygons(
            X, y, c * (AXES if shape == "ellipse" else np.eye(2)), sides
        )
    corners = c * (DIAMOND if shape == "diamond" else SQUARE)
    value, _ = minimax.over_list(X, y, minimax.shared_vertices(corners, len(y)))
    return minimax.Bracket(value, value)
