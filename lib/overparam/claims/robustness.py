"""The statements of the talk's first half, each with its test."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.polynomial import legendre
from numpy.random import Generator

import overparam as op
from overparam.chapters.robustness import Parameters
from overparam.learners import minimax
from overparam.learners.hinge import HingeProblem, Line
from overparam.models.arrays import Array
from overparam.report.claims import OURS, Amendment, Claim
from overparam.report.findings import always, every
from overparam.report.numbers import bound
from overparam.studies.sweep import Row

_EQUAL = 1e-6  # between two optimal values
_CUTTING_PLANES = 1e-4
_FIVE = [0, 1, 3, 5, 7]  # of the eight points: few enough to list every subset
_DIAMOND = np.array([[1, 0], [0, 1], [-1, 0], [0, -1.0]])


def overfitting() -> Claim:
    def amplification(degree: int) -> float:
        """The most that a fit can move, for each unit that the samples may move."""
        grid, samples = (legendre.legvander(np.linspace(-1, 1, n), degree) for n in (20_001, 10))
        return float(np.abs(grid @ np.linalg.pinv(samples)).sum(axis=1).max())

    gains = {f"worst amplification, degree {degree}": amplification(degree) for degree in (2, 9)}
    low, high = gains.values()
    return Claim(
        "overfitting-is-sensitive",
        "Talk, Fact 2",
        "The polynomial through all ten samples is more sensitive to them than a parabola is.",
        high > low,
        gains,
    )


def example_sets() -> list[Claim]:
    frame = _added_losses()
    added = frame.pivot_table(index="set", columns="b", values="added_loss")
    fits = frame.groupby("set")["between"].all() & ((added - 1).abs().max(axis=1) < _EQUAL)

    def evidence(*names: str) -> dict[str, float]:
        return {f"{name}, loss added at b = {b}": added[b][name] for name in names for b in added}

    return [
        Claim(
            "sets-1-and-2",
            "Talk, Examples 1 and 2",
            "A shared budget, and a single moving point, are sublinear aggregated sets.",
            fits["a shared budget"] and fits["one point moves"],
            evidence("a shared budget", "one point moves"),
        ),
        Claim(
            "set-3",
            "Talk, Example 3",
            r"So is the set that our copy prints as $\sum_i \sqrt{c_i} \, \|\delta_i\| \le c$. It "
            "defines no $c_i$; we tried 1, 1 and 1/4.",
            fits["as printed"],
            evidence("as printed", "square roots"),
            Amendment(
                "misprint",
                r"The set is $\sum_i \sqrt{c \|\delta_i\|} \le c$.",
                fits["square roots"],
            ),
        ),
    ]


def controls(eight: Array, labels: Array, P: Parameters) -> pd.DataFrame:
    """Three more checks by another route, and four comparisons that must not agree."""
    X, y = eight[_FIVE], labels[_FIVE]
    lifted = op.Kernel("rbf", P.gamma).features(X)
    margin = op.penalty_thresholds(lifted, y).margin
    clashing = lifted[[0, 1, 2, 3, 0]]  # one point with both labels, which nothing separates

    def cut(features: Array, c: float) -> tuple[float, float, float]:
        penalised = op.regularized_svm(features, y, c).objective
        return *minimax.by_cutting_planes(features, y, c), penalised

    diamond = op.minimax_value(eight, labels, minimax.shared_vertices(_DIAMOND, len(labels)))
    boxed = op.minimax_value(X, y, minimax.box_vertices(0.1 * _DIAMOND, len(y)))
    # Disturbances in [0, 1] only, against w = 1: the penalty would be 1, as for the ball.
    line, three = Line(np.ones(1), 0), (np.array([[2.0], [-2], [3]]), np.array([1, -1, -1.0]))
    one_sided = minimax.disturbed_losses(*three, line, minimax.shared_vertices(np.c_[[0, 1]], 3))
    cases = [
        ("disc", True, *cut(X, 0.5)),
        ("RBF, not separable", True, *cut(clashing, 0.5)),
        ("RBF, separable, c above the margin", True, *cut(lifted, 2 * margin)),
        ("RBF, separable, c below the margin", False, *cut(lifted, margin / 2)),
    ]
    for case, value, penalised in (
        (
            "diamond, with its own norm as penalty",
            diamond,
            op.regularized_svm(eight, labels, 1, norm=1).objective,
        ),
        ("box", boxed, op.regularized_svm(X, y, 0.1, norm=np.inf).objective),
        (
            "one-sided set, fixed classifier",
            one_sided.max(),
            HingeProblem(*three, op.Ball(1), True).objective(line),
        ),
    ):
        cases.append((case, False, value, value, penalised))
    return pd.DataFrame(cases, columns=["case", "should_agree", "lower", "upper", "penalised"])


def random_problems(P: Parameters) -> pd.DataFrame:
    """Both values and the vertex program, for a diamond of random size; half are separable."""

    def trial(rng: Generator) -> Iterator[Row]:
        for n, d in ((12, 2), (6, 8)):
            X, y = rng.standard_normal((n, d)), np.resize([1.0, -1.0], n)
            c, corners = rng.uniform(0, 3), np.vstack([np.eye(d), -np.eye(d)])
            yield {
                "separable": op.penalty_thresholds(X, y).margin > 0,
                "minimax": op.minimax_value(X, y, minimax.shared_vertices(c * corners, n)),
                "penalised": op.regularized_svm(X, y, c, norm=np.inf).objective,
                "robust": op.robust_svm(X, y, op.Ball(c, norm=1)).objective,
            }

    return op.sweep(trial, trials=P.trials, seed=(P.seed, "equivalence"))


def equivalence(values: pd.DataFrame, controls: pd.DataFrame, random: pd.DataFrame) -> list[Claim]:
    values, overlapping = values.dropna(), random[~random["separable"]]
    gaps = (overlapping["minimax"] - overlapping["penalised"]).abs()
    ellipse = values["shape"] == "ellipse"
    outside, missed = _outside(values), _outside(controls.set_index("case"))
    agree = controls["should_agree"].to_numpy()
    return [
        Claim(
            "proposition",
            "Talk, Proposition",
            "On data that are not separable, the robust problem is the one with the penalty "
            r"$\sup_{\delta \in \mathcal N_0} w \cdot \delta$.",
            (outside < _EQUAL).all(),
            {
                "budgets and shapes": len(values),
                "distance outside the brackets, at most": bound(outside.max(), _EQUAL),
                "widest bracket for the ellipse": (values["upper"] - values["lower"])[
                    ellipse
                ].max(),
            },
        ),
        Claim(
            "corollary",
            "Talk, Corollary",
            r"A shared budget $c$ in the dual norm gives the penalty $c \|w\|$.",
            every(always(gaps < _EQUAL), missed["disc"] < _CUTTING_PLANES),
            {"random problems": len(gaps), "gap, at most": bound(gaps.max(), _EQUAL)},
        ),
        Claim(
            "controls-differ",
            OURS,
            "The same checks agree in a kernel's feature space, and detect each broken hypothesis.",
            (missed[agree] < _CUTTING_PLANES).all() and (missed[~agree] > _CUTTING_PLANES).all(),
            {"least gap where one is expected": missed[~agree].min()},
        ),
    ]


def separable(values: pd.DataFrame, random: pd.DataFrame) -> Claim:
    checked, random = values.dropna(), random[random["separable"]]
    expected = checked.assign(penalised=checked["penalised"] * (checked["c"] >= checked["margin"]))
    gap = (random["minimax"] - random["robust"]).abs().max()
    return Claim(
        "separable-jump",
        OURS,
        "On separable data the robust value is 0 below the margin, and the regularised value from "
        "there on.",
        (_outside(expected) < _EQUAL).all() and gap < _EQUAL,
        {
            "random separable problems": len(random),
            "where the two values differ": (random["penalised"] - random["minimax"] > _EQUAL).sum(),
            "gap of our formula to the min-max value, at most": bound(gap, _EQUAL),
        },
    )


def box(eight: Array, labels: Array, P: Parameters, c: float = 0.5) -> Claim:
    X, y = eight[_FIVE], labels[_FIVE]
    vertices = minimax.box_vertices(c * _DIAMOND, len(y))

    def random_classifiers(rng: Generator) -> Iterator[Row]:
        for size in (0.1, 1, 10):
            line = Line(rng.normal(0, size, 2), rng.normal(0, size))
            yield {
                "worst": minimax.disturbed_losses(X, y, line, vertices).max(),
                "shared": HingeProblem(X, y, op.Ball(c, norm=1), True).objective(line),
                "bound": HingeProblem(X, y, op.Ball(len(y) * c, norm=1), True).objective(line),
            }

    frame = op.sweep(random_classifiers, trials=P.trials, seed=(P.seed, "box"))
    slack = frame["bound"] - frame["worst"]
    return Claim(
        "box-bound",
        "Talk, proof sketch",
        r"With a budget $c$ for each point, the loss is at most the hinge loss plus $nc \|w\|$.",
        slack.min() > -_EQUAL,
        {
            "random classifiers": len(frame),
            "with equality": (slack < _EQUAL).sum(),
            "above the hinge loss plus one penalty": (
                frame["worst"] > frame["shared"] + _EQUAL
            ).sum(),
        },
    )


def kernels(values: pd.DataFrame, controls: pd.DataFrame) -> list[Claim]:
    gap = (values["svc"] / values["ours"] - 1).abs().max()
    case = controls[controls["case"] == "RBF, not separable"]
    missed = _outside(case).item()
    return [
        Claim(
            "same-path-as-svc",
            OURS,
            r"The usual SVM with constant $C$ solves the talk's problem at $c = \|w\| / C$.",
            gap < 1e-4,
            {"fits": len(values), "relative gap, at most": bound(gap, 1e-4)},
        ),
        Claim(
            "kernel-equivalence",
            "Talk, kernelisation",
            "If its features are not separable, the kernel SVM is a robust classifier, against "
            "disturbances in its feature space.",
            missed < _CUTTING_PLANES,
            {
                "regularised value": case["penalised"].item(),
                "gap to the cutting planes, at most": bound(missed, _CUTTING_PLANES),
            },
        ),
    ]


def lemma_1(pairs: pd.DataFrame, disc: pd.DataFrame) -> Claim:
    features = disc.filter(like="phi")
    farthest = ((features - features.iloc[0]) ** 2).sum(axis=1).max() ** 0.5
    ratios = (pairs["feature"] / pairs["limit"]).groupby(pairs["kernel"], sort=False).max()
    return Claim(
        "lemma-1",
        "Talk, Lemma 1",
        r"A step $\delta$ of the input moves the features by at most $\sqrt{f(\|\delta\|^2)}$, so "
        "a small ball of inputs maps into a small ball of features.",
        (ratios < 1 + _EQUAL).all() and farthest <= disc["limit"][0],
        {f"largest share of the limit, {kernel}": ratio for kernel, ratio in ratios.items()},
    )


def _outside(frame: pd.DataFrame) -> pd.Series:
    """How far the penalised value lies outside the bracket of the min-max value."""
    return (frame["penalised"] - frame["penalised"].clip(frame["lower"], frame["upper"])).abs()


def _added_losses() -> pd.DataFrame:
    """What each set adds to the loss of w = 1, by search. A penalty could not depend on b."""
    moves, rows = (np.indices((41, 41, 41)).reshape(3, -1).T - 20) / 10, []
    inner, outer = (op.in_aggregated_set(moves, 1, kind) for kind in ("inner", "outer"))
    members = {
        "one point moves": inner,
        "a shared budget": outer,
        "square roots": op.in_aggregated_set(moves, 1, "square roots"),
        "as printed": op.in_aggregated_set(moves * np.sqrt([1, 1, 1 / 4]), 1, "outer"),
    }
    for b in (0, -2):
        losses = np.maximum(0, 1 - np.array([1, -1, 1]) * ([1, 1, 3] - moves + b)).sum(axis=1)
        rows += [
            {
                "set": name,
                "b": b,
                "added_loss": losses[inside].max() - losses[len(moves) // 2],
                "between": inside[inner].all() and outer[inside].all(),
            }
            for name, inside in members.items()
        ]
    return pd.DataFrame(rows)
