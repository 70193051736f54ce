# %% [markdown]
r"""
# 6. Robustness gives consistency

Why should a classifier that does well on its training set do well on new data? The usual answers
count the models that it might have chosen. Is there a more direct one?

**New data are old data, slightly moved.** In a large sample, nearly every test point has a
training point of the same label close by. A classifier that can stand small moves of its training
points must therefore do about as well on the test points. This chapter follows the second half of
the talk {cite:p}`xu2008`. We compute the argument's every term, and find out how large "large" is.
"""

# %% tags=["parameters", "hide-input"]
n: int = 1024  # training points in the bounds; the sweeps over n end near it
trials: int = 20  # random training sets behind each plotted point
seed: int = 0  # root of all random streams
radius: float = 0.3  # how far apart a pair may be, in the first two figures
dimensions: list[int] = [1, 2, 3, 5, 8]  # of the cubes in which points are paired
offset: float = 0.8  # the two unit discs lie at plus and minus this
radii: list[float] = [0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5]  # values of c in the bounds

# %% tags=["hide-input"]
import numpy as np
import overparam as op
import pandas as pd
from overparam.chapters import consistency as plots
from overparam.chapters.consistency import Parameters
from overparam.claims import consistency as claims
from overparam.report import show, style
from overparam.report.numbers import fixed
from scipy.stats import binom

op.require_version("0.2")
P = Parameters.from_notebook(globals())
style.use_theme()
show.numbers(n=P.n, trials=P.trials, radius=P.radius, offset=P.offset)

# %% [markdown]
r"""
## Test points as disturbed training points

Draw $n$ training points and $n$ test points independently, from one distribution on a bounded
set. A training point and a test point can form a *pair* if they have the same label and lie
within $c$ of each other. Let $M_n$ be the largest number of pairs that share no point.

Giving each point its nearest neighbour does not find that number. Below, the test point 0.6 is
nearer to 1, but taking that pair would strand the other two. It is a bipartite matching problem,
and SciPy solves it exactly.
"""

# %%
pairs = op.largest_pairing([[0], [1]], [1, 1], [[0.6], [1.7]], [1, 1], radius=0.75)
print("(training, test):", pairs.tolist())

# %% tags=["remove-output"]
discs, rng = op.TwoDiscs(P.offset), op.random_stream(P.seed, "drawn pairing")
train, test = discs.sample(40, rng), discs.sample(40, rng)
ours, theirs = op.largest_pairing(train.X, train.y, test.X, test.y, P.radius).T

pairing = pd.DataFrame(np.vstack([train.X, test.X]), columns=["x0", "x1"])
pairing["y"] = np.append(train.y, test.y)
pairing["sample"] = np.repeat(["training", "test"], 40)
pairing[["partner0", "partner1"]] = pd.DataFrame(test.X[theirs], index=ours)
show.figure("figure-pairing", plots.drawn_pairing(pairing), pairing)

# %% [markdown]
r"""
```{glue:figure} figure-pairing
:name: figure-pairing
:alt: Training and test points from two overlapping discs. Short grey segments join pairs with the same label, and some points are left over.

A largest pairing at the radius {glue:text}`radius`. Each class is uniform on a unit disc, and
the discs are centred at ±{glue:text}`offset`.
```

Each grey segment is a disturbance of length at most $c$. The points without one are those about
which robustness says nothing, and they become rare.

```{prf:lemma} Nearly all points pair
:label: lemma-2

For each $c > 0$, $M_n / n \to 1$ almost surely, at a rate that does not depend on the distribution.
```

```{prf:proof}
Cut the inputs into finitely many cells of diameter at most $c$, and split each cell by label, to
make $T$ in all. Within a cell, any training point pairs with any test point. So if the two samples
put $N_t$ and $N_t'$ points in cell $t$, the unpaired share is at most
$\sum_t |N_t - N_t'| / (2n)$. By Hoeffding's inequality, the chance that a given
$|N_t - N_t'|$ exceeds $\eta n$ is at most $2e^{-\eta^2 n / 2}$, for any distribution. These chances
have a finite sum over $n$, so almost surely only finitely many of the events occur.
```

The number of cells grows exponentially with the dimension, and that is no fault of the proof.
"""


