"""Each problem's exact risks, against the mean loss on a large clean sample."""

import numpy as np
import overparam as op
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

POINTS = 200_000
VARIANCES = np.array([4, 0.3, 1, 2, 0.5])
TRUTH = np.array([0.2, 1.5, 0, -1, 0.4])
PROBLEMS = {
    "Gaussian": lambda **noise: op.GaussianFeatures(VARIANCES, **noise),
    "any truth": lambda **noise: op.GaussianFeatures(VARIANCES, truth=TRUTH, **noise),
    "three classes": lambda **noise: op.GaussianFeatures(VARIANCES, classes=3, **noise),
    "bi-level": lambda **noise: op.GaussianFeatures(
        op.Bilevel(4, 1.5, 0.4, 0.5), truth=[1, 2], **noise
    ),
    "weak": lambda **noise: op.WeakFeatures(5, sigma=0.7, **noise),
    "weak, uniform": lambda **noise: op.WeakFeatures(5, sigma=1, signal="uniform", **noise),
    "Fourier": lambda **noise: op.FourierFeatures(VARIANCES, inputs="random", **noise),
    "Fourier, any truth": lambda **noise: op.FourierFeatures(VARIANCES, truth=TRUTH, **noise),
    "Legendre": lambda **noise: op.LegendreFeatures(VARIANCES, inputs="random", **noise),
    "discs": lambda **noise: op.TwoDiscs(0.8, **noise),
}
every_problem = pytest.mark.parametrize("make", PROBLEMS.values(), ids=PROBLEMS)


def assert_mean(exact, losses):
    assert abs(exact - losses.mean()) < 4.5 * losses.std() / np.sqrt(len(losses)) + 1e-12


@every_problem
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("turn", [1, -1])
def test_risks_are_against_clean_data(make, intercept, turn):
    problem, rng = make(noise=1, label_noise=0.2), np.random.default_rng(0)
    train, test = problem.sample(9, rng), make().sample(POINTS, rng)
    fit = op.ridge_regression(train.X, turn * train.targets + 0.3, 1, intercept=intercept)
    scores, risks = fit.scores(test.X), problem.risks(fit)
    squares = (scores - test.targets).reshape(POINTS, -1) ** 2
    assert_mean(risks["regression_risk"], squares.mean(axis=1))
    labels = op.sign(scores) if scores.ndim == 1 else scores.argmax(axis=1)
    assert_mean(risks["classification_risk"], labels != test.y)
    if "hinge_risk" in risks:
        assert_mean(risks["hinge_risk"], np.maximum(0, 1 - test.y * scores))
    if "survival" in risks and not intercept:
        stray = (scores - risks["survival"] * test.targets) * test.targets
        assert_mean(0, stray.reshape(POINTS, -1).mean(axis=1))


@every_problem
def test_noise_has_its_size_and_leaves_the_features_alone(make):
    clean, noisy = (
        make(**noise).sample(POINTS, np.random.default_rng(0))
        for noise in ({}, {"noise": 0.5, "label_noise": 0.1})
    )
    assert (clean.X == noisy.X).all()
    assert_mean(0.1, clean.y != noisy.y)
    assert_mean(0.25, (clean.targets - noisy.targets).ravel() ** 2)


@every_problem
def test_zero_weights_give_every_point_one_label(make):
    problem = make()
    zeros = np.zeros(problem.d if problem.classes == 2 else (problem.d, problem.classes))
    labels = problem.sample(POINTS, np.random.default_rng(0)).y
    wrong = np.mean(labels != (1 if problem.classes == 2 else 0))
    assert problem.risks(zeros)["classification_risk"] == pytest.approx(wrong, abs=0.005)


def test_the_gaussian_law_is_the_stated_one():
    sample = PROBLEMS["any truth"]().sample(POINTS, np.random.default_rng(0))
    assert np.cov(sample.X.T) == pytest.approx(np.diag(VARIANCES), abs=0.05)
    assert sample.targets == pytest.approx(sample.X / np.sqrt(VARIANCES) @ TRUTH)
    assert (sample.y == np.sign(sample.targets)).all()


@pytest.mark.parametrize("seen", [[0, 1, 2, 3], [0, 2, 3], [1, 3]])
def test_a_class_that_the_learner_never_saw_is_never_predicted(seen):
    problem, rng = op.GaussianFeatures(VARIANCES, classes=4), np.random.default_rng(0)
    train, test = problem.sample(24, rng), problem.sample(POINTS, rng)
    X, y = train.X[np.isin(train.y, seen)], train.y[np.isin(train.y, seen)]
    for fit in (LogisticRegression().fit(X, y), op.multiclass_svm(X[:7], y[:7])):
        wrong = np.mean(fit.predict(test.X) != test.y)
        assert problem.risks(fit)["classification_risk"] == pytest.approx(wrong, abs=0.005)


def test_what_has_no_exact_risk_is_refused():
    two, three = PROBLEMS["Gaussian"](), PROBLEMS["three classes"]()
    s, t = (problem.sample(30, np.random.default_rng(0)) for problem in (two, three))
    for problem, fit, cause in (
        (two, op.hard_margin_svm_gram(s.X @ s.X.T, s.y), "no weights"),
        (two, SVC().fit(s.X, s.y), "no weights"),
        (two, np.ones(4), "4 weights"),
        (two, np.full(5, np.nan), "NaN"),
        (three, op.min_norm_interpolator(t.X, t.y), "one_hot"),
        (three, SVC(kernel="linear").fit(t.X, t.y), "in pairs"),
    ):
        with pytest.raises(op.InputError, match=cause):
            problem.risks(fit)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"variances": [1, -1]}, "negative"),
        ({"truth": [1, 0]}, "must have 5 entries"),
        ({"truth": np.zeros(5)}, "not all 0"),
        ({"truth": TRUTH, "classes": 3}, "no truth"),
        ({"classes": 6}, "that many"),
        ({"classes": 1}, "at least 2"),
        ({"label_noise": 1.5}, "at most 1"),
        ({"noise": -1}, "at least 0"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(op.InputError, match=cause):
        op.GaussianFeatures(**{"variances": VARIANCES} | arguments)
