"""A program against release 0.2. Run on that release, it printed `answers_0_2.json`."""

import json

import numpy as np
import overparam as op
from releases.program_0_1 import interface
from sklearn.linear_model import Ridge

INTERPOLATOR = {"least squares": lambda s: op.min_norm_interpolator(s.X, s.y)}
BOTH = INTERPOLATOR | {"SVM": lambda s: op.hard_margin_svm(s.X, s.y)}


def measured(problem, learners, **options):
    frame = op.compare({"it": problem}, learners, **{"n": 20, "trials": 2, "seed": 3} | options)
    return frame.iloc[:, 4:].fillna(-1).to_numpy().ravel()


def answers():
    rng = np.random.default_rng(0)
    X, y = op.weak_features(rng, 24, 40, sigma=0.4)
    ensemble, decay = op.Bilevel(20, 2, 0.4, 0.5), op.polynomial_weights(60, 0.3)
    noisy = op.GaussianFeatures(ensemble, noise=0.5, label_noise=0.1)
    many = {"SVM": lambda s: op.multiclass_svm(s.X, s.y)}
    hinge = op.regularized_svm(X, y, 2)
    found = op.check(X, y, test=X[::2] + 0.1, test_labels=y[::2])
    draws = op.sweep(lambda rng, k: {"draw": rng.integers(k)}, trials=2, seed=1, k=[9, 99])
    return {
        "features": measured(noisy, BOTH | {"estimator": Ridge(3)}),
        "gram": measured(noisy, BOTH, sampler="gram"),
        "interpolation": measured(noisy, INTERPOLATOR, sampler="interpolation"),
        "classes": measured(op.GaussianFeatures(ensemble, classes=3), many, sampler="gram"),
        "fourier": measured(op.FourierFeatures(decay), INTERPOLATOR),
        "legendre": measured(op.LegendreFeatures(decay), INTERPOLATOR),
        "discs": measured(op.TwoDiscs(0.8), {"SVM": lambda s: op.regularized_svm(s.X, s.y, 1)}),
        "sweep": draws["draw"],
        "ridge": op.ridge_regression(X, y, 3, intercept=True).weights,
        "l1": op.hard_margin_svm(X, y, norm=1).weights,
        "coefficients": op.hard_margin_svm(X, y).coefficients,
        "hinge": [hinge.objective, op.sklearn_C(hinge, 2)],
        "minimax": [op.minimax_value(X[:4, :2], [1, -1, 1, -1], rng.normal(size=(3, 4, 2)))],
        "theory": [
            op.approximate_ridge(noisy, 20, 3).regression_risk,
            *op.effective_ranks(ensemble, 4),
        ],
        "check": [found.support_vectors, found.rank, found.condition_number, found.svm_error],
    }


if __name__ == "__main__":
    numbers = {name: np.array(values, float).tolist() for name, values in answers().items()}
    for_each_line = json.dumps({"interface": interface(), "answers": numbers})
    print(for_each_line.replace(']}, "', ']},\n"'))