# %% tags=["remove-output"]
def quarterings(n):
    return sorted(n // step for step in op.doublings(1, n // 16)[::2])


def in_a_cube(rng):
    points = rng.random((2, P.n, max(P.dimensions)))
    for d in P.dimensions:
        for n in quarterings(P.n):
            train, test = ((X[:n, :d], op.sign(X[:n, 0] - 0.5)) for X in points)
            unpaired = 1 - len(op.largest_pairing(*train, *test, P.radius)) / n
            by_cells = op.cell_imbalance(*train, *test, P.radius)
            yield {"d": d, "n": n, "unpaired": unpaired, "cell_bound": by_cells}


shares = op.sweep(in_a_cube, trials=P.trials, seed=(P.seed, "pairing"))
shares["floor"] = binom.pmf(shares["n"], 2 * shares["n"], 0.5)
show.figure("figure-unpaired", plots.unpaired_shares(shares), shares)

# %% [markdown]
r"""
```{glue:figure} figure-unpaired
:name: figure-unpaired
:alt: In low dimensions the unpaired share follows a floor that falls like one over root n. In dimension 8 it has barely left 1.

Uniform points of the unit cube in $d$ dimensions, paired at the radius {glue:text}`radius`. Means of
{glue:text}`trials` draws, in bands of two standard errors. The floor is the expected share that
unequal label counts alone leave over, about $1/\sqrt{\pi n}$.
```

In up to three dimensions the share soon reaches the floor. In eight, a thousand points are
nearly all strangers to each other. The thesis has more dimensions than points, so this argument
has nothing to say there: the two sources explain generalisation in opposite regimes.
"""

# %% tags=["remove-input"]
show.claims(*claims.lemma_2(shares))

# %% [markdown]
r"""
## The bound

Write $\bar H$ for the *mean* hinge loss on the training set, and $K$ for the largest value of
$k(x, x) = \|\phi(x)\|^2$.

```{prf:theorem} Robustness bounds the risk
:label: theorem-consistency

Let the kernel satisfy {prf:ref}`lemma-1`. There are random numbers $\gamma_{n,c}$, which tend to 0
almost surely for each $c > 0$, such that for all $w$ and $b$ at once,

$$
\begin{aligned}
\text{classification risk} &\le \gamma_{n,c} + c\|w\| + \bar H , \\
\text{expected hinge loss} &\le \gamma_{n,c} \, (1 + K\|w\| + |b|) + c\|w\| + \bar H .
\end{aligned}
$$
```

The talk sketches the proof for linear classifiers. A paired test point is its partner moved by at
most $c$, so its hinge loss is at most the partner's plus $c\|w\|$. This is the box of
{doc}`Chapter 5 <robustness>`. An unpaired test point costs at most one error, or a hinge loss of
$1 + \sqrt K \|w\| + |b|$. Summing gives both bounds for the *average over the test sample*, with the
unpaired share $1 - M_n/n$ in place of $\gamma_{n,c}$. Averaging over the test sample then gives the
theorem, with the expected share, given the training set, as $\gamma_{n,c}$. With a kernel, pair at feature distance $c$;
{prf:ref}`lemma-1` says that close inputs are close enough.

We estimate that by the share in one test sample. Three readings go with it.

- The talk calls $\gamma_{n,c}$ independent of the distribution. We take that to mean its rate.
- Our choice of $\gamma_{n,c}$ needs $\sqrt K$, which we use. The printed $K$ is weaker for $K \ge 1$, and
  a constant can absorb the difference otherwise, so the theorem stands.
- The loss is now a mean. The last two terms are $1/n$ times Chapter 5's objective at the budget
  $nc$, so the regularised SVM is the classifier that makes them smallest.
"""


# %% tags=["remove-output"]
def training_set(discs, n, rng):
    s = discs.sample(n, rng)  # an SVM needs both labels, even among the first 8 points
    return s if np.ptp(s.y[:8]) else training_set(discs, n, rng)


def both_bounds(rng, c, discs=discs):
    train, test = training_set(discs, P.n, rng), discs.sample(P.n, rng)
    fit = op.regularized_svm(train.X, train.y, P.n * c)
    unpaired = 1 - len(op.largest_pairing(train.X, train.y, test.X, test.y, c)) / P.n
    terms = {"radius": c, "unpaired": unpaired, "longest": 1 + discs.offset}
    limits = op.robustness_bound(train.X, train.y, fit.weights, fit.intercept, **terms)
    margins = test.y * fit.scores(test.X)
    return {
        "unpaired": unpaired,
        "classification_bound": limits[0],
        "hinge_bound": limits[1],
        **discs.risks(fit),
        "classification_test": np.mean(margins <= 0),
        "hinge_test": np.maximum(0, 1 - margins).mean(),
    }


bounds = op.sweep(both_bounds, trials=P.trials, seed=(P.seed, "bounds"), c=P.radii)
show.figure("figure-robust-bounds", plots.bounds(bounds), bounds)

# %% [markdown]
r"""
```{glue:figure} figure-robust-bounds
:name: figure-robust-bounds
:alt: Both bounds are U-shaped in the radius, and lie above the true risks. The classification bound dips well below 1.

The two bounds and the exact risks, for the linear SVM on {glue:text}`n` points of the two discs.
Means of {glue:text}`trials` draws, in bands of two standard errors.
```

A small radius leaves most points unpaired. A large one makes robustness expensive. Between them
the classification bound falls well below 1, which the bound of {doc}`Chapter 3 <margins>` had not
yet done at this size. It is still many times the true risk, partly because it pays a hinge
loss for every error.
"""

# %% tags=["remove-input"]
show.claims(*claims.theorem(bounds, P))

# %% [markdown]
r"""
## From a bound to consistency

A learner is *consistent* if its risk tends to the *Bayes risk*, the least that any classifier can
have. The bound alone does not give that. With $c$ held fixed, the penalty never goes away. In general
the radius must shrink, slowly enough that the points still pair.
"""


# %% tags=["remove-output"]
def three_schedules(rng):
    s = training_set(discs, 2 * P.n, rng)
    for n in quarterings(2 * P.n):
        for schedule, c in (("large", 1), ("small", 0.3), ("shrinking", n**-0.25)):
            found = discs.risks(op.regularized_svm(s.X[:n], s.y[:n], n * c))
            risk, hinge = found["classification_risk"], found["hinge_risk"]
            yield {"schedule": schedule, "n": n, "c": c, "risk": risk, "hinge": hinge}


risks = op.sweep(three_schedules, trials=P.trials, seed=(P.seed, "schedules"))
bayes = discs.risks([1, 0])["classification_risk"]
risks = risks.assign(excess=risks["risk"] - bayes, bayes=bayes)
show.figure("figure-schedules", plots.schedules(risks), risks)

# %% [markdown]
r"""
```{glue:figure} figure-schedules
:name: figure-schedules
:alt: With radius 1 the risk stays at one half. With radius 0.3 the hinge loss levels off. With a shrinking radius both keep falling.

The linear SVM's exact risks on the two discs. Means of {glue:text}`trials` draws, in bands of two
standard errors.
```

A radius of 1 can carry the average point across the boundary, so the robust choice is to predict
a constant, however much data there is. A smaller fixed radius gets away with it here: by the discs'
symmetry the boundary is right, although the score stays too flat, as the hinge loss shows. Only the
shrinking radius keeps improving both. It reaches the Bayes risk with a linear kernel thanks to that
same symmetry. In general the kernel must be rich enough to approximate the score with the least
hinge loss.
"""

# %% tags=["remove-input"]
show.claims(claims.schedules(risks))

# %% [markdown]
r"""
## A kernel that learns nothing

Let $k(x, x')$ be 1 if $x = x'$ and 0 otherwise. Any two inputs, however close, then have orthogonal
features. {prf:ref}`lemma-1` fails, and no test point pairs with anything.
"""


# %% tags=["remove-output"]
def indicator(A, B):
    return 1.0 * (A[:, None] == B).all(axis=2)


def two_kernels(rng):
    train, test = training_set(discs, 64, rng), discs.sample(2000, rng)
    for n in (8, 16, 32, 64):
        X, y = train.X[:n], train.y[:n]
        for name, kernel in (("indicator", indicator), ("RBF", op.Kernel("rbf", 1.0))):
            fit = op.regularized_svm_gram(kernel(X, X), y, 0.5)
            new = fit.scores(kernel(test.X, X))
            yield {
                "kernel": name,
                "n": n,
                "training_error": np.mean(op.sign(fit.scores(kernel(X, X))) != y),
                "test_error": np.mean(op.sign(new.round(9)) != test.y),
                "test_score_range": np.ptp(new),
            }


errors = op.sweep(two_kernels, trials=P.trials, seed=(P.seed, "indicator"))
show.figure("figure-indicator", plots.indicator_kernel(errors), errors)

# %% [markdown]
r"""
```{glue:figure} figure-indicator
:name: figure-indicator
:alt: With the indicator kernel the training error is zero and the test error one half at every size. With the RBF kernel the test error is small.

Two kernels on the two discs, at the budget 0.5. Means of {glue:text}`trials` draws, each with 2,000
test points, in bands of two standard errors.
```

The score is a spike at each training point, over the constant $b$. This classifier minimises the
robust loss in its feature space, and it has learned nothing. We have seen it before: the indicator
kernel is the limit of the isotropic features of {doc}`Chapter 3 <margins>`, whose Gram matrix tends
to a multiple of the identity.
"""

# %% tags=["remove-input"]
show.claims(claims.indicator_kernel(errors))

# %% [markdown]
r"""
## Exercises

```{exercise} The indicator kernel by hand
:label: exercise-indicator

With the identity as Gram matrix, and classes of sizes $n_+$ and $n_-$, find the hard-margin SVM's intercept and norm.
```

```{solution-start} exercise-indicator
:class: dropdown
```

Each point needs a weight $y_i - b$ of its own, so $\|w\|^2 = \sum_i (y_i - b)^2$. That is least at the
mean label, $b = (n_+ - n_-)/n$, where $\|w\|^2 = 4 n_+ n_- / n$. New points get the majority's label.
"""

# %%
fit = op.hard_margin_svm_gram(np.eye(16), [1] * 12 + [-1] * 4, intercept=True)
assert np.allclose([fit.intercept, fit.margin**-2], [8 / 16, 4 * 12 * 4 / 16])

# %% [markdown]
r"""
```{solution-end}
```

```{exercise} A fixed budget
:label: exercise-fixed-budget

Chapter 5's budget is $nc$. If it is held at 2, the pairing radius is $2/n$. Does the unpaired share
still vanish, on a line and in the plane?
```

```{solution-start} exercise-fixed-budget
:class: dropdown
```

No. On a line each point keeps a fixed expected number of possible partners, so a fixed share
stays unpaired. In the plane that number falls like $1/n$, and nearly all do.
"""

# %%
rng, left = np.random.default_rng(0), {}
for d in (1, 2):
    train, test = rng.random((2, 2000, d))
    ones = np.ones(2000)
    left[d] = 1 - len(op.largest_pairing(train, ones, test, ones, 2 / 2000)) / 2000
    print(f"d = {d}: unpaired share {fixed(left[d])}")
assert 0.1 < left[1] < 0.3 < 0.9 < left[2]

# %% [markdown]
r"""
```{solution-end}
```

```{exercise} Discs that do not touch
:label: exercise-bound-apart

Run `overparam run consistency -p offset=1.5`. The Bayes risk is now 0. Why is the best
classification bound still well above 0?
```

```{solution-start} exercise-bound-apart
:class: dropdown
```

A zero hinge loss needs $\|w\| \approx 2$, since the gap between the discs is 1. So the bound pays
about $2c$, on top of the unpaired share, and the two cannot be small together until $n$ is huge.
"""

# %%
apart = op.sweep(
    both_bounds, trials=2, seed=(P.seed, "bounds"), c=P.radii, discs=op.TwoDiscs(1.5)
)
means = apart.groupby("c").mean(numeric_only=True)
assert (means["classification_bound"] > means["classification_risk"]).all()
print("best bound:", fixed(means["classification_bound"].min()))

# %% [markdown]
r"""
```{solution-end}
```
"""
