"""The statements of Chapter 2, each with its test."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

import overparam as op
from overparam.chapters.support_vectors import PRINTED_TABLE, PRINTED_X, Parameters
from overparam.learners.ridge import ridge_solution
from overparam.report.claims import OURS, Amendment, Claim
from overparam.report.findings import allowance, always, by_trial, every, positive, rises
from overparam.report.numbers import bound
from overparam.studies.sweep import Row

_EQUAL = 1e-8  # the largest difference between two computed weights that counts as none
_ARRIVED = 0.1  # degrees


def gaussian_support(frame: pd.DataFrame) -> list[Claim]:
    isotropic, bilevel = frame[frame["panel"] == "a"], frame[frame["panel"] == "b"]
    return [
        _proliferation("gaussian", "2.1a", "isotropic Gaussian features are added", isotropic, "d"),
        _proliferation("bilevel", "2.1b", "bi-level weights become more equal", bilevel, "q"),
    ]


def fourier_support(frame: pd.DataFrame) -> Claim:
    return _proliferation("fourier", "2.2", "Fourier features are added", frame, "d")


def exact_test(frame: pd.DataFrame) -> list[Claim]:
    full = frame["all_support"]
    refit_gap = (frame["first_left_out"] - frame["first_refitted"]).abs().max()
    wrong = (frame["signs_agree"] != full) | ((frame["largest_left_out"] <= 1) != full)
    return [
        Claim(
            "svm-equals-interpolator",
            "Thesis, Section 2.1",
            "When every training point is a support vector, the SVM is the binary interpolator.",
            always(frame["angle"][full] < 1e-6),
            {
                "problems with every point a support vector": full.sum(),
                "angle in degrees, at most": bound(frame["angle"][full].max()),
            },
        ),
        Claim(
            "exact-test",
            OURS,
            "The signs of $K^{-1}y$, and equally the leave-one-out margins, decide whether every "
            "point is a support vector.",
            not wrong.any() and refit_gap < _EQUAL,
            {
                "problems": len(frame),
                "wrong answers": wrong.sum(),
                "gap to an actual refit, at most": bound(refit_gap),
            },
        ),
    ]


def descent_paths(frame: pd.DataFrame) -> list[Claim]:
    # Panel b is the telling one: there the two limits differ.
    paths = frame[frame["panel"] == "b"].groupby("loss")
    last = paths.last()
    middle = paths.nth(frame["step"].nunique() // 2).set_index("loss").sort_index()
    squared, angles = last["to_interpolator"]["squared"], last["to_svm"]
    closing = (angles < middle["to_svm"]).drop("squared").all()
    return [
        Claim(
            "squared-descent",
            "Thesis, Section 2.1",
            "Gradient descent from zero on the squared loss converges to the interpolator.",
            # A finite run can show arrival, but not that the limit lies elsewhere.
            True if squared < _ARRIVED else None,
            {"final angle in degrees, at most": bound(squared)},
        ),
        Claim(
            "logistic-descent",
            "Thesis, Section 2.1",
            "Gradient descent on the logistic loss converges to the SVM, which we read as "
            "convergence in direction.",
            True if closing and angles["normalised logistic"] < _ARRIVED else None,
            {
                "final angle in degrees": angles["logistic"],
                "the same with normalised steps": angles["normalised logistic"],
            },
        ),
    ]


def printed_table() -> Claim:
    fits = [_ridge_svm(PRINTED_X, strength) for strength in PRINTED_TABLE]
    ours = [(fit.support.sum(), *fit.weights) for fit in fits]
    gap = np.abs(np.subtract(ours, list(PRINTED_TABLE.values()))).max()
    return Claim(
        "table-2-1",
        "Thesis, Table 2.1",
        r"Every printed entry is the solution, rounded, if the blank $\lambda$ is 0.01.",
        gap <= 0.005,
        {"largest difference": gap},
    )


def printed_threshold(x: ArrayLike) -> float:
    """Equation 2.1 as printed, without the absolute value on the last x."""
    x = np.asarray(x, dtype=float)
    return float(np.sqrt(np.abs(x) @ (np.abs(x).max() - x)))


def random_ridge_problems(P: Parameters) -> pd.DataFrame:
    """The solver's answer at multiples of the threshold, beside each statement of Section 2.4."""

    def trial(rng: Generator) -> Iterator[Row]:
        x = rng.uniform(-1, 1, rng.integers(4, P.n + 1))
        size, y = np.abs(x), op.sign(x)
        for probe in (0.5, 0.999, 1.0, 1.001, 2.0):
            strength = probe * op.ridge_threshold(x)
            fit = _ridge_svm(x, strength)
            slope, supported = fit.weights[0], size[fit.support]
            spurious = np.maximum(0, 1 - slope * size) / strength
            on_margin = slope * size <= 1 + 1e-9
            interpolator = op.min_norm_interpolator(op.ridge_features(x, strength), y)
            tikhonov = np.linalg.lstsq(np.append(x, strength)[:, None], np.append(y, 0))[0][0]
            yield {
                "probe": probe,
                "all_support": fit.support.all(),
                "all_multipliers_positive": fit.dual.all(),
                "printed_rule": strength > printed_threshold(x),
                "lemma_2_1_gap": np.abs(np.abs(fit.weights[1:]) - spurious).max(),
                "lemma_2_2_gap": abs(slope - supported.sum() / (strength**2 + sum(supported**2))),
                "lemma_2_3_agrees": (on_margin == fit.support).all(),
                "lemma_2_4_agrees": on_margin.all() == fit.support.all(),
                "closed_form_gap": np.abs(fit.weights - ridge_solution(x, strength)).max(),
                "tikhonov_gap": abs(interpolator.weights[0] - tikhonov),
            }

    return op.sweep(trial, trials=P.trials, seed=(P.seed, "ridge"))


