"""The statements of Chapter 3, each with its test and its control."""

import itertools

import numpy as np
import pandas as pd
from numpy.random import Generator

import overparam as op
from overparam.chapters.margins import Parameters
from overparam.report.claims import OURS, Amendment, Claim, Control, Outcome
from overparam.report.findings import by_trial, positive
from overparam.report.outcomes import (
    above,
    agree,
    always,
    below,
    falls,
    mean_above,
    mean_near,
    near,
    rises,
)

_LAST_DIGIT = 0.01  # the table's inputs are rounded, which moves a margin by about this much
_RISK = "classification_risk"


def small_example(table: pd.DataFrame, lines: pd.DataFrame) -> list[Claim]:
    angles = np.linspace(0, 2 * np.pi, 100_000)
    heights, up = table[["x0", "x1"]].to_numpy() @ [np.cos(angles), np.sin(angles)], table["y"] > 0
    searched = np.max(heights[up].min(axis=0) - heights[~up].max(axis=0)) / 2

    def printed(column: str) -> Outcome:
        gaps = table[column] - table["printed_margin"]
        return agree("our margin and the printed one", gaps, _LAST_DIGIT)

    def widest(line: str) -> Outcome:
        margin = lines[lines["line"] == line]["distance"].min()
        return near("the line's margin", margin, 1.18, _LAST_DIGIT / 2) & agree(
            "that margin and the best of a search over directions", margin - searched, 1e-4
        )

    return [
        Claim(
            "table-3-1",
            "Thesis, Table 3.1",
            "The printed margins are those of the SVM of Definition 1.3.11, whose boundary passes "
            "through the origin.",
            printed("without_intercept"),
            Control("The SVM of Table 3.1 has no intercept.", printed("without_intercept")),
            Amendment(
                "ambiguity",
                "The margins of Table 3.1 are those of the SVM with an intercept.",
                printed("pointwise_margin"),
            ),
        ),
        Claim(
            "figure-3-1",
            "Thesis, Figure 3.1",
            "The SVM separates the six points of Table 3.1 with the margin 1.18, and no line does "
            "better.",
            widest("svm"),
            Control("The figure's second line stands in for the SVM.", widest("second")),
            method="The second line is built to have the printed margin, so it is not tested.",
        ),
    ]


def theorem_3(frame: pd.DataFrame, P: Parameters) -> Claim:
    rng, gamma = op.random_stream(P.seed, "three terms"), 0.7
    X, weights = rng.standard_normal((10, 3)), rng.standard_normal(3)
    y, signs = op.sign(X[:, 0]), np.array(list(itertools.product((-1, 1), repeat=len(X))))
    # No linear score within the radius correlates more with the signs than this, on average.
    richness = np.linalg.norm(weights) * np.sqrt(np.mean((signs @ X) ** 2, axis=0).sum()) / len(X)
    terms = op.margin_bound(X, y, weights, gamma=gamma, delta=P.delta)
    rows = frame[frame["panel"] == "a"]

    def test(ramp: float, complexity: float, confidence: float, totals: pd.Series) -> Outcome:
        gaps = [
            ramp - np.interp(y * (X @ weights), [0, gamma], [1, 0]).mean(),
            complexity - 4 * richness / gamma,
            4 * np.exp(-2 * len(X) * (confidence / (8 / gamma + 1)) ** 2) / P.delta - 1,
        ]
        broken = (rows["risk"] > totals).groupby(rows["n"]).mean().max()
        return agree("a term and its definition", gaps, 1e-9) & below(
            "the largest share of training sets that break the bound", broken, P.delta
        )

    totals = rows[["total", "rescaled_total"]].min(axis=1)
    tenth = terms.ramp / 10, terms.complexity / 10, terms.confidence / 10
    return Claim(
        "theorem-3",
        "Thesis, Theorem 3",
        "For linear scores within a radius that is fixed in advance, the classification risk "
        r"exceeds the three-term bound in at most a share $\delta$ of training sets.",
        test(terms.ramp, terms.complexity, terms.confidence, totals),
        Control("A tenth of the margin bound still bounds the risk.", test(*tenth, totals / 10)),
        method="The bound is so loose that a simulation cannot vouch for its constants, which we "
        "take from the thesis. So each term is also recomputed another way: the ramp by "
        "interpolation, the complexity from all 1,024 sign patterns on ten points, and the "
        "confidence by putting it back into Hoeffding's inequality.",
    )


