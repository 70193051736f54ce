"""The experiments of Chapter 9. Each returns a tidy frame."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from overparam.chapters.grids import doublings
from overparam.chapters.real_data import MOST_TEST_ROWS, Parameters
from overparam.errors import InputError, NotCertifiedError, NotSeparableError
from overparam.learners.hard_margin import hard_margin_svm_gram
from overparam.learners.interpolator import min_norm_interpolator
from overparam.models.arrays import Array
from overparam.models.factors import gram_factor
from overparam.models.features import random_fourier_features
from overparam.models.inputs import sign
from overparam.models.kernels import Kernel
from overparam.studies.sweep import Row, complete, stream, sweep
from overparam.userdata.checking import check
from overparam.userdata.dataset import Dataset
from overparam.userdata.diagnosis import Diagnosis


class Split(NamedTuple):
    X: Array
    y: Array
    X_test: Array
    y_test: Array

    def kernel(self, narrowness: float) -> Kernel:
        return Kernel("rbf", narrowness * (Kernel("rbf").scaled_to(self.X).gamma or 1))


def split(data: Dataset, n: int, rng: Generator) -> Split:
    """About `n` training rows, but at most two thirds, with each class in its proportion."""
    share, train = min(n / len(data.y), 2 / 3), np.zeros(len(data.y), dtype=bool)
    for rows in (np.flatnonzero(data.y > 0), np.flatnonzero(data.y < 0)):
        train[rng.permutation(rows)[: max(round(share * len(rows)), 3)]] = True
    test = rng.permutation(np.flatnonzero(~train))[:MOST_TEST_ROWS]
    return Split(data.X[train], data.y[train], data.X[test], data.y[test])


def one_split(P: Parameters) -> Split:
    return split(P.data, P.n, stream(P.seed, "one split"))


def narrowing(P: Parameters) -> pd.DataFrame:
    """The SVM and the interpolator as the RBF kernel narrows."""
    data, n, values = P.data, P.n, sorted(set(P.narrowness))

    def trial(rng: Generator) -> Iterator[Row]:
        rows = split(data, n, rng)
        closeness = rows.kernel(1)(rows.X_test, rows.X)
        neighbour = rows.y[closeness.argmax(axis=1)]
        for narrowness in values:
            kernel = rows.kernel(narrowness)
            for outcome in _outcome(kernel(rows.X, rows.X), kernel(rows.X_test, rows.X), rows):
                yield {
                    "narrowness": narrowness,
                    **outcome,
                    "neighbour_error": np.mean(neighbour != rows.y_test),
                }

    return _solved(sweep(trial, name="narrowing", trials=P.trials, seed=P.seed), "narrowness", P)


def random_features(P: Parameters) -> pd.DataFrame:
    """The SVM on more and more random waves, beside the kernel that they imitate."""
    data, n, narrowness = P.data, P.n, P.random_narrowness
    sizes = doublings(2 * P.n, P.max_ratio * P.n)

    def trial(rng: Generator) -> Iterator[Row]:
        rows = split(data, n, rng)
        kernel = rows.kernel(narrowness)
        exact = _outcome(kernel(rows.X, rows.X), kernel(rows.X_test, rows.X), rows)
        both = random_fourier_features(
            rng, np.vstack([rows.X, rows.X_test]), sizes[-1], kernel.gamma or 1
        )
        for limit in exact:
            limits = {f"kernel_{name}": limit[name] for name in ("support_fraction", "svm_error")}
            for d in sizes:
                train, test = np.split(both[:, :d], [len(rows.y)])
                for outcome in _outcome(train @ train.T / d, test @ train.T / d, rows):
                    yield {"d": d, **outcome, **limits}

    return _solved(sweep(trial, name="random features", trials=P.trials, seed=P.seed), "d", P)


def centring(P: Parameters) -> dict[str, Diagnosis]:
    """The narrowest kernel's features with classes of 3 to 2: as they are, and centred."""
    rows = one_split(P)
    fewer, more = sorted((np.flatnonzero(rows.y > 0), np.flatnonzero(rows.y < 0)), key=len)
    kept = np.append(more, fewer[: 2 * len(more) // 3])
    features = gram_factor(rows.kernel(max(P.narrowness))(rows.X[kept], rows.X[kept]))
    centred, y = features - features.mean(axis=0), rows.y[kept]
    return {
        "as they are": check(features, y),
        "centred": check(centred, y),
        "centred, with an intercept": check(centred, y, intercept=True),
    }


def centring_table(found: dict[str, Diagnosis]) -> pd.DataFrame:
    names = "n", "support_vectors", "equals_least_squares", "centring_trap"
    return pd.DataFrame(
        {"features": case, **{name: getattr(each, name) for name in names}}
        for case, each in found.items()
    )


def centred_margins(found: dict[str, Diagnosis]) -> pd.DataFrame:
    trapped = found["centred"]
    return pd.DataFrame(
        {"least_squares": trapped.least_squares_margins, "svm": trapped.svm_margins}
    )


def _outcome(K: Array, K_test: Array, rows: Split) -> Iterator[Row]:
    """One row, or none if no SVM can be certified."""
    try:
        svm = hard_margin_svm_gram(K, rows.y)
    except (NotSeparableError, NotCertifiedError):
        return
    scores = K_test @ min_norm_interpolator(K, rows.y).weights
    yield {
        "support_fraction": svm.support.mean(),
        "all_support": svm.support.all(),
        "svm_error": np.mean(sign(K_test @ (svm.dual * rows.y)) != rows.y_test),
        "interpolator_error": np.mean(sign(scores) != rows.y_test),
        "squared_error": np.mean((scores - rows.y_test) ** 2),
    }


def _solved(frame: pd.DataFrame, column: str, P: Parameters) -> pd.DataFrame:
    frame = complete(frame, column, P.trials)
    if frame.empty:
        raise InputError(
            "No kernel that was tried separates every training set. Look for equal rows with "
            "opposite labels, with `overparam check --kernel rbf`, or raise the narrowness."
        )
    return frame
