"""The statements of Chapter 5, each with its test and its control."""

import numpy as np
import pandas as pd

import overparam as op
from overparam.chapters.cliff import Parameters
from overparam.numerics.arrays import Array
from overparam.report.claims import OURS, Claim, Control, Outcome
from overparam.report.outcomes import above, agree, always, below, mean_above, mean_below

PUBLISHED_CONSTANT = 0.308443779562  # as quoted by Arias de Reyna and van de Lune (2009)

_THESIS = "Thesis, Section 4.3"
_CLEAR = 0.025  # how far from the constant a decay must be, to be on one side at a finite size
_NARROW = 50  # features a point, from which on the spikes stand well apart
_TOO_FEW = f"This needs at least {_NARROW} features for each point."


def closed_form(P: Parameters) -> Claim:
    x, variances = op.midpoints(P.n), op.polynomial_weights(P.d, 0.2)
    problem = op.FourierFeatures(variances)
    solved = problem.function(op.min_norm_interpolator(problem.at(x).X, op.sign(x)))

    def test(weights: Array) -> Outcome:
        gaps = op.fourier_interpolator(weights, op.sign(x)).coefficients - solved.coefficients
        return agree("the formula's coefficients and the solver's", gaps, 1e-10)

    return Claim(
        "aliasing-closed-form",
        OURS,
        "On a regular grid, the interpolator divides each discrete Fourier coefficient of the "
        "labels among its aliases, in proportion to their variances.",
        test(variances),
        Control(
            "The aliases share the work in proportion to their standard deviations.",
            test(np.sqrt(variances)),
        ),
    )


def spike_shape(frame: pd.DataFrame, P: Parameters) -> Claim:
    widest = frame[frame["d"] == frame["d"].max()]

    def test(shape: pd.Series | Array) -> Outcome:
        outcome = below("at the largest $d$, the gap", (widest["score"] - shape).abs().max(), 0.02)
        return outcome.provided(widest["d"].max() >= 2000 * P.n, "That $d$ is under $2000 n$.")

    return Claim(
        "spike-shape",
        OURS,
        r"With many features, the score at the distance $t / (\pi L)$ from a training point is "
        "its label times $g_m(t)$.",
        test(widest["limit"]),
        Control(
            "The spike is the sinc function at every decay.", test(np.sinc(widest["t"] / np.pi))
        ),
        method="The threshold is a tenth of the depth of the sinc function's trough.",
    )


def constant(found: float) -> Claim:
    def test(value: float) -> Outcome:
        return agree("our root and the published value", value - PUBLISHED_CONSTANT, 1e-9)

    return Claim(
        "cliff-constant",
        OURS,
        "The decay at which the limiting spike stops crossing zero is the Littlewood-Salem-Izumi "
        "constant, published as 0.308443779562.",
        test(found),
        Control("Our root is rounded to four places.", test(round(found, 4))),
    )


def theorem(frame: pd.DataFrame, constant: float, P: Parameters) -> list[Claim]:
    errors = frame.pivot_table("classification_risk", "m", "d")
    exposed = frame.pivot_table("adversarial_risk", "m", "d").iloc[:, -1]
    inside = errors.index > 0
    before, after = (inside & (side * (errors.index - constant) > _CLEAR) for side in (-1, 1))
    visible = (frame["d"].min() / frame["d"].max()) ** errors.index.to_numpy() < 0.75
    wide = frame["d"].max() >= 1000 * P.n, "The largest $d$ is under $1000 n$."
    tried = before.any() and after.any(), "This needs positive decays on both sides of the cliff."

    def shrinks(risks: pd.DataFrame) -> Outcome:
        falling = (risks.diff(axis=1).iloc[:, 1:] < 0).all(axis=1)
        return always("the risk falls at each step of $d$", falling[before & visible]).provided(
            *wide
        )

    def total(risks: pd.Series) -> Outcome:
        outcome = agree("the adversarial risk and 1", risks - 1, 1e-9).provided(*wide)
        return outcome.provided(P.epsilon > 1.01 / P.n, r"This needs $\varepsilon > 1/n$.")

    def slight(risks: pd.Series) -> Outcome:
        what = r"the most by which it exceeds $2\varepsilon$"
        return below(what, risks.max() - 2 * P.epsilon, 0.05).provided(*wide)

    sizes = " to ".join(f"{d:,}" for d in errors.columns)
    model = "For the interpolator on a regular grid with many Fourier features,"
    return [
        Claim(
            "cliff-accuracy",
            OURS,
            f"{model} and a decay from about 0.1 up to the cliff, the classification risk falls "
            f"from {sizes} features. It does not fall steadily in between, but swings with the "
            "remainder of $d$ on division by $2n$.",
            shrinks(errors),
            Control(
                "The same steps in $d$ lower the adversarial risk.",
                shrinks(frame.pivot_table("adversarial_risk", "m", "d")),
            ),
            method="The theorem is about a limit, which comes at the pace $L^{-m}$. Decays at "
            "which that shrinks by less than a quarter over the sweep are left out: at 0.05, the "
            "risk does not yet fall at each step. Only these sizes are tested. At the defaults "
            "they all leave the same remainder.",
        ),
        Claim(
            "cliff-below",
            OURS,
            f"{model} the adversarial risk is 1 at a decay below 0.3084.",
            total(exposed[before]).provided(*tried),
            Control("The adversarial risk is 1 at decays above 0.3084.", total(exposed[after])),
            method="Decays within 0.025 of the constant are left out, since at $d = 1000 n$ the "
            "cliff can be that far from its limit.",
        ),
        Claim(
            "cliff-above",
            OURS,
            rf"{model} the adversarial risk is at most about $2\varepsilon$ at a decay above "
            "0.3084.",
            slight(exposed[after]).provided(*tried),
            Control(
                "The adversarial risk is also small at decays below 0.3084.",
                slight(exposed[before]),
            ),
        ),
    ]


