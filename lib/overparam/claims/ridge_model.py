"""The statements of Chapter 2 about ridge features, each with its test and its control."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

import overparam as op
from overparam.chapters.support_vectors import PRINTED_TABLE, PRINTED_X, Parameters
from overparam.report.claims import OURS, Amendment, Claim, Control, Outcome
from overparam.report.findings import by_trial
from overparam.report.outcomes import agree, always, mean_above, mean_below, mean_near
from overparam.studies.sweep import Row
from overparam.theory.ridge_features import ridge_solution

_EQUAL = 1e-8  # the largest difference between two computed weights that counts as none
_ON_RIDGE = r"On ridge features of strength $\lambda$,"
_PROBES = (
    "The general solver, which knows nothing of these formulas, is asked about random inputs of "
    "random size, at 0.5, 0.999, 1, 1.001 and 2 times the threshold."
)


def printed_table() -> Claim:
    def test(first: float) -> Outcome:
        fits = [_svm(PRINTED_X, strength) for strength in (first, *list(PRINTED_TABLE)[1:])]
        ours = [(fit.support.sum(), *fit.weights) for fit in fits]
        gaps = np.subtract(ours, list(PRINTED_TABLE.values()))
        return agree("our entry and the printed one", gaps, 0.005)

    return Claim(
        "table-2-1",
        "Thesis, Table 2.1",
        r"Every printed entry is the SVM's solution, rounded, if the blank $\lambda$ is 0.01.",
        test(0.01),
        Control(r"The blank $\lambda$ of Table 2.1 is 0.02.", test(0.02)),
    )


def printed_threshold(x: ArrayLike) -> float:
    """Equation 2.1 as printed, without the absolute value on the last x."""
    x = np.asarray(x, dtype=float)
    return float(np.sqrt(np.abs(x) @ (np.abs(x).max() - x)))


def random_problems(P: Parameters) -> pd.DataFrame:
    """The solver's answer beside each statement of Section 2.4, and beside a false neighbour."""

    def trial(rng: Generator) -> Iterator[Row]:
        x = rng.uniform(-1, 1, rng.integers(4, P.n + 1))
        size, y = np.abs(x), op.sign(x)
        for probe in (0.5, 0.999, 1.0, 1.001, 2.0):
            strength = probe * op.ridge_threshold(x)
            fit = _svm(x, strength)
            slope, spurious = fit.weights[0], y * fit.weights[1:]
            shortfalls, supported = 1 - slope * size, size[fit.support]
            interpolator = op.min_norm_interpolator(op.ridge_features(x, strength), y).weights
            yield {
                "probe": probe,
                "all_support": fit.support.all(),
                "all_multipliers_positive": fit.dual.all(),
                "printed_rule": strength > printed_threshold(x),
                "lemma-2-1": np.abs(spurious - shortfalls.clip(0) / strength).max(),
                "not lemma-2-1": np.abs(spurious - shortfalls / strength).max(),
                "lemma-2-2": slope - supported.sum() / (strength**2 + supported @ supported),
                "not lemma-2-2": slope - size.sum() / (strength**2 + size @ size),
                "lemma-2-3": ((shortfalls >= -1e-9) == fit.support).all(),
                "not lemma-2-3": ((shortfalls > 1e-9) == fit.support).all(),
                "lemma-2-4": (slope * size.max() <= 1 + 1e-9) == fit.support.all(),
                "not lemma-2-4": (slope * x.max() <= 1 + 1e-9) == fit.support.all(),
                "ridge-closed-form": np.abs(fit.weights - ridge_solution(x, strength)).max(),
                "not ridge-closed-form": np.abs(fit.weights - interpolator).max(),
                "tikhonov": interpolator[0] - x @ y / (x @ x + strength**2),
                "not tikhonov": interpolator[0] - x @ y / (x @ x + strength),
            }

    return op.sweep(trial, trials=P.trials, seed=(P.seed, "ridge"))


