"""The statements of Chapter 12, each with its test and its control."""

import numpy as np
import pandas as pd

import overparam as op
from overparam.numerics.arrays import Array
from overparam.report.claims import OURS, Claim, Control, Outcome
from overparam.report.findings import by_trial
from overparam.report.outcomes import falls, mean_above, mean_below, mean_near, rises


def losses(frame: pd.DataFrame) -> list[Claim]:
    def errors(data: str, n: int) -> pd.DataFrame:
        return by_trial(frame[(frame["data"] == data) & (frame["n"] == n)], "learner", "error")

    genes, square = errors("genes", 48), errors("definitions", 384)

    def alike(rows: pd.DataFrame) -> Outcome:
        return mean_near("its error less the SVM's", rows["least squares"] - rows["SVM"], 0, 0.05)

    def peaks(learner: str) -> Outcome:
        others = square.drop(columns=learner).min(axis=1)
        ends = np.maximum(errors("definitions", 96)[learner], errors("definitions", 768)[learner])
        return mean_above(
            "its error, divided by the best other learner's,", square[learner] / others, 2
        ) & mean_above("divided by its own at 96 or 768 rows, it", square[learner] / ends, 2)

    method = "The splits share their rows, so the verdict is about this data set, and no wider one."
    return [
        Claim(
            "loss-hardly-matters-on-genes",
            OURS,
            "Trained on 48 of Khan's tumour samples, least squares tells the four classes apart "
            "about as well as the SVM.",
            alike(genes),
            Control("Least squares does as well as the SVM on 384 definitions.", alike(square)),
            method=f"The tolerance is under two of the 35 test rows. {method}",
        ),
        Claim(
            "least-squares-peaks-on-embeddings",
            OURS,
            "On 384-dimensional embeddings of definitions, the error of least squares has a high "
            "peak at 384 training rows, which the SVM and ridge regression do not share.",
            peaks("least squares"),
            Control("The SVM's error has a high peak at 384 rows.", peaks("SVM")),
            method=method,
        ),
    ]


def narrowing(frame: pd.DataFrame) -> list[Claim]:
    narrowness = frame["narrowness"]
    narrowest, widest = (frame[narrowness == end] for end in (narrowness.max(), narrowness.min()))

    def proliferates(end: pd.DataFrame) -> Outcome:
        return rises("the fraction", frame, "narrowness", "support_fraction") & mean_above(
            "the last fraction", end["support_fraction"], 0.99
        )

    def middle_regime(end: pd.DataFrame) -> Outcome:
        return mean_above("the squared test error", end["squared_error"], 0.9) & mean_below(
            "the classification error", end["interpolator_error"], 0.05
        )

    return [
        Claim(
            "proliferation-on-real-data",
            OURS,
            "On the digits, or the table given in their place, the fraction of support vectors "
            "rises to 1 as an RBF kernel narrows.",
            proliferates(narrowest),
            Control(
                "Every point is a support vector even for the widest kernel.", proliferates(widest)
            ),
        ),
        Claim(
            "middle-regime-on-real-data",
            OURS,
            "On the digits, or the table given in their place, the interpolator with the narrowest "
            "RBF kernel fails at regression on the labels, and succeeds at classification.",
            middle_regime(narrowest),
            Control(
                "Regression fails and classification succeeds with the widest kernel.",
                middle_regime(widest),
            ),
        ),
    ]


def random_features(frame: pd.DataFrame) -> Claim:
    def test(limit: pd.Series | float) -> Outcome:
        gaps = frame.assign(gap=(frame["support_fraction"] - limit).abs())
        last = gaps[gaps["d"] == gaps["d"].max()]["gap"]
        outcome = falls("the gap", gaps, "d", "gap") & mean_near("the last gap", last, 0, 0.05)
        # A Gram matrix from d waves is off by about 1 / sqrt(d).
        return outcome.provided(gaps["d"].max() >= 2500, "These features are too few to tell.")

    return Claim(
        "random-features-level-off",
        OURS,
        "With more random Fourier features, the fraction of support vectors approaches that of the "
        "kernel which they imitate.",
        test(frame["kernel_support_fraction"]),
        Control("The fraction of support vectors approaches 1.", test(1)),
    )


def centring(features: Array, y: Array) -> Claim:
    def test(rows: Array, labels: Array) -> Outcome:
        centred = rows - rows.mean(axis=0)
        cases = (rows, False), (centred, False), (centred, True)
        raw, hidden, mended = (op.check(X, labels, intercept=b).support_vectors for X, b in cases)
        outcome = Outcome.of(
            hidden != len(labels) and mended == len(labels),
            "of {} rows, {} are support vectors as they are, {} after centring, and {} with an "
            "intercept too; the test asks for all, fewer, and all.",
            {"rows": len(labels), "raw": raw or 0, "centred": hidden or 0, "mended": mended or 0},
        )
        return outcome.provided(raw == len(labels), "There is no equality to break.")

    sides = np.flatnonzero(y > 0), np.flatnonzero(y < 0)
    equal = np.concatenate([side[: min(map(len, sides))] for side in sides])
    return Claim(
        "centring-trap",
        OURS,
        "With unequal classes, centring the features breaks the equality of the SVM and least "
        "squares, and an intercept restores it.",
        test(features, y),
        Control(
            "Centring breaks the equality for equal classes too.", test(features[equal], y[equal])
        ),
    )