def location(frame: pd.DataFrame, constant: float, P: Parameters) -> Claim:
    rows = frame[frame["d"] >= _NARROW * P.n]

    def test(predicted: pd.Series | float) -> Outcome:
        gap = (rows["exact"] - predicted).abs().max()
        return below("the largest gap", round(gap, 5), 0.005).provided(len(rows), _TOO_FEW)

    return Claim(
        "cliff-location",
        OURS,
        f"With {_NARROW} or more features for each point, the formula for a trough's height gives "
        "the decay at which it clears zero.",
        test(rows["predicted"]),
        Control("The limit 0.3084 stands in for the formula.", test(constant)),
        method="The threshold is the finest step in the sweep of Figure 4.1.",
    )


def shares(rise: pd.Series, P: Parameters) -> Claim:
    def test(part: float, what: str) -> Outcome:
        return above(what, part / rise["exact"], 0.5).provided(P.d >= _NARROW * P.n, _TOO_FEW)

    return Claim(
        "ringing-not-survival",
        OURS,
        "From no decay up to the cliff, most of a trough's rise comes from weaker ringing, and "
        "not from higher survival.",
        test(rise["ringing"], "the ringing's share")
        & test(rise["exact"] - rise["arch"], "the share that the arch does not explain"),
        Control("The lift stands in for the ringing.", test(rise["lift"], "the lift's share")),
    )


def defences(frame: pd.DataFrame, P: Parameters) -> list[Claim]:
    risks = frame[frame["m"] > 0].pivot_table("adversarial_risk", "m", "defence")
    risks = risks.reindex(columns=["none", "retrained", "tapered"])
    risks = risks[risks["none"] > 0.99]
    exposed = len(risks) and P.epsilon < 0.4, "No positive decay has a cliff's height to lose."

    def defends(defence: str) -> Outcome:
        what = r"where the risk was 1, the most by which it now exceeds $2\varepsilon$"
        outcome = below(what, risks[defence].max() - 2 * P.epsilon, 0.05)
        return outcome.provided(*exposed).provided(P.d >= _NARROW * P.n, _TOO_FEW)

    def beats(first: str, second: str) -> Outcome:
        what = f"the {first} model has the lower adversarial risk"
        return always(what, risks[first] < risks[second]).provided(*exposed)

    return [
        Claim(
            "damping-defends",
            _THESIS,
            "Suppressing the oscillations around the training points defends against adversarial "
            "examples. We suppress them by tapering the variances.",
            defends("tapered"),
            Control("The variances are left untapered.", defends("none")),
        ),
        Claim(
            "taper-beats-retraining",
            OURS,
            "Before the cliff, the taper defends better than one round of training on the troughs.",
            beats("tapered", "retrained"),
            Control(
                "Training on the troughs defends better than the taper.",
                beats("retrained", "tapered"),
            ),
        ),
    ]


def carry_over(frame: pd.DataFrame, constant: float, P: Parameters) -> list[Claim]:
    before = frame[(frame["m"] > 0) & (frame["m"] < constant - 0.1)]
    after = frame[frame["m"] > constant + _CLEAR]
    narrow = P.d >= _NARROW * P.n, _TOO_FEW

    def troughs(rows: pd.DataFrame, tapered: bool, many: bool, where: str = "") -> Outcome:
        rows = rows[rows["tapered"] == tapered]
        random = rows[rows["setting"] == "random inputs"].groupby("trial")["with_trough"].mean()
        legendre = rows.loc[rows["setting"] == "Legendre", "with_trough"].mean()
        of_mean, of_one, limit = (mean_above, above, 0.8) if many else (mean_below, below, 0.2)
        return (
            of_mean(f"{where}the share for random inputs", random, limit)
            & of_one(f"{where}the share for Legendre features", legendre, limit)
        ).provided(*narrow)

    return [
        Claim(
            "troughs-are-general",
            _THESIS,
            "The troughs beside the spikes are a general phenomenon. We test that nearly every "
            "point has one at a small decay, with random inputs and with Legendre features.",
            troughs(before, False, True),
            Control("The variances are tapered.", troughs(before, True, True)),
            method="Two further settings cannot prove a conjecture about all features. The control "
            "shows features for which it is false.",
        ),
        Claim(
            "cliff-carries-over",
            OURS,
            "With random inputs and with Legendre features, nearly all troughs are gone once the "
            "decay is past 0.3084, or the variances are tapered.",
            troughs(after, False, False, "past the constant, ")
            & troughs(before, True, False, "with the taper, "),
            Control("The decay is small, with no taper.", troughs(before, False, False)),
        ),
    ]
