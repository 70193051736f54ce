"""The statements of the talk's second half, each with its test."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

import overparam as op
from overparam.chapters.consistency import Parameters
from overparam.report.claims import OURS, Claim
from overparam.report.findings import ends, every, falls, positive, within
from overparam.studies.sweep import Row


def lemma_2(frame: pd.DataFrame) -> list[Claim]:
    last = frame[frame["n"] == frame["n"].max()]
    shares = last.groupby("d")["unpaired"].mean()
    return [
        Claim(
            "lemma-2",
            "Talk, Lemma 2",
            "For a fixed radius, the share of unpaired points tends to 0. We ask that it fall in "
            "every dimension, and get below 0.05 in the lowest.",
            every(
                *(falls(rows, "n", "unpaired") for _, rows in frame.groupby("d")),
                positive(0.05 - last[last["d"] == last["d"].min()]["unpaired"]) or None,
            ),
            {f"last share in dimension {d}": share for d, share in shares.items()},
        ),
        Claim(
            "cell-bound",
            "Talk, proof of Lemma 2",
            "That share is at most the imbalance between the two samples' counts in small cells.",
            (frame["unpaired"] <= frame["cell_bound"] + 1e-12).all(),
            {
                "pairings": len(frame),
                "mean slack": (frame["cell_bound"] - frame["unpaired"]).mean(),
            },
        ),
    ]


def theorem(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    claims, lines = [], _any_classifier(P)
    for name, words in (
        ("classification", "classification risk"),
        ("hinge", "expected hinge loss"),
    ):
        limit, anywhere = frame[f"{name}_bound"], lines[lines["loss"] == name]
        sample, truth = limit - frame[f"{name}_test"], limit - frame[f"{name}_risk"]
        claims.append(
            Claim(
                f"{name}-bound",
                "Talk, Theorem",
                f"The bound on the {words} holds.",
                # The pairing bounds a test average outright, and the true risk up to its error.
                every(
                    min(sample.min(), anywhere["slack"].min()) > -1e-9,
                    positive(truth.groupby(frame["trial"]).min()),
                ),
                {
                    "fits": len(frame),
                    "least slack over the test sample": sample.min(),
                    "over the true risk": truth.min(),
                    "over 2,000 random lines on each of several samples of 16": anywhere[
                        "slack"
                    ].min(),
                    "the same with the training loss alone as the bound": anywhere["bare"].min(),
                    "best mean bound": limit.groupby(frame["c"]).mean().min(),
                },
            )
        )
    values = _short_inputs()
    risk, printed, rooted = values.values()
    statement = (
        r"With the unpaired share as $\gamma_{n,c}$, the factor must be $\sqrt K$ when $K < 1$."
    )
    return [*claims, Claim("root-of-k", OURS, statement, printed < risk <= rooted, values)]


def schedules(frame: pd.DataFrame) -> Claim:
    shrinking = frame[frame["schedule"] == "shrinking"]
    # The excess spans decades and is very skewed, so a t-test needs its logarithm.
    shrinking = shrinking.assign(log_excess=np.log(shrinking["excess"].clip(lower=1e-12)))
    last = shrinking[shrinking["n"] == shrinking["n"].max()]
    return Claim(
        "consistency",
        "Talk, conclusion",
        "The regularised SVM is consistent. We shrink $c$ slowly, and ask for a risk that falls "
        "to within 0.01 of the Bayes risk.",
        every(falls(shrinking, "n", "log_excess"), within(last["excess"], 0, 0.01)),
        {"Bayes risk": frame["bayes"][0]} | ends(shrinking, "n", risk="risk"),
    )


def indicator_kernel(frame: pd.DataFrame) -> Claim:
    rows = frame[frame["kernel"] == "indicator"]
    return Claim(
        "indicator-kernel",
        "Talk, kernelised version",
        "With the indicator kernel, the SVM gives every new point the same score.",
        (rows["test_score_range"] < 1e-9).all(),
        {"training error": rows["training_error"].mean(), "test error": rows["test_error"].mean()},
    )


def _any_classifier(P: Parameters, n: int = 16, c: float = 0.5) -> pd.DataFrame:
    """The least slack of each bound over many lines, on samples small enough to be overfitted."""
    discs = op.TwoDiscs(P.offset)

    def trial(rng: Generator) -> Iterator[Row]:
        train, test = discs.sample(n, rng), discs.sample(n, rng)
        unpaired = 1 - len(op.largest_pairing(train.X, train.y, test.X, test.y, c)) / n
        lines = rng.standard_normal((3, 2000)) * 10 ** rng.uniform(-1, 2, 2000)
        terms = {"radius": c, "unpaired": unpaired, "longest": 1 + P.offset}
        limits = [op.robustness_bound(train.X, train.y, w[:2], w[2], **terms) for w in lines.T]
        trained, tested = (s.y[:, None] * (s.X @ lines[:2] + lines[2]) for s in (train, test))
        losses = {"classification": tested <= 0, "hinge": np.maximum(0, 1 - tested)}
        for (name, loss), limit in zip(losses.items(), np.transpose(limits), strict=True):
            bare = np.maximum(0, 1 - trained).mean(axis=0) - loss.mean(axis=0)
            yield {"loss": name, "slack": (limit - loss.mean(axis=0)).min(), "bare": bare.min()}

    return op.sweep(trial, trials=P.trials, seed=(P.seed, "any classifier"))


def _short_inputs() -> dict[str, float]:
    """The hinge bound with K and with its root, when every input is 0.1 and labels are fair."""
    x, w, c, train, test = np.full((2, 1), 0.1), [100.0], 0.01, [1, 1], [1, -1]
    unpaired = 1 - len(op.largest_pairing(x, train, x, test, c)) / 2
    printed, rooted = (
        op.robustness_bound(x, train, w, radius=c, unpaired=unpaired, longest=factor)[1]
        for factor in (0.1**2, 0.1)
    )
    risk = np.maximum(0, 1 - test * (x @ w)).mean()
    return {"hinge risk": risk, "bound with K": printed, "bound with its root": rooted}
