"""The regularised and the robust SVM against libsvm, which is told the matching C."""

from functools import partial

import numpy as np
import overparam as op
from overparam.numerics.arrays import Array
from sklearn.svm import SVC
from timing import duration, header, race, row

_TOLERANCES = (1e-3, 1e-4, 1e-5, 1e-6)
_CLOSE = 1e-6  # how far above our objective libsvm's may end, relatively


def run() -> None:
    header("Points × features", "c", "regularised", "robust", "libsvm", "lead")
    for n, d in ((2000, 50), (1000, 300), (600, 3000), (20_000, 20)):
        rng = np.random.default_rng(0)
        X = rng.standard_normal((n, d))
        y = op.sign(X[:, 0] + 0.5 * rng.standard_normal(n))
        c_max = np.linalg.norm((y - y.mean()) @ X)  # about where the weights vanish
        for c in (0.03 * c_max, 0.3 * c_max):
            times = race(
                {
                    "regularised": partial(op.regularized_svm, X, y, c),
                    "robust": partial(op.robust_svm, X, y, op.Ball(c)),
                    "libsvm": partial(_libsvm(X, y, c).fit, X, y),
                }
            )
            lead = times["libsvm"] / max(times["regularised"], times["robust"])
            row(f"{n:,} × {d:,}", f"{c:,.0f}", *map(duration, times.values()), f"{lead:.3g}×")


def _libsvm(X: Array, y: Array, c: float) -> SVC:
    """At the loosest tolerance that comes close to the optimum, or else at the tightest."""
    fit = op.regularized_svm(X, y, c)
    for tolerance in _TOLERANCES:
        model = SVC(kernel="linear", C=np.linalg.norm(fit.weights) / c, tol=tolerance).fit(X, y)
        hinges = np.maximum(1 - y * (X @ model.coef_[0] + model.intercept_), 0)
        excess = (hinges.sum() + c * np.linalg.norm(model.coef_)) / fit.objective - 1
        if excess < -_CLOSE:
            raise SystemExit("libsvm found a lower objective than ours.")
        if excess <= _CLOSE:
            break
    return model
