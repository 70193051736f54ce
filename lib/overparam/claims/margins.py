"""The statements of Chapter 3, each with its test."""

import numpy as np
import pandas as pd
from numpy.random import Generator

import overparam as op
from overparam.chapters.margins import Parameters
from overparam.learners.conic import solve
from overparam.report.claims import OURS, Amendment, Claim
from overparam.report.findings import always, by_trial, ends, every, falls, positive, rises, within
from overparam.report.numbers import bound

_LAST_DIGIT = 0.01  # the table's inputs are rounded, which moves a margin by about this much


def small_example(table: pd.DataFrame, lines: pd.DataFrame) -> list[Claim]:
    gaps = table[["without_intercept", "pointwise_margin"]].sub(table["printed_margin"], axis=0)
    without, with_intercept = gaps.abs().max()
    margin = lines[lines["line"] == "svm"]["distance"].min()
    angles = np.linspace(0, 2 * np.pi, 100_000)
    heights, up = table[["x0", "x1"]].to_numpy() @ [np.cos(angles), np.sin(angles)], table["y"] > 0
    searched = np.max(heights[up].min(axis=0) - heights[~up].max(axis=0)) / 2
    second = lines[lines["line"] == "second"]["distance"]
    return [
        Claim(
            "table-3-1",
            "Thesis, Table 3.1",
            "The printed margins are those of the SVM of Definition 1.3.11, whose boundary passes "
            "through the origin.",
            without <= _LAST_DIGIT,
            {"largest difference": without, "with an intercept": with_intercept},
            Amendment(
                "ambiguity",
                "They are those of the SVM with an intercept.",
                with_intercept <= _LAST_DIGIT,
            ),
        ),
        Claim(
            "figure-3-1",
            "Thesis, Figure 3.1",
            "The best line has margin 1.18. Another separates the data with margin 0.72, and "
            "passes closest to point 3.",
            abs(margin - 1.18) < _LAST_DIGIT / 2
            and searched <= margin + 1e-9
            and second.argmin() == 3,
            {
                "margin": margin,
                "best of a search over directions": searched,
                "second line's nearest point": second.argmin(),
            },
        ),
    ]


def theorem_3(frame: pd.DataFrame, P: Parameters) -> Claim:
    tested = frame[(frame["panel"] == "a") & (frame["total"] < 1)]
    broken = (tested["risk"] > tested["total"]).groupby(tested["n"]).mean()
    return Claim(
        "theorem-3",
        "Thesis, Theorem 3",
        r"The risk exceeds the bound in at most a share $\delta$ of training sets.",
        always(broken <= P.delta),
        {
            "cases with a bound below 1": len(tested),
            "largest share broken": broken.max(),
            "least bound": tested["total"].min(),
        },
    )


def more_features(isotropic: pd.DataFrame, weak: pd.DataFrame, P: Parameters) -> list[Claim]:
    both, last = pd.concat([isotropic, weak]), isotropic[isotropic["d"] == isotropic["d"].max()]
    scaled = last["margin"] * np.sqrt(P.n / last["d"])
    return [
        Claim(
            "useless-features-hurt",
            "Thesis, Figure 3.2 and Section 1.2.2",
            "With isotropic features, the margin and the risk both rise with $d$.",
            every(rises(isotropic, "d", "margin"), rises(isotropic, "d", "classification_risk")),
            ends(isotropic, "d", margin="margin", risk="classification_risk"),
        ),
        Claim(
            "weak-features-help",
            "Thesis, Figure 3.3 and Section 1.2.2",
            "With weak features, the margin rises with $d$ and the risk falls.",
            every(rises(weak, "d", "margin"), falls(weak, "d", "classification_risk")),
            ends(weak, "d", margin="margin", risk="classification_risk"),
        ),
        Claim(
            "bound-is-vacuous",
            "Thesis, Section 3.3.1",
            "In both models the bound is always above 1.",
            (both["bound"] > 1).all(),
            {"least bound in any draw": both["bound"].min()},
        ),
        Claim(
            "norms-cancel",
            "Thesis, Section 3.3.1",
            r"With isotropic features $\|\hat\alpha\| \sim \sqrt{n/d}$, which cancels the growth "
            r"of $\|\Phi\|_F$ and leaves the bound roughly constant.",
            every(within(scaled, 1, 0.1), within(last["bound"] / 4, 1, 0.1)),
            {"last margin over the root of d/n": scaled.mean()}
            | ends(isotropic, "d", bound="bound"),
        ),
    ]


