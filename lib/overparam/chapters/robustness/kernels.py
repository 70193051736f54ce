"""Chapter 5's experiments with kernels, and with scikit-learn as an oracle."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from overparam.chapters.grids import lattice
from overparam.chapters.robustness import Parameters
from overparam.chapters.robustness.examples import (
    discs,
)
from overparam.learners.robust import regularized_svm_gram
from overparam.models.arrays import Array
from overparam.models.factors import gram_factor
from overparam.models.kernels import Kernel
from overparam.studies.sweep import stream


def against_sklearn(P: Parameters) -> pd.DataFrame:
    """scikit-learn's SVC at several C, scored by our objective at the matching c."""
    (X, y), rows = discs(P), []
    kernels = {"linear": Kernel(), "RBF": Kernel("rbf", P.gamma)}
    for (name, kernel), C in product(kernels.items(), (0.01, 0.1, 1, 10)):
        K = kernel(X, X)
        scores, norm = _svc(K, y, C, K)
        theirs = norm**2 / C + np.maximum(0, 1 - y * scores).sum()
        ours = regularized_svm_gram(K, y, norm / C).objective
        rows.append({"kernel": name, "C": C, "c": norm / C, "svc": theirs, "ours": ours})
    return pd.DataFrame(rows)


def kernel_boundary(P: Parameters) -> pd.DataFrame:
    """Our RBF scores and scikit-learn's, over the plane. Training points carry a label."""
    (X, y), kernel = discs(P), Kernel("rbf", P.gamma)
    places = np.vstack([X, lattice(1, 41, 2) * [P.offset + 1.3, 1.3]])
    K, new = kernel(X, X), kernel(places, X)
    theirs, norm = _svc(K, y, 10, new)
    ours = regularized_svm_gram(K, y, norm / 10).scores(new)
    return pd.DataFrame(places, columns=["x0", "x1"]).assign(y=pd.Series(y), ours=ours, svc=theirs)


def feature_distances(P: Parameters, pairs: int = 400) -> pd.DataFrame:
    """Lemma 1 on random pairs of the unit disc, from explicit features, beside the root of f."""
    rng, frames = stream(P.seed, "lemma 1"), []
    points = np.sqrt(rng.random(2 * pairs)) * np.exp(2j * np.pi * rng.random(2 * pairs))
    X = np.column_stack([points.real, points.imag])
    apart = np.linalg.norm(X[:pairs] - X[pairs:], axis=1)
    for name, features, limit in (
        ("linear", X, apart),
        ("degree 2", _quadratic(X), 2 * apart),
        (
            "RBF",
            gram_factor(Kernel("rbf", P.gamma)(X, X)),
            np.sqrt(-2 * np.expm1(-P.gamma * apart**2)),
        ),
    ):
        moved = np.linalg.norm(features[:pairs] - features[pairs:], axis=1)
        frames.append(
            pd.DataFrame({"kernel": name, "input": apart, "feature": moved, "limit": limit})
        )
    return pd.concat(frames, ignore_index=True)


def image_of_a_disc(radius: float = 0.25) -> pd.DataFrame:
    """Circles around an input, their degree-2 features, and Lemma 1's radius for those."""
    centre, angles = np.array([[0.6, 0.3]]), np.linspace(0, 2 * np.pi, 73)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    rings = np.repeat(np.linspace(0, radius, 5), len(circle))
    X = centre + rings[:, None] * np.tile(circle, (5, 1))
    frame = pd.DataFrame(
        np.hstack([X, _quadratic(X)]), columns=["x0", "x1", "phi0", "phi1", "phi2"]
    )
    return frame.assign(ring=rings, limit=2 * (np.linalg.norm(centre) + radius) * radius)


def _svc(K: Array, y: Array, C: float, new: Array) -> tuple[Array, float]:
    """scikit-learn's scores at new points, and the length of its weights."""
    model = SVC(kernel="precomputed", C=C, tol=1e-9).fit(K, y)
    signed, kept = model.dual_coef_[0], model.support_
    return model.decision_function(new), float(
        np.sqrt(max(signed @ K[np.ix_(kept, kept)] @ signed, 0))
    )


def _quadratic(X: Array) -> Array:
    return np.column_stack([X[:, 0] ** 2, np.sqrt(2) * X[:, 0] * X[:, 1], X[:, 1] ** 2])