def theorem(frame: pd.DataFrame) -> list[Claim]:
    probe = frame["probe"]

    def predicts(rule: pd.Series, event: str = "all_support") -> Outcome:
        what = "the rule" if event == "all_support" else "the strict rule for the multipliers"
        return always(f"{what} agrees with the solver", rule == frame[event])

    printed, strict = predicts(frame["printed_rule"]), predicts(probe > 1)
    return [
        Claim(
            "theorem-2",
            "Thesis, Theorem 2",
            rf"{_ON_RIDGE} every point is a support vector exactly when $\lambda$ exceeds the root "
            r"of $\sum_i |x_i| (\|x\|_\infty - x_i)$.",
            printed,
            Control("The amended threshold is raised by 0.1%.", predicts(probe >= 1.001)),
            Amendment(
                "misprint",
                "On ridge features, the strength from which every point is a support vector is "
                r"the root of $\sum_i |x_i| (\|x\|_\infty - |x_i|)$, as the thesis's method "
                "yields and its table requires.",
                predicts(probe >= 1),
            ),
            method=_PROBES,
        ),
        Claim(
            "theorem-2-boundary",
            "Thesis, Theorem 2",
            rf"{_ON_RIDGE} the condition for every point to be a support vector is the strict "
            r"inequality $\lambda > \lambda_T$.",
            strict,
            Control("At the threshold itself, some point is no support vector.", strict),
            Amendment(
                "misprint",
                r"Every point is a support vector when $\lambda \ge \lambda_T$, equality "
                "included. The strict inequality is the condition for every multiplier to be "
                "positive.",
                predicts(probe >= 1) & predicts(probe > 1, "all_multipliers_positive"),
            ),
            method=_PROBES,
        ),
    ]


def lemmas(frame: pd.DataFrame) -> list[Claim]:
    def test(column: pd.Series) -> Outcome:
        if column.dtype == bool:
            return always("the rule agrees with the solver", column)
        return agree("the formula and the solver", column, _EQUAL)

    statements = [
        (
            "lemma-2-1",
            "Thesis, Lemma 2.1",
            "each spurious weight of the SVM just covers its point's shortfall, if there is one.",
            "A spurious weight also pulls a larger margin down to 1.",
        ),
        (
            "lemma-2-2",
            "Thesis, Lemma 2.2",
            r"the SVM's true weight is $\sum |x_i| / (\lambda^2 + \sum x_i^2)$, with both sums "
            "over the support vectors.",
            "The true weight's sums run over all points.",
        ),
        (
            "lemma-2-3",
            "Thesis, Lemma 2.3",
            r"point $i$ is a support vector exactly when $\hat\alpha_1 |x_i| \le 1$.",
            r"A support vector needs $\hat\alpha_1 |x_i| < 1$, strictly.",
        ),
        (
            "lemma-2-4",
            "Thesis, Lemma 2.4",
            r"all points are support vectors exactly when $\hat\alpha_1 \max_i |x_i| \le 1$.",
            r"All points are support vectors exactly when $\hat\alpha_1 \max_i x_i \le 1$.",
        ),
        (
            "ridge-closed-form",
            OURS,
            "the closed form for the set of support vectors gives every weight of the SVM.",
            "The interpolator's weights stand in for the closed form.",
        ),
        (
            "tikhonov",
            "Thesis, Section 2.2",
            "the interpolator's true weight is that of ridge regression on the true feature, with "
            r"the penalty $\lambda^2$.",
            r"The interpolator is ridge regression with the penalty $\lambda$.",
        ),
    ]
    return [
        Claim(
            name,
            source,
            f"{_ON_RIDGE} {statement}",
            test(frame[name]),
            Control(change, test(frame[f"not {name}"])),
            method=_PROBES,
        )
        for name, source, statement, change in statements
    ]


def support(frame: pd.DataFrame) -> Claim:
    def test(threshold: str) -> Outcome:
        fraction, short = frame["fraction"], frame["lambda"] < frame[threshold]
        right = (fraction.diff().fillna(0) >= 0) & ((fraction < 1) == short)
        return always("the solver's count behaves in this way", right)

    return Claim(
        "figure-2-4",
        "Thesis, Figure 2.4",
        f"{_ON_RIDGE} the fraction of support vectors grows with the strength, and reaches 1 at "
        "the threshold.",
        test("threshold"),
        Control(
            "The fraction first reaches 1 at the printed threshold.", test("printed_threshold")
        ),
    )


def path(frame: pd.DataFrame) -> list[Claim]:
    steps = frame.groupby("weight")[["alpha_1", "spurious", "contribution"]].diff().dropna()

    def moves(column: str, way: int) -> Outcome:
        words = rf"the next $\lambda$ does not {'lower' if way > 0 else 'raise'} it"
        return always(words, way * steps[column] > -_EQUAL)

    return [
        Claim(
            "true-weight-falls",
            "Thesis, Figure 2.5",
            f"{_ON_RIDGE} the SVM's weight on the true feature falls as the strength grows.",
            moves("alpha_1", -1),
            Control("Each spurious weight falls as the strength grows.", moves("spurious", -1)),
        ),
        Claim(
            "spurious-weights-rise",
            "Thesis, Section 2.3",
            f"{_ON_RIDGE} each of the SVM's spurious weights rises as the strength grows.",
            moves("spurious", 1),
            Control("Each spurious weight rises with the strength.", moves("spurious", 1)),
            Amendment(
                "error",
                r"As the strength $\lambda$ grows, each spurious feature's share of its point's "
                r"margin, $\lambda |\hat\alpha_{i+1}|$, rises. The weight itself need not.",
                moves("contribution", 1),
            ),
        ),
    ]