def more_features(isotropic: pd.DataFrame, weak: pd.DataFrame, P: Parameters) -> list[Claim]:
    both, last = pd.concat([isotropic, weak]), isotropic[isotropic["d"] == isotropic["d"].max()]

    def hurt(frame: pd.DataFrame) -> Outcome:
        return rises("the margin", frame, "d", "margin") & rises("the risk", frame, "d", _RISK)

    def help(frame: pd.DataFrame) -> Outcome:
        return rises("the margin", frame, "d", "margin") & falls("the risk", frame, "d", _RISK)

    def vacuous(bounds: pd.Series) -> Outcome:
        return above("the least bound in any draw", bounds.min(), 1)

    def cancel(power: float) -> Outcome:
        scaled = (last["d"] / P.n) ** power / last["margin"]
        return mean_near("at the last $d$, the norm over that value", scaled, 1, 0.1) & mean_near(
            "the bound", last["bound"], 4, 0.4
        )

    return [
        Claim(
            "useless-features-hurt",
            "Thesis, Figure 3.2 and Section 1.2.2",
            "With isotropic Gaussian features, the binary interpolator's normalised margin and its "
            "risk both rise with $d$.",
            hurt(isotropic),
            Control("More weak features raise both margin and risk.", hurt(weak)),
        ),
        Claim(
            "weak-features-help",
            "Thesis, Figure 3.3 and Section 1.2.2",
            "With weak features, the binary interpolator's normalised margin rises with $d$, and "
            "its risk falls.",
            help(weak),
            Control(
                "More isotropic features raise the margin and lower the risk.", help(isotropic)
            ),
        ),
        Claim(
            "bound-is-vacuous",
            "Thesis, Section 3.3.1",
            "For isotropic and for weak features with $d > n$, the margin bound is always above 1.",
            vacuous(both["bound"]),
            Control(
                "The bound stays above 1 without its factor for the length of the points.",
                vacuous(both["bound"] / np.sqrt(both["d"])),
            ),
        ),
        Claim(
            "norms-cancel",
            "Thesis, Section 3.3.1",
            r"With isotropic features the interpolator's norm is about $\sqrt{n/d}$, which cancels "
            r"the growth of $\|\Phi\|_F$ and leaves the bound roughly constant.",
            cancel(0.5),
            Control("The interpolator's norm is about $n/d$.", cancel(1)),
        ),
    ]


