"""A program against release 0.1. Run on that release, it printed `answers_0_1.json`."""

import dataclasses
import inspect
import json

import numpy as np
import overparam as op
from overparam import estimators


def interface():
    """The parameters of every public callable, and the fields of every record."""
    public = {name: getattr(op, name) for name in op.__all__}
    public |= {name: getattr(estimators, name) for name in estimators.__all__}
    return {
        name: {
            "parameters": [
                [each.name, each.kind.name, repr(each.default)]
                for each in inspect.signature(value).parameters.values()
            ],
            "fields": [each.name for each in dataclasses.fields(value)]
            if dataclasses.is_dataclass(value)
            else [],
        }
        for name, value in public.items()
        if not (inspect.isclass(value) and issubclass(value, Exception))
    }


def answers():
    rng = np.random.default_rng(0)
    X, y = op.weak_features(rng, 24, 40, sigma=0.4)
    plane, x = X[:, :2], op.midpoints(8)
    scales = np.sqrt(op.polynomial_weights(60, 0.3))
    f = op.FourierSeries(
        scales * op.min_norm_interpolator(op.fourier_features(x, 60) * scales, op.sign(x)).weights
    )
    svm, seeded = op.hard_margin_svm(X, y), {"trials": 3, "seed": 5}
    found = op.check(rng.standard_normal((41, 50)), rng.random(41) < 0.4)
    return {
        "svm": [svm.margin, *svm.weights, *svm.dual, *svm.support],
        "gram": op.hard_margin_svm_gram(X @ X.T, y, intercept=True).pointwise_margins,
        "left out": op.leave_one_out_margins(X @ X.T, y),
        "regularised": [op.regularized_svm(plane, y, 1, norm=p).objective for p in (1, 2, np.inf)],
        "robust": [
            op.robust_svm(plane, y, each).objective
            for each in (op.Ball(1), op.Ellipsoid(1, [2, 1]), op.Box(op.Ball(0.1)))
        ],
        "kernel": [op.robust_svm_gram(X @ X.T, y, op.Ball(9)).objective],
        "thresholds": dataclasses.astuple(op.penalty_thresholds(X, y)),
        "worst": [op.worst_case(X, y, op.Ball(2), svm.weights).loss],
        "pairs": [len(op.largest_pairing(plane, y, X[:, 2:4], y, 0.8))],
        "bound": dataclasses.astuple(op.margin_bound(X, y, svm.weights)),
        "weak": [op.weak_feature_risk(svm.weights, signal=s) for s in ("gaussian", "uniform")],
        "signs": [op.sign_pattern(f).adversarial_risk(0.05), *op.gradient_weighted_margins(f, x)],
        "recovery": [op.recovery(f.coefficients, 1).regression_risk, op.ridge_threshold(x)],
        "bi-level": [
            value
            for n, learner in ((30, ["real", "binary", "svm"]), (3000, ["real", "binary"]))
            for value in op.bilevel_risks(n, 1.5, [0.3, 0.8], 0.5, learner=learner, **seeded)[
                "classification_risk"
            ]
        ],
        "chances": [
            op.all_support_probability(12, 50, trials=60, seed=5, distribution=each).mean
            for each in ("gaussian", "laplace")
        ],
        "check": [found.support_vectors, found.svm_error, found.least_squares_error],
        "estimators": [
            getattr(estimators, name)(kernel="rbf").fit(X[:20], y[:20]).decision_function(X)[-1]
            for name in ("HardMarginSVC", "MinNormClassifier", "RobustSVC")
        ],
    }


if __name__ == "__main__":
    numbers = {name: np.array(values, float).tolist() for name, values in answers().items()}
    for_each_line = json.dumps({"interface": interface(), "answers": numbers})
    print(for_each_line.replace(']}, "', ']},\n"'))