def worked_example() -> Claim:
    def test(added: float) -> Outcome:
        # The solver alone decides, at a strength between the two thresholds, sqrt 7 and sqrt 10.
        three, four = (_svm(x, 3).support.sum() for x in ([1, 2, 4], [1, 2, added, 4]))
        return Outcome.of(
            three == 3 and four < 4,
            r"at $\lambda = 3$, {} of the three points are support vectors, and {} of the four; "
            "the test asks for all of the three, and not all of the four.",
            {"support vectors of three points": three, "of four points": four},
        )

    return Claim(
        "worked-example",
        "Thesis, Section 2.3.1",
        "On ridge features, the inputs (1, 2, 3, 4) need a higher strength than (1, 2, 4) before "
        "every point is a support vector.",
        test(3),
        Control("The inputs (1, 2, 4, 4) need a higher strength than (1, 2, 4).", test(4)),
    )


def growth(frame: pd.DataFrame) -> list[Claim]:
    uniform, gaussian = (
        by_trial(frame[frame["inputs"] == name], "n", "per_point")
        for name in ("uniform", "Gaussian")
    )
    n = uniform.columns.to_numpy()

    def bounded(order: ArrayLike) -> Outcome:
        ratios = pd.concat([uniform, gaussian], axis=1) / np.tile(order, 2)
        worst = ratios.iloc[:, int(ratios.mean().argmax())]
        return mean_below(
            "at its worst $n$, the squared threshold over the squared order", worst, 1
        )

    def late(table: pd.DataFrame) -> pd.Series:
        return table.iloc[:, -1] / table.iloc[:, -5]

    def levels_off(flat: pd.DataFrame, rising: pd.DataFrame) -> Outcome:
        what = "the factor by which it grows over the last sixteenfold rise in $n$"
        return mean_near(f"for uniform inputs, {what}", late(flat), 1, 0.05) & mean_above(
            "for Gaussian inputs, that factor", late(rising), 1.1
        )

    def formula(values: ArrayLike) -> Outcome:
        ratios = uniform / np.asarray(values)
        few = mean_near(
            "up to 64 points, the ratio to the formula", ratios.loc[:, :64].mean(axis=1), 1, 0.06
        )
        return few & mean_near("beyond that, the ratio", ratios.loc[:, 65:].mean(axis=1), 1, 0.02)

    theory = frame[frame["inputs"] == "uniform"].groupby("n")["theory"].first()
    return [
        Claim(
            "threshold-bound",
            "Thesis, Section 2.3",
            r"The threshold $\lambda_T$ of ridge features is $O(\sqrt{n \log n})$, for uniform and "
            "for Gaussian inputs.",
            bounded(np.log(n)),
            Control(r"The threshold is at most $\sqrt{n / \log n}$.", bounded(1 / np.log(n))),
            method="No simulation can refute an unnamed constant, so we ask for the constant 1.",
        ),
        Claim(
            "threshold-order",
            OURS,
            r"On ridge features, $\lambda_T^2 / n$ levels off for uniform inputs, and keeps "
            "growing for Gaussian ones.",
            levels_off(uniform, gaussian),
            Control(
                "The ratio levels off for Gaussian inputs, and grows for uniform ones.",
                levels_off(gaussian, uniform),
            ),
            method="The formulas of the chapter predict the factors 1.00 and 1.3. The thesis gives "
            "only an upper bound, with which both agree.",
        ),
        Claim(
            "threshold-growth",
            OURS,
            r"For $n$ uniform inputs, the mean of $\lambda_T^2$ is $n(n-1) / (6(n+2))$.",
            formula(theory),
            Control(r"The mean of $\lambda_T^2$ is $n/6$ at every $n$.", formula(1 / 6)),
            method="Up to 64 points the formula is on average 15% under its limit, and the "
            "tolerance is less than half of that. Larger samples vary less, and get a tighter one.",
        ),
    ]


def _svm(x: ArrayLike, strength: float) -> op.HardMarginFit:
    return op.hard_margin_svm(op.ridge_features(x, strength), op.sign(x))