def double_descent(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    support = by_trial(frame, "model", "support_at_last_d")

    def peaks(column: str) -> Outcome:
        risks = by_trial(frame[frame["model"] == "printed"], "d", column)
        early = risks.loc[:, : P.n // 4].iloc[:, -1]
        return mean_above("its rise from $d = n/4$ to $n$", risks[P.n] - early, 0) & mean_above(
            "its fall from $d = n/4$ to the last $d$", early - risks.iloc[:, -1], 0
        )

    def nearly_all(model: str) -> Outcome:
        return mean_above("the fraction of support vectors", support[model], 0.95)

    return [
        Claim(
            "double-descent",
            "Thesis, Section 3.3.1",
            "Minimum-norm least squares on weak features shows double descent: the risk peaks at "
            "$d = n$, and then falls below its earlier values.",
            peaks("risk"),
            Control("Ridge regression shows double descent too.", peaks("ridge_risk")),
        ),
        Claim(
            "weak-signal",
            "Thesis, Section 3.3.1",
            "At large $d$, the weak features of Definition 1.3.2 make nearly every point a support "
            "vector.",
            nearly_all("printed"),
            Control(
                "The printed signal makes nearly every point a support vector.",
                nearly_all("printed"),
            ),
            Amendment(
                "ambiguity",
                "At large $d$, weak features make nearly every point a support vector, if the "
                r"$\sigma$ of Figure 3.3, which Definition 1.3.2 lacks, is the scale of the "
                "signal.",
                nearly_all("faint"),
            ),
        ),
    ]


def tilt(frame: pd.DataFrame) -> Claim:
    tilts = frame.assign(tilt=np.degrees(np.arctan2(frame["w1"].abs(), frame["w0"])))
    return Claim(
        "figure-3-4",
        "Thesis, Figure 3.4",
        "With one true and one useless feature, the SVM's boundary is tilted away from the true "
        "one, and more points straighten it.",
        falls("the tilt in degrees", tilts, "n", "tilt"),
        Control(
            "More points tilt the SVM's boundary further.",
            rises("the tilt in degrees", tilts, "n", "tilt"),
        ),
    )


def stronger_preference(frame: pd.DataFrame) -> list[Claim]:
    gentle, steep = frame[frame["m"] <= 1], frame[frame["m"] >= 1]
    ends = steep[steep["m"].isin(steep["m"].agg(["min", "max"]))]

    def trends(risk: str) -> Outcome:
        return (
            rises("survival", frame, "m", "survival")
            & falls("the margin", frame, "m", "margin")
            & falls("the risk", frame, "m", risk)
        )

    def peaks(margin: str) -> Outcome:
        return rises("the margin", gentle, "m", margin) & falls("it", ends, "m", margin)

    return [
        Claim(
            "figure-3-5",
            "Thesis, Figure 3.5",
            "On Gaussian features of variance $k^{-m}$, a larger $m$ raises the SVM's survival, "
            "and lowers both its normalised margin and its risk.",
            trends(_RISK),
            Control(
                "A larger $m$ always lowers the interpolator's risk too.",
                trends("interpolator_risk"),
            ),
        ),
        Claim(
            "fixed-trace-margin",
            OURS,
            "If the variances $k^{-m}$ are rescaled to a fixed total, the SVM's margin rises up "
            "to $m = 1$, and is lower again at the steepest decay.",
            peaks("fixed_trace_margin"),
            Control("The margin also rises up to $m = 1$ without rescaling.", peaks("margin")),
        ),
    ]


def theorem_4(P: Parameters) -> Claim:
    def against_the_definition(rng: Generator) -> dict[str, float]:
        f, x = op.FourierSeries(rng.standard_normal(rng.integers(3, 30))), rng.uniform(-1, 1, 1)
        (closed_form,), (score,) = op.gradient_weighted_margins(f, x), f(x)
        shifts = np.linalg.lstsq(f.slopes(x), [-score])[0]  # the shortest that cancel the score
        solved = np.sqrt(np.mean(shifts**2))
        return {"amended": closed_form - solved, "printed": np.sign(score) * closed_form - solved}

    def test(form: str) -> Outcome:
        return agree("the formula and a solution of the definition", frame[form], 1e-9)

    frame = op.sweep(against_the_definition, trials=P.trials, seed=(P.seed, "theorem 4"))
    return Claim(
        "theorem-4",
        "Thesis, Theorem 4",
        "The gradient-weighted margin is "
        r"$\hat\alpha \cdot \phi(x) / (\sqrt d \, \|S\hat\alpha\|)$, as the proof has it.",
        test("printed"),
        Control("The gradient-weighted margin needs no absolute value.", test("printed")),
        Amendment(
            "misprint",
            r"The gradient-weighted margin is $|\hat\alpha \cdot \phi(x)| / (\sqrt d \, "
            r"\|S\hat\alpha\|)$, with an absolute value in the numerator.",
            test("amended"),
        ),
    )


def observations(frame: pd.DataFrame) -> list[Claim]:
    source, last = "Thesis, Section 3.4.1, observation", frame[frame["d"] == frame["d"].max()]
    setting = "For the binary interpolator on unweighted Fourier features,"

    def rise(margin: str) -> Outcome:
        return rises("the margin", frame, "d", margin) & rises("the risk", frame, "d", _RISK)

    def fall(native: str) -> Outcome:
        return falls("the native margin", frame, "d", native) & falls(
            "the gradient-weighted one", frame, "d", "weighted_50"
        )

    def under(estimate: str) -> Outcome:
        return always("its median is the smaller", frame[estimate] < frame["native_50"])

    def overshoots(estimate: str) -> Outcome:
        logs = np.log10(last[estimate] / last["native_50"])
        return mean_above(
            "at the last $d$, the base-10 logarithm of their ratio", logs, 0
        ) & always("no gradient-weighted margin exceeds the tangent's", frame["above_tangent"] == 0)

    return [
        Claim(
            "observation-1",
            f"{source} 1",
            f"{setting} the margin among features rises with $d$, although the risk does too.",
            rise("feature_margin"),
            Control("The native margin rises with $d$.", rise("native_50")),
        ),
        Claim(
            "observation-2",
            f"{source} 2",
            f"{setting} the native and the gradient-weighted margin both fall as $d$ grows.",
            fall("native_50"),
            Control("The margin among features falls as $d$ grows.", fall("feature_margin")),
        ),
        Claim(
            "observation-3",
            f"{source} 3",
            f"{setting} the gradient-weighted margin consistently underestimates the native one.",
            under("weighted_50"),
            Control("The tangent alone underestimates the native margin.", under("tangent_50")),
        ),
        Claim(
            "tangent-overshoots",
            OURS,
            f"{setting} at large $d$ the tangent alone overestimates the native margin. The "
            "gradient-weighted margin never exceeds the tangent's estimate.",
            overshoots("tangent_50"),
            Control(
                "The gradient-weighted margin overestimates the native one.",
                overshoots("weighted_50"),
            ),
        ),
        Claim(
            "observation-4",
            f"{source} 4",
            f"{setting} the native margins are widely spread below their median.",
            _spread(frame, frame["native_40"]),
            Control(
                "The 60th percentile of the native margins lies well below their median.",
                _spread(frame, frame["native_60"]),
            ),
            method="We have not seen the thesis's figure, its text gives no range of $d$, and our "
            r"frequencies are $\pi$ times the printed ones. So the statement would fail only if "
            "the spread were narrow at every size, and holds only if it is wide at every size.",
        ),
    ]


def _spread(frame: pd.DataFrame, percentile: pd.Series) -> Outcome:
    ratios = by_trial(frame.assign(ratio=percentile / frame["native_50"]), "d", "ratio")
    wide = [positive(0.9 - ratio) for _, ratio in ratios.items()]
    return Outcome.of(
        wide[0] if len(set(wide)) == 1 else None,
        "the 40th percentile lies a tenth or more below the median at {} of our {} sizes. Their "
        "ratio is {} at the first $d$, and {} at the last. Without the thesis's figure, we cannot "
        "tell which sizes it means.",
        {
            "sizes with a wide spread": wide.count(True),
            "sizes": len(wide),
            "40th percentile over median, first d": round(ratios.iloc[:, 0].mean(), 2),
            "last d": round(ratios.iloc[:, -1].mean(), 2),
        },
    )