def theorem(frame: pd.DataFrame) -> list[Claim]:
    full, probe = frame["all_support"], frame["probe"]
    printed_wrong, corrected_wrong = frame["printed_rule"] != full, (probe >= 1) != full
    tied = frame[probe == 1]
    return [
        Claim(
            "theorem-2",
            "Thesis, Theorem 2",
            r"Every point is a support vector exactly when $\lambda$ exceeds the root of "
            r"$\sum_i |x_i| (\|x\|_\infty - x_i)$.",
            not printed_wrong.any(),
            {
                "problems": len(frame),
                "printed rule wrong": printed_wrong.sum(),
                "amended rule wrong": corrected_wrong.sum(),
            },
            Amendment(
                "misprint",
                r"The sum is $\sum_i |x_i| (\|x\|_\infty - |x_i|)$, as the thesis's method yields "
                "and its table requires.",
                not corrected_wrong.any(),
            ),
        ),
        Claim(
            "theorem-2-boundary",
            "Thesis, Theorem 2",
            r"The inequality is strict: at $\lambda = \lambda_T$ some point is no support vector.",
            not tied["all_support"].any(),
            {
                "problems at the threshold": len(tied),
                "with every constraint active": tied["all_support"].sum(),
                "with every multiplier positive": tied["all_multipliers_positive"].sum(),
            },
            Amendment(
                "misprint",
                r"It is $\lambda \ge \lambda_T$. The strict form is the condition for every "
                "multiplier to be positive.",
                tied["all_support"].all()
                and (frame["all_multipliers_positive"] == (probe > 1)).all(),
            ),
        ),
    ]


