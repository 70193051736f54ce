"""The statements of Chapter 2 about general features, each with its test and its control."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

import overparam as op
from overparam.chapters.support_vectors import Parameters
from overparam.numerics.arrays import Array
from overparam.report.claims import OURS, Amendment, Claim, Control, Outcome
from overparam.report.outcomes import agree, always, below, mean_above, rises
from overparam.studies.sweep import Row

_ARRIVED = 0.1  # degrees


def gaussian_support(frame: pd.DataFrame) -> list[Claim]:
    isotropic, bilevel = frame[frame["panel"] == "a"], frame[frame["panel"] == "b"]
    return [
        _proliferation("gaussian", "2.1a", "isotropic Gaussian features are added", isotropic, "d"),
        _proliferation("bilevel", "2.1b", "bi-level variances become more equal", bilevel, "q"),
    ]


def fourier_support(frame: pd.DataFrame) -> Claim:
    return _proliferation("fourier", "2.2", "Fourier features are added", frame, "d")


def exact_test(frame: pd.DataFrame) -> list[Claim]:
    full = frame["all_support"]

    def equal(chosen: pd.Series) -> Outcome:
        return agree("their directions, in degrees,", frame["angle"][chosen], 1e-6)

    def decides(limit: float) -> Outcome:
        right = (frame["signs_agree"] == full) & ((frame["largest_left_out"] <= limit) == full)
        refit_gaps = frame["first_left_out"] - frame["first_refitted"]
        return always("both tests agree with the solver", right) & agree(
            "the formula for $h_1$ and a refit", refit_gaps, 1e-8
        )

    return [
        Claim(
            "svm-equals-interpolator",
            "Thesis, Section 2.1",
            "When every training point is a support vector, the SVM is the binary interpolator.",
            equal(full),
            Control(
                "The two are equal once nine tenths of the points are support vectors.",
                equal(frame["fraction"] >= 0.9),
            ),
        ),
        Claim(
            "exact-test",
            OURS,
            "For an invertible Gram matrix $K$, every point is a support vector exactly when no "
            "$y_i (K^{-1}y)_i$ is negative, and exactly when no leave-one-out margin exceeds 1.",
            decides(1),
            Control(
                "Every point is a support vector if no leave-one-out margin exceeds 1.05.",
                decides(1.05),
            ),
        ),
    ]


def descent_paths(frame: pd.DataFrame, X: Array, y: Array, far: Array) -> list[Claim]:
    """`far` holds the weights of logistic descent when the log of its steps is 1,000 and 10,000."""
    squared = frame[(frame["panel"] == "b") & (frame["loss"] == "squared")].set_index("step")
    limits = {
        "svm": op.hard_margin_svm(X, y).weights,
        "interpolator": op.min_norm_interpolator(X, y).weights,
    }
    apart = op.angle_degrees(*limits.values()) > 10 * _ARRIVED

    def arrives(earlier: float, last: float) -> Outcome:
        outcome = below("the last angle to it, in degrees,", round(last, 3), _ARRIVED)
        decided = last < _ARRIVED or last > 0.9 * earlier
        return outcome.provided(decided, "The run is still closing in.").provided(
            apart, "In this draw the SVM and the interpolator are too close to tell apart."
        )

    def by_squares(limit: str) -> Outcome:
        angles = squared[f"to_{limit}"]
        return arrives(angles.loc[: angles.index[-1] // 10].iloc[-1], angles.iloc[-1])

    def by_logistic(limit: str) -> Outcome:
        return arrives(*(op.angle_degrees(w, limits[limit]) for w in far))

    return [
        Claim(
            "squared-descent",
            "Thesis, Section 2.1",
            "Gradient descent from zero on the squared loss converges to the interpolator.",
            by_squares("interpolator"),
            Control("Descent on the squared loss converges to the SVM.", by_squares("svm")),
            method="The draw is that of Figure 2.3b, where the two limits differ. A run that has "
            "come to rest elsewhere fails; one that is still closing in decides nothing.",
        ),
        Claim(
            "logistic-descent",
            "Thesis, Section 2.1",
            "On separable data, gradient descent on the logistic loss converges to the SVM, which "
            "we read as convergence in direction.",
            by_logistic("svm"),
            Control(
                "Descent on the logistic loss converges to the interpolator.",
                by_logistic("interpolator"),
            ),
            method="No computer can take enough steps. After 10,000 plain steps, each further one "
            "changes the gradient so little that descent follows a differential equation, and we "
            "solve that up to $e^{10000}$ steps.",
        ),
    ]


def useful_features(P: Parameters) -> Claim:
    def mean_products(rng: Generator) -> Iterator[Row]:
        first, second, signal = rng.standard_normal((3, 1000))
        copies = (first + signal) / np.sqrt(2), (second + signal) / np.sqrt(2)
        for model, (u, v), y in (
            ("independent", (first, second), op.sign(first + second)),
            ("copies", copies, op.sign(signal)),
        ):
            yield {"model": model, "with_label": np.mean(u * y), "with_other": np.mean(u * v)}

    pairs = {
        "independent": "two independent features that are labelled by their sum",
        "copies": "two noisy copies",
    }

    def test(model: str) -> Outcome:
        rows = frame[frame["model"] == model]
        useful = mean_above(
            f"for {pairs[model]}, the correlation with the label", rows["with_label"], 0.05
        )
        return useful & mean_above("their correlation with each other", rows["with_other"], 0.05)

    frame = op.sweep(mean_products, trials=P.trials, seed=(P.seed, "useful"))
    return Claim(
        "useful-features-correlate",
        "Thesis, Section 2.3.1",
        "Features that each correlate with the label also correlate with each other.",
        test("independent"),
        Control(
            "Two independent features correlate when their sum is the label.", test("independent")
        ),
        Amendment(
            "ambiguity",
            "Features that are noisy copies of one signal correlate with the label and with"
            " each other. This is the case that the passage has in mind.",
            test("copies"),
        ),
        method="No sample proves that a correlation is exactly 0, so we take it to mean 0.05.",
    )


def _proliferation(name: str, figure: str, change: str, frame: pd.DataFrame, x: str) -> Claim:
    def test(rows: pd.DataFrame) -> Outcome:
        return rises("the fraction", rows, x, "fraction")

    return Claim(
        f"{name}-proliferation",
        f"Thesis, Figure {figure}",
        f"The fraction of training points that are support vectors rises as {change}.",
        test(frame),
        Control(
            "The fraction of points beyond the margin rises.",
            test(frame.assign(fraction=1 - frame["fraction"])),
        ),
    )