def double_descent(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    risks = by_trial(frame[frame["model"] == "printed"], "d", "risk")
    before, peak, last = (
        risks.loc[:, : P.n // 4].iloc[:, -1],
        risks[P.n],
        risks.iloc[:, -1],
    )
    support = by_trial(frame, "model", "support_at_last_d")
    return [
        Claim(
            "double-descent",
            "Thesis, Section 3.3.1",
            "Weak features show double descent: the risk peaks at $d = n$, and then falls below "
            "its earlier values.",
            every(positive(peak - before), positive(before - last)),
            {
                "risk near d = n/4": before.mean(),
                "at d = n": peak.mean(),
                "at the last d": last.mean(),
            },
        ),
        Claim(
            "weak-signal",
            "Thesis, Section 3.3.1",
            "At large $d$, the weak features of Definition 1.3.2 make nearly every point a support "
            "vector.",
            positive(support["printed"] - 0.95),
            {
                "support fraction as printed": support["printed"].mean(),
                "with the faint signal": support["faint"].mean(),
            },
            Amendment(
                "ambiguity",
                r"They do if the $\sigma$ of Figure 3.3, which the definition lacks, is the scale "
                "of the signal.",
                positive(support["faint"] - 0.95),
            ),
        ),
    ]


def tilt(frame: pd.DataFrame) -> Claim:
    return Claim(
        "figure-3-4",
        "Thesis, Figure 3.4",
        "With few points the widest margin tilts the boundary away from the truth, and more "
        "points straighten it.",
        falls(frame, "n", "risk"),
        ends(frame, "n", risk="risk"),
    )


def stronger_preference(frame: pd.DataFrame) -> list[Claim]:
    gentle, steep = frame[frame["m"] <= 1], frame[frame["m"] >= 1]
    return [
        Claim(
            "figure-3-5",
            "Thesis, Figure 3.5",
            "As $m$ grows, the SVM's survival rises, and its margin and its risk both fall.",
            every(
                rises(frame, "m", "survival"),
                falls(frame, "m", "margin"),
                falls(frame, "m", "classification_risk"),
            ),
            ends(frame, "m", survival="survival", margin="margin", risk="classification_risk"),
        ),
        Claim(
            "fixed-trace-margin",
            OURS,
            "At a fixed total variance the margin rises up to $m = 1$, and is lower again at the "
            "steepest decay.",
            every(
                rises(gentle, "m", "fixed_trace_margin"),
                falls(
                    steep[steep["m"].isin(steep["m"].agg(["min", "max"]))],
                    "m",
                    "fixed_trace_margin",
                ),
            ),
            ends(frame, "m", margin="fixed_trace_margin")
            | {"largest": frame.groupby("m")["fixed_trace_margin"].mean().max()},
        ),
    ]


def theorem_4(P: Parameters) -> Claim:
    def against_the_definition(rng: Generator) -> dict[str, float]:
        import cvxpy as cp

        f, x = op.FourierSeries(rng.standard_normal(rng.integers(3, 30))), rng.uniform(-1, 1, 1)
        (closed_form,), (score,) = op.gradient_weighted_margins(f, x), f(x)
        shifts = cp.Variable(len(f.coefficients))  # each feature moves by its own amount of x
        solved = solve(cp.norm2(shifts), [score + f.slopes(x)[0] @ shifts == 0]) / shifts.size**0.5
        return {
            "closed_form": closed_form,
            "signed": np.sign(score) * closed_form,
            "solver": solved,
        }

    frame = op.sweep(against_the_definition, trials=P.trials, seed=(P.seed, "theorem 4"))
    printed, amended = ((frame[name] - frame["solver"]).abs() for name in ("signed", "closed_form"))
    return Claim(
        "theorem-4",
        "Thesis, Theorem 4",
        "The gradient-weighted margin is "
        r"$\hat\alpha \cdot \phi(x) / (\sqrt d \, \|S\hat\alpha\|)$, "
        "as the proof has it.",
        printed.max() < 1e-6,
        {
            "problems": len(frame),
            "printed form wrong": (printed >= 1e-6).sum(),
            "amended form's gap to the solver, at most": bound(amended.max(), floor=1e-6),
        },
        Amendment("misprint", "The numerator needs an absolute value.", amended.max() < 1e-6),
    )


def observations(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    source = "Thesis, Section 3.4.1, observation"
    ratios = by_trial(frame.assign(ratio=frame["native_40"] / frame["native_50"]), "d", "ratio")
    long_bars = [positive(0.9 - ratio) for _, ratio in ratios.items()]
    last = frame[frame["d"] == frame["d"].max()]
    return [
        Claim(
            "observation-1",
            f"{source} 1",
            "The margin among features rises with $d$, although the risk does too.",
            every(rises(frame, "d", "feature_margin"), rises(frame, "d", "classification_risk")),
            ends(frame, "d", margin="feature_margin", risk="classification_risk"),
        ),
        Claim(
            "observation-2",
            f"{source} 2",
            "The native and the gradient-weighted margin both fall.",
            every(falls(frame, "d", "native_50"), falls(frame, "d", "weighted_50")),
            ends(frame, "d", native="native_50", weighted="weighted_50"),
        ),
        Claim(
            "observation-3",
            f"{source} 3",
            "The gradient-weighted margin consistently underestimates the native one.",
            (frame["weighted_50"] < frame["native_50"]).all(),
            {
                "points": P.n * len(frame),
                "overestimated": frame["overestimates"].sum(),
                "ratio at the last d": (last["weighted_50"] / last["native_50"]).mean(),
            },
        ),
        Claim(
            "tangent-overshoots",
            OURS,
            "At large $d$ the first-order approximation alone overestimates the native margin. "
            "The gradient-weighted margin never exceeds that approximation.",
            every(
                positive(np.log(last["tangent_50"] / last["native_50"])),
                not frame["above_tangent"].any(),
            ),
            {
                "tangent over native at the last d": (
                    last["tangent_50"] / last["native_50"]
                ).median(),
                "points above the tangent": frame["above_tangent"].sum(),
            },
        ),
        Claim(
            "observation-4",
            f"{source} 4",
            "The native margins are widely spread below their median. We ask that the 40th "
            "percentile lie a tenth below it.",
            every(*long_bars),
            {
                "40th percentile over median, first d": ratios.iloc[:, 0].mean(),
                "last d": ratios.iloc[:, -1].mean(),
            },
            Amendment(
                "ambiguity",
                "They are while $d$ is near $n$, which may be all that the thesis means: its text "
                "gives no range. At large $d$ they are almost equal.",
                long_bars[0],
            ),
        ),
    ]