def lemmas(frame: pd.DataFrame) -> list[Claim]:
    return [
        _identity(
            "lemma-2-1",
            "Thesis, Lemma 2.1",
            "Each spurious weight just covers its point's shortfall.",
            frame["lemma_2_1_gap"],
        ),
        _identity(
            "lemma-2-2",
            "Thesis, Lemma 2.2",
            r"The true weight is $S_1 / (\lambda^2 + S_2)$.",
            frame["lemma_2_2_gap"],
        ),
        _rule(
            "2.3",
            r"Point $i$ is a support vector exactly when $\hat\alpha_1 |x_i| \le 1$.",
            frame["lemma_2_3_agrees"],
        ),
        _rule(
            "2.4",
            r"All points are support vectors exactly when $\hat\alpha_1 \|x\|_\infty \le 1$.",
            frame["lemma_2_4_agrees"],
        ),
        _identity(
            "ridge-closed-form",
            OURS,
            "The closed form gives every weight.",
            frame["closed_form_gap"],
        ),
    ]


def tikhonov(frame: pd.DataFrame) -> Claim:
    return _identity(
        "tikhonov",
        "Thesis, Section 2.2",
        "Interpolating with ridge features is Tikhonov regularisation of the true feature.",
        frame["tikhonov_gap"],
    )


def ridge_support(frame: pd.DataFrame) -> Claim:
    below, fraction = frame["lambda"] < frame["threshold"], frame["fraction"]
    return Claim(
        "figure-2-4",
        "Thesis, Figure 2.4",
        r"The fraction of support vectors grows with $\lambda$ and reaches 1 at the threshold.",
        fraction.is_monotonic_increasing and ((fraction < 1) == below).all(),
        {"threshold": frame["threshold"][0], "last fraction below it": fraction[below].iloc[-1]},
    )


def ridge_path(frame: pd.DataFrame) -> list[Claim]:
    steps = frame.groupby("weight")[["alpha_1", "spurious", "contribution"]].diff().dropna()
    slope, peak = frame["alpha_1"], frame["spurious"].to_numpy().argmax()
    return [
        Claim(
            "true-weight-falls",
            "Thesis, Figure 2.5",
            r"The weight on the true feature falls as $\lambda$ grows.",
            (steps["alpha_1"] < _EQUAL).all(),
            {"first weight": slope.iloc[0], "last weight": slope.iloc[-1]},
        ),
        Claim(
            "spurious-weights-rise",
            "Thesis, Section 2.3",
            r"The weights on the spurious features rise as $\lambda$ grows.",
            (steps["spurious"] > -_EQUAL).all(),
            {
                "largest spurious weight": frame["spurious"].max(),
                "at lambda": frame["lambda"][peak],
                "largest at the last lambda": frame.groupby("weight")["spurious"].last().max(),
            },
            Amendment(
                "error",
                r"What rises is their share of the margin, $\lambda |\hat\alpha_{i+1}|$.",
                (steps["contribution"] > -_EQUAL).all(),
            ),
        ),
    ]


def worked_example() -> Claim:
    # The solver alone decides, at a strength between the two thresholds, sqrt 7 and sqrt 10.
    three, four = (_ridge_svm(x, 3).support.sum() for x in ([1, 2, 4], [1, 2, 3, 4]))
    return Claim(
        "worked-example",
        "Thesis, Section 2.3.1",
        "The inputs (1, 2, 3, 4) need a higher threshold than (1, 2, 4).",
        three == 3 and four < 4,
        {"support vectors at lambda 3, of three points": three, "of four points": four},
    )


def useful_features(P: Parameters) -> Claim:
    def mean_products(rng: Generator) -> Iterator[Row]:
        first, second, signal = rng.standard_normal((3, 1000))
        copies = (first + signal) / np.sqrt(2), (second + signal) / np.sqrt(2)
        for model, (u, v), y in (
            ("independent", (first, second), op.sign(first + second)),
            ("copies", copies, op.sign(signal)),
        ):
            yield {"model": model, "with_label": np.mean(u * y), "with_other": np.mean(u * v)}

    frame = op.sweep(mean_products, trials=P.trials, seed=(P.seed, "useful"))
    independent, copies = (frame[frame["model"] == name] for name in ("independent", "copies"))
    products = independent["with_other"]
    # No sample proves that a correlation is exactly 0, so "correlate" means by 0.05 or more.
    correlated = positive(products - 0.05) if positive(independent["with_label"]) else None
    return Claim(
        "useful-features-correlate",
        "Thesis, Section 2.3.1",
        "Features that each correlate with the label also correlate with each other.",
        correlated,
        {
            "independent features with the label": independent["with_label"].mean(),
            "with each other": products.mean(),
            "noisy copies with each other": copies["with_other"].mean(),
        },
        Amendment(
            "ambiguity",
            "They do when they are noisy copies of one signal, which is the case the passage has "
            "in mind.",
            positive(copies["with_other"] - 0.05),
        ),
    )


