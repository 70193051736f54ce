"""The experiments of Chapter 7. Each returns a tidy frame."""

import numpy as np
import pandas as pd
from sklearn.svm import LinearSVC

from overparam.chapters.bridges import Parameters
from overparam.chapters.grids import doublings
from overparam.learners.hard_margin import hard_margin_svm
from overparam.learners.robust import robust_svm
from overparam.measures.signs import sign_pattern
from overparam.measures.worst_case import worst_hinge_length
from overparam.models.arrays import Array
from overparam.models.expansions import FourierSeries
from overparam.models.features import fourier_features, ridge_features
from overparam.models.inputs import midpoints, sign
from overparam.models.uncertainty import Atom, Ball, Ellipsoid
from overparam.models.weights import polynomial_weights
from overparam.studies import interpolants
from overparam.studies.sweep import stream


def ridge_as_robustness(P: Parameters) -> pd.DataFrame:
    """For each strength: three routes to the true weight, and the worst-case loss around it."""
    x, rng, rows = midpoints(P.n), stream(P.seed, "ascent"), []
    y = sign(x)
    for strength in sorted(set(P.strengths)):
        weight, *spurious = hard_margin_svm(ridge_features(x, strength), y).weights
        budget = strength * weight / float(np.linalg.norm(spurious))
        soft = LinearSVC(C=1 / (2 * strength**2), fit_intercept=False, dual=False, tol=1e-12)
        known = {
            "lambda": strength,
            "c": budget,
            "squared_hinge": soft.fit(x[:, None], y).coef_.item(),
        }
        rows += [
            known
            | {"ridge": weight, "factor": factor}
            | {"worst_loss": worst_hinge_length(x, y, factor * weight, budget, rng)}
            for factor in 2 ** (np.arange(-8, 9) / 4)
        ]
    return pd.DataFrame(rows)


def certified_radii(P: Parameters) -> pd.DataFrame:
    sizes = [d | 1 for d in doublings(2 * P.n, P.max_ratio * P.n)]
    return interpolants.fourier_margins(P.n, sizes, trials=P.trials, seed=P.seed)


def robust_scores(P: Parameters) -> dict[tuple[str, float], FourierSeries]:
    """Chapter 4's model, trained against two shapes at multiples of their margins."""
    x, scales = midpoints(P.n), np.sqrt(polynomial_weights(P.d, P.m))
    # The problem is odd in x, so only sines are needed. A solver's stray cosines, however small,
    # would move the sign changes at the ends into the interval.
    X = (fourier_features(x, P.d) * scales)[:, 1::2]
    speeds = scales[1::2] * np.pi * np.arange(1, X.shape[1] + 1)

    def shaped(shape: str, radius: float) -> Atom:
        return Ball(radius) if shape == "ball" else Ellipsoid(radius, speeds)

    def weights(shape: str, radius: float) -> Array:
        return robust_svm(X, sign(x), shaped(shape, radius), intercept=False).weights

    scores = {}
    for shape in ("ball", "ellipsoid"):
        margin = 1 / shaped(shape, 1).support_function(weights(shape, 0))
        # Zero weights cannot be optimal below n times the margin.
        for multiple in (0.5, 2, P.n / 2, 0.99 * P.n):
            coefficients = np.zeros(P.d)
            coefficients[1::2] = scales[1::2] * weights(shape, multiple * margin)
            scores[shape, multiple] = FourierSeries(coefficients)
    return scores


def risks(scores: dict[tuple[str, float], FourierSeries], P: Parameters) -> pd.DataFrame:
    patterns = {key: sign_pattern(f) for key, f in scores.items()}
    return pd.DataFrame(
        {
            "shape": shape,
            "budget_over_margin": multiple,
            "classification_risk": pattern.classification_risk(),
            "adversarial_risk": pattern.adversarial_risk(P.epsilon),
        }
        for (shape, multiple), pattern in patterns.items()
    )


def curves(scores: dict[tuple[str, float], FourierSeries], P: Parameters) -> pd.DataFrame:
    """The two scores at twice the margin, around the change of label."""
    x = np.linspace(-4, 4, 4001) / P.n
    return pd.concat(
        pd.DataFrame({"shape": shape, "x": x, "score": scores[shape, 2](x)})
        for shape in ("ball", "ellipsoid")
    )
