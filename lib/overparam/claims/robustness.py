"""The statements of the talk's first half, each with its test and its control."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.polynomial import legendre
from numpy.random import Generator

import overparam as op
from overparam.chapters.robustness import Parameters
from overparam.learners import minimax
from overparam.learners.hinge import HingeProblem, Line
from overparam.numerics.arrays import Array, Mask
from overparam.report.claims import OURS, Claim, Control, Outcome
from overparam.report.outcomes import above, agree, always, below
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

    def test(degree: int) -> Outcome:
        ratio = amplification(degree) / amplification(2)
        return above("its largest move, over that of the parabola,", ratio, 2)

    return Claim(
        "overfitting-is-sensitive",
        "Talk, Fact 2",
        "The polynomial through ten evenly spaced samples is far more sensitive to them than a "
        "parabola that is fitted to them.",
        test(9),
        Control("A fitted cubic is also far more sensitive than the parabola.", test(3)),
    )


def example_sets() -> list[Claim]:
    frame = _added_losses()

    def test(*names: str) -> Outcome:
        rows = frame[frame["set"].isin(names)]
        return always("the set lies between the inner and the outer one", rows["between"]) & agree(
            "the loss that it adds and the penalty", rows["added_loss"] - 1, _EQUAL
        )

    method = "Three points on a line are moved on a grid, for two intercepts."
    return [
        Claim(
            "sets-1-and-2",
            "Talk, Examples 1 and 2",
            r"The disturbances with $\sum_i \|\delta_i\| \le c$, and those that move a single "
            "point by at most $c$, are sublinear aggregated sets.",
            test("outer", "inner"),
            Control("Every point may move by $c$.", test("box")),
            method=method,
        ),
        Claim(
            "set-3",
            "Talk, Example 3",
            r"The disturbances with $\sum_i \sqrt{c \|\delta_i\|} \le c$ are a sublinear "
            "aggregated set. (This is our reading of a formula that our copy seems to have "
            "garbled.)",
            test("square roots"),
            Control("Squares stand in for the roots.", test("squares")),
            method=method,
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
    values, missed = values.dropna(), _outside(controls.set_index("case"))
    expected = controls["should_agree"].to_numpy()

    def bracketed(rows: pd.DataFrame) -> Outcome:
        return agree("the penalised value and the min-max bracket", _outside(rows), _EQUAL)

    def dual_norm(separable: bool) -> Outcome:
        rows = random[random["separable"] == separable]
        return agree(
            "the two values for a diamond", rows["minimax"] - rows["penalised"], _EQUAL
        ) & agree("those for a disc", missed["disc"], _CUTTING_PLANES)

    def detects(agreeing: Mask) -> Outcome:
        right = (missed < _CUTTING_PLANES) == agreeing
        return always("the two values agree or differ as they should", right)

    another_shapes = values.assign(penalised=np.roll(values["penalised"], 1))
    return [
        Claim(
            "proposition",
            "Talk, Proposition",
            "On data that are not separable, and for a sublinear aggregated set, the robust "
            r"problem is the one with the penalty $\sup_{\delta \in \mathcal N_0} w \cdot \delta$.",
            bracketed(values),
            Control("Each shape gets another shape's penalty.", bracketed(another_shapes)),
            method="The min-max problem is solved as a linear program over the vertices of four "
            "shapes. A curved shape is bracketed between two polygons.",
        ),
        Claim(
            "corollary",
            "Talk, Corollary",
            r"On data that are not separable, a shared budget $c$ in the dual norm gives the "
            r"penalty $c \|w\|$.",
            dual_norm(separable=False),
            Control("The same penalty is claimed for separable data.", dual_norm(separable=True)),
            method="Random problems are solved over the vertices of a diamond. For the disc we use "
            "cutting planes: for each subset of the hinges, a general solver finds the disturbance "
            "that hurts it most; the classifier answers all those found so far; and the two "
            "alternate until their values meet.",
        ),
        Claim(
            "controls-differ",
            OURS,
            "The min-max value equals the penalised one in a kernel's feature space too. It "
            "can differ if the budget is below the margin, the norm is not the dual one, the "
            "budget is not shared, or the set is one-sided.",
            detects(expected),
            Control(
                "The min-max and the penalised value agree in every case.",
                detects(np.ones_like(expected)),
            ),
        ),
    ]


def separable(values: pd.DataFrame, random: pd.DataFrame) -> Claim:
    checked, random = values.dropna(), random[random["separable"]]

    def test(jump: pd.Series) -> Outcome:
        predicted = checked.assign(penalised=checked["penalised"] * (checked["c"] >= jump))
        gaps = np.append(_outside(predicted), random["minimax"] - random["robust"])
        return agree("this rule and the min-max value", gaps, _EQUAL)

    return Claim(
        "separable-jump",
        OURS,
        "On separable data the robust value is 0 while the budget is below the margin, and the "
        "regularised value from there on.",
        test(checked["margin"]),
        Control("The robust value jumps at 1.2 times the margin.", test(1.2 * checked["margin"])),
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

    def test(limit: str) -> Outcome:
        return always("a random classifier obeys the bound", frame["worst"] < frame[limit] + _EQUAL)

    return Claim(
        "box-bound",
        "Talk, proof sketch",
        r"If each of $n$ points may move by $c$, the summed hinge loss rises by at most $nc "
        r"\|w\|$.",
        test("bound"),
        Control(r"The summed hinge loss rises by at most $c \|w\|$.", test("shared")),
    )


def kernels(values: pd.DataFrame, controls: pd.DataFrame) -> list[Claim]:
    missed = _outside(controls.set_index("case"))

    def same(objective: pd.Series) -> Outcome:
        return agree(
            "its objective and ours, relative to their size,", objective / values["ours"] - 1, 1e-4
        )

    def robust(case: str) -> Outcome:
        return agree("the regularised and the min-max value", missed[case], _CUTTING_PLANES)

    return [
        Claim(
            "same-path-as-svc",
            OURS,
            r"scikit-learn's SVC with the constant $C$ solves the talk's problem at $c = \|w\| / "
            r"C$.",
            same(values["svc"]),
            Control(
                "SVC's own penalty, which is half as large there, is taken for the talk's.",
                same(values["svc"] - values["c"] ** 2 * values["C"] / 2),
            ),
        ),
        Claim(
            "kernel-equivalence",
            "Talk, kernelisation",
            "If its features are not separable, the kernel SVM is a robust classifier, against "
            "disturbances in its feature space.",
            robust("RBF, not separable"),
            Control(
                "The features are separable, and the budget is below their margin.",
                robust("RBF, separable, c below the margin"),
            ),
        ),
    ]


def lemma_1(pairs: pd.DataFrame, disc: pd.DataFrame) -> Claim:
    features, explicit = disc.filter(like="phi"), pairs[pairs["kernel"] == "degree 2"]
    from_centre = np.linalg.norm(features - features.iloc[0], axis=1)
    shares = np.append(explicit["feature"] / explicit["limit"], from_centre / disc["limit"])

    def test(found: Array) -> Outcome:
        return below("for the quadratic kernel, the largest share of that limit", found.max(), 1)

    return Claim(
        "lemma-1",
        "Talk, Lemma 1",
        r"If $k(x, x) + k(x', x') - 2k(x, x') \le f(\|x - x'\|^2)$, then a step $\delta$ of the "
        r"input moves the features by at most $\sqrt{f(\|\delta\|^2)}$.",
        test(shares),
        Control("The lemma's bound $f$ is halved.", test(shares * np.sqrt(2))),
        method="For the linear and the RBF kernel the two sides are equal by definition, so only "
        "the quadratic kernel, with its explicit features, is a test.",
    )


def _outside(frame: pd.DataFrame) -> pd.Series:
    """How far the penalised value lies outside the bracket of the min-max value."""
    return (frame["penalised"] - frame["penalised"].clip(frame["lower"], frame["upper"])).abs()


def _added_losses() -> pd.DataFrame:
    """What each set adds to the loss of w = 1, by search. A penalty could not depend on b."""
    moves, rows = (np.indices((41, 41, 41)).reshape(3, -1).T - 20) / 10, []
    kinds = "inner", "outer", "square roots", "box"
    members = {kind: op.in_aggregated_set(moves, 1, kind) for kind in kinds}
    members["squares"] = op.in_aggregated_set(moves**2, 1, "outer")
    inner, outer = members["inner"], members["outer"]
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
