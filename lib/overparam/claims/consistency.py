"""The statements of the talk's second half, each with its test and its control."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator

import overparam as op
from overparam.chapters.consistency import Parameters
from overparam.measures.pairing import bounds_from
from overparam.report.claims import OURS, Claim, Control, Outcome
from overparam.report.outcomes import always, falls, mean_above, mean_below, mean_near
from overparam.studies.sweep import Row

_LOSSES = {"classification": "classification risk", "hinge": "expected hinge loss"}


def lemma_2(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    lowest = frame[frame["d"] == frame["d"].min()]
    d = int(lowest["d"].iloc[0])
    cells = 2 * np.ceil(np.sqrt(d) / P.radius) ** d

    def vanishes(rows: pd.DataFrame) -> Outcome:
        last = rows[rows["n"] == rows["n"].max()]
        promised = round(np.sqrt(cells / (2 * last["n"].iloc[0])), 3)
        outcome = falls(f"the share in dimension {d}", rows, "n", "unpaired") & mean_below(
            "the last share", last["unpaired"], promised
        )
        return outcome.provided(promised < 0.25, "The proof promises little at this size.")

    def bounded(limit: pd.Series) -> Outcome:
        return always("the bound holds", frame["unpaired"] <= limit + 1e-12)

    def shrinking_radius(rng: Generator) -> Iterator[Row]:
        for n in lowest["n"].unique():
            train, test = ((X, op.sign(X[:, 0] - 0.5)) for X in rng.random((2, n, d)))
            yield {"n": n, "unpaired": 1 - len(op.largest_pairing(*train, *test, 1 / n)) / n}

    shrinking = op.sweep(shrinking_radius, trials=P.trials, seed=(P.seed, "shrinking radius"))
    return [
        Claim(
            "lemma-2",
            "Talk, Lemma 2",
            "For bounded inputs and a fixed radius, the share of points that a largest pairing "
            "leaves over tends to 0.",
            vanishes(lowest),
            Control("The radius shrinks like $1/n$.", vanishes(shrinking)),
            method=r"With $T$ cells, the proof's count has a mean of at most $\sqrt{T / (2n)}$, "
            "which is the threshold. Only the lowest dimension is judged, since no sample that we "
            "can draw comes near the limit in the highest.",
        ),
        Claim(
            "cell-bound",
            "Talk, proof of Lemma 2",
            "The share of unpaired points is at most half the summed difference between the two "
            "samples' shares in cells whose diameter is the radius.",
            bounded(frame["cell_bound"]),
            Control(
                "A quarter of the summed difference is enough.", bounded(frame["cell_bound"] / 2)
            ),
        ),
    ]


def theorem(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    lines = _any_classifier(P)

    def test(name: str, slack: str) -> Outcome:
        limit, anywhere = frame[f"{name}_bound"], lines[lines["loss"] == name][slack]
        on_samples = np.append(limit - frame[f"{name}_test"], anywhere)
        room = (limit - frame[f"{name}_risk"]).groupby(frame["trial"]).min()
        return always("the test sample obeys the bound", on_samples > -1e-9) & mean_above(
            "the room between the bound and the true risk, at the tightest radius,", room, 0
        )

    bounds = [
        Claim(
            f"{name}-bound",
            "Talk, Theorem",
            f"For bounded inputs, the {words} of every linear classifier is at most its mean "
            r"training hinge loss, plus $c \|w\|$, plus a term for the unpaired share.",
            test(name, "slack"),
            Control("The bound is the training loss alone.", test(name, "bare")),
            method="The bound is checked for the fitted SVMs, and for 2,000 random lines on each "
            "of several samples of 16 points, which are small enough to be overfitted.",
        )
        for name, words in _LOSSES.items()
    ]
    return [*bounds, _root_of_k()]


def consistency(frame: pd.DataFrame) -> Claim:
    shrinking = frame[frame["schedule"] == "shrinking"]
    last = shrinking["n"].max()
    predicted = np.sqrt(shrinking["c"].min()) / 6

    def test(schedule: str) -> Outcome:
        rows = frame[frame["schedule"] == schedule]
        ratio = rows[rows["n"] == last]["risk"] / predicted
        return falls("the risk", rows, "n", "risk") & mean_near(
            r"at the last $n$, the risk over $\sqrt{c_n} / 6$", ratio, 1, 0.15
        )

    return Claim(
        "consistency",
        "Talk, conclusion",
        "If the radius shrinks slowly, and the kernel's scores can approach the least hinge loss "
        "of any function, the regularised SVM is consistent. On two unequal intervals with "
        r"$c_n = n^{-1/4}$, its risk follows $\sqrt{c_n} / 6$ towards the Bayes risk of 0.",
        test("shrinking"),
        Control("The radius stays at 0.3.", test("small")),
        method="A fixed radius is not consistent on this example. At 2,048 points its limit is 42% "
        "above the prediction, and the tolerance is about a third of that.",
    )


def indicator_kernel(frame: pd.DataFrame) -> Claim:
    def test(kernel: str) -> Outcome:
        rows = frame[(frame["kernel"] == kernel) & (frame["n"] == frame["n"].max())]
        return mean_below("its training error", rows["training_error"], 0.05) & mean_near(
            "its error on new points", rows["test_error"], 0.5, 0.05
        )

    return Claim(
        "indicator-kernel",
        "Talk, kernelised version",
        "With the indicator kernel, the SVM fits its training set and does no better than guessing "
        "on new points.",
        test("indicator"),
        Control("The RBF kernel stands in for the indicator kernel.", test("RBF")),
        method="That every new point gets the same score follows from the kernel's definition. "
        "What is tested is that the SVM nevertheless chooses to fit its training set.",
    )


def _any_classifier(P: Parameters, n: int = 16, c: float = 0.5) -> pd.DataFrame:
    """The least slack of each bound over many lines, on samples small enough to be overfitted."""
    discs = op.TwoDiscs(P.offset)

    def trial(rng: Generator) -> Iterator[Row]:
        train, test = discs.sample(n, rng), discs.sample(n, rng)
        unpaired = 1 - len(op.largest_pairing(train.X, train.y, test.X, test.y, c)) / n
        lines = rng.standard_normal((3, 2000)) * 10 ** rng.uniform(-1, 2, 2000)
        trained, tested = (s.y[:, None] * (s.X @ lines[:2] + lines[2]) for s in (train, test))
        hinge, norms = np.maximum(0, 1 - trained).mean(axis=0), np.hypot(*lines[:2])
        limits = bounds_from(hinge, norms, lines[2], c, unpaired, 1 + P.offset)
        losses = {"classification": tested <= 0, "hinge": np.maximum(0, 1 - tested)}
        for (name, loss), limit in zip(losses.items(), limits, strict=True):
            mean = loss.mean(axis=0)
            yield {"loss": name, "slack": (limit - mean).min(), "bare": (hinge - mean).min()}

    return op.sweep(trial, trials=P.trials, seed=(P.seed, "any classifier"))


def _root_of_k() -> Claim:
    def test(length: float) -> Outcome:
        x, w, c, train, test = np.full((2, 1), length), [10 / length], length / 10, [1, 1], [1, -1]
        unpaired = 1 - len(op.largest_pairing(x, train, x, test, c)) / 2
        printed, rooted = (
            op.robustness_bound(x, train, w, radius=c, unpaired=unpaired, longest=factor)[1]
            for factor in (length**2, length)
        )
        risk = np.maximum(0, 1 - test * (x @ w)).mean()
        return Outcome.of(
            printed < risk <= rooted,
            f"when every input is {length:g} and the labels are fair, one classifier has the hinge "
            "loss {}. The bound is {} with $K$ and {} with its root; the test asks that the loss "
            "lie between them.",
            {"hinge risk": risk, "bound with K": printed, "bound with its root": rooted},
        )

    return Claim(
        "root-of-k",
        OURS,
        r"If the unpaired share serves as $\gamma_{n,c}$ and all inputs are shorter than 1, the "
        r"talk's bound on the hinge loss needs $\sqrt K$ in place of $K$, the largest "
        "value of $k(x, x)$.",
        test(0.1),
        Control("The root is also needed for inputs of length 2.", test(2)),
    )