def threshold_growth(frame: pd.DataFrame) -> list[Claim]:
    uniform = frame[frame["inputs"] == "uniform"]
    relative = frame.assign(share=frame["per_point"] / np.log(frame["n"]))
    last = relative[relative["n"] == relative["n"].max()].groupby("inputs")["share"].mean()
    gaps = by_trial(uniform.assign(gap=uniform["per_point"] - uniform["theory"]), "n", "gap")

    def growth(inputs: str) -> pd.Series:
        table = by_trial(frame[frame["inputs"] == inputs], "n", "per_point")
        return table.iloc[:, -1] / table.iloc[:, -5]

    late = growth("uniform")
    return [
        Claim(
            "threshold-bound",
            "Thesis, Section 2.3",
            r"The threshold is $O(\sqrt{n \log n})$.",
            every(*(positive(1 - rows["share"]) for _, rows in relative.groupby(["inputs", "n"]))),
            {f"squared threshold over n log n, {name} inputs": last[name] for name in last.index},
        ),
        Claim(
            "threshold-order",
            "Thesis, Section 2.3",
            r"The largest input grows like $\log n$, so that $\lambda_T^2 / n$ grows too, as $d / "
            r"n$ must "
            "for Gaussian features. We ask for a tenth more over the last sixteenfold rise in $n$.",
            positive(late - 1.1),
            {"last over earlier": late.mean()},
            Amendment(
                "ambiguity",
                "It grows for unbounded inputs. For the uniform ones of Definition 2.2.1 it levels "
                "off.",
                every(positive(1.1 - late), positive(growth("Gaussian") - 1.1)),
            ),
        ),
        Claim(
            "threshold-growth",
            OURS,
            r"For uniform inputs the mean of $\lambda_T^2$ is $n(n-1) / (6(n+2))$.",
            all(abs(gaps[n].mean()) <= allowance(gaps[n], gaps.shape[1]) for n in gaps),
            {"largest gap per point": gaps.mean().abs().max()},
        ),
    ]


def _ridge_svm(x: ArrayLike, strength: float) -> op.HardMarginFit:
    return op.hard_margin_svm(op.ridge_features(x, strength), op.sign(x))


def _proliferation(name: str, figure: str, change: str, frame: pd.DataFrame, x: str) -> Claim:
    means = frame.groupby(x)[["fraction", "all_support"]].mean()
    return Claim(
        f"{name}-proliferation",
        f"Thesis, Figure {figure}",
        f"The fraction of support vectors rises as {change}.",
        rises(frame, x, "fraction"),
        {
            "first fraction": means["fraction"].iloc[0],
            "last fraction": means["fraction"].iloc[-1],
            "last chance that all are": means["all_support"].iloc[-1],
        },
    )


def _identity(id: str, source: str, statement: str, gaps: pd.Series) -> Claim:
    evidence = {"problems": len(gaps), "difference, at most": bound(gaps.max())}
    return Claim(id, source, statement, gaps.max() < _EQUAL, evidence)


def _rule(lemma: str, statement: str, agrees: pd.Series) -> Claim:
    id = f"lemma-{lemma.replace('.', '-')}"
    evidence = {"problems": len(agrees), "exceptions": (~agrees).sum()}
    return Claim(id, f"Thesis, Lemma {lemma}", statement, always(agrees), evidence)
