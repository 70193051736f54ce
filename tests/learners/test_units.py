"""A change of unit changes the answer of no linear program."""

import numpy as np
import overparam as op
import pytest
from overparam.learners.minimax import by_cutting_planes, shared_vertices

UNITS = pytest.mark.parametrize("unit", [1e-30, 1e-9, 1e9, 1e30])
X, NOISE = np.split(np.random.default_rng(0).standard_normal((12, 3)), [2], axis=1)
CLEAN, NOISY = op.sign(X[:, 0]), op.sign(X[:, 0] + 2 * NOISE[:, 0])


@UNITS
def test_the_minimax_value(unit):
    moves = unit * np.array([[[1.5], [0]], [[0], [-1.5]]])
    assert op.minimax_value([[unit], [-unit]], [1, -1], moves) == pytest.approx(1.5)


@UNITS
def test_the_minimax_value_with_a_unit_and_an_origin_for_each_column(unit):
    moves, units = shared_vertices(np.vstack([np.eye(2), -np.eye(2)]), len(X)), np.array([unit, 1])
    found = op.minimax_value((X + np.array([0, 1e6])) * units, NOISY, moves * units)
    assert found == pytest.approx(op.regularized_svm(X, NOISY, 1, norm=np.inf).objective)


def test_an_outlier_that_hides_the_other_points_is_refused():
    with pytest.raises(op.NotCertifiedError, match="differ too much in size"):
        op.minimax_value([[1], [-1], [-2], [1e11]], [1, -1, -1, 1], np.zeros((1, 4, 1)))


@UNITS
def test_cutting_planes(unit):
    bracket = by_cutting_planes(unit * X[:5], NOISY[:5], 2 * unit)
    assert bracket == pytest.approx(
        [op.robust_svm(X[:5], NOISY[:5], op.Ball(2)).objective] * 2, 1e-4
    )


@UNITS
@pytest.mark.parametrize("norm", [1, np.inf])
def test_the_svms(unit, norm):
    def answers(unit):
        return [
            op.regularized_svm(unit * X, NOISY, 0.3 * unit, norm=norm).objective,
            op.robust_svm(unit * X, NOISY, op.Box(op.Ball(0.05 * unit, norm))).objective,
            op.hard_margin_svm(unit * X, CLEAN, norm=norm).margin / unit,
            op.hard_margin_svm(unit * X, CLEAN, norm=norm, intercept=True).margin / unit,
        ]

    assert answers(unit) == pytest.approx(answers(1))


@UNITS
def test_the_thresholds_where_the_multipliers_are_not_unique(unit):
    square = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    found = op.penalty_thresholds(unit * square, square[:, 0])
    assert np.array([found.margin, found.c_hard, found.c_max]) / unit == pytest.approx([1, 4, 4])
