# %% [markdown]
r"""
# 7. What robustness means for the thesis

The talk shows that the regularised SVM is a robust classifier, and
{prf:ref}`proposition-separable` extends that to separable data. The thesis shows an SVM that an
adversary fools on every input. How can both be right?

**They speak of different adversaries.** The talk's moves feature vectors, in any direction, and
the thesis's moves inputs. With many Fourier features, a tiny move of the input is a huge move of
the features. Give the talk's adversary the right shape, however, and its method removes the
thesis's adversarial examples. This chapter builds three bridges between the two sources
{cite:p}`narang2020,xu2008`. Neither of them makes these statements.
"""

# %% tags=["parameters", "hide-input"]
n: int = 32  # training points
trials: int = 20  # random training sets behind each plotted point
seed: int = 0  # root of all random streams
strengths: list[float] = [0.25, 1.0, 2.0, 4.0]  # of the ridge features
max_ratio: int = 128  # the sweep over d ends at max_ratio times n
d: int = 2000  # Fourier features in the last section
m: float = 0.2  # their decay
epsilon: float = 0.05  # how far the adversary may move an input

# %% tags=["hide-input"]
import warnings

import numpy as np
import overparam as op
import pandas as pd
from overparam.chapters import bridges as plots
from overparam.chapters.bridges import Parameters
from overparam.claims import bridges as claims
from overparam.report import show, style
from overparam.report.numbers import fixed
from sklearn.svm import LinearSVC

op.require_version("0.2")
P = Parameters.from_notebook(globals())
style.use_theme()
show.numbers(n=P.n, trials=P.trials, d=P.d, m=P.m, epsilon=P.epsilon)

# %% [markdown]
r"""
## Useless features are a regulariser, and so an adversary

The ridge features of {prf:ref}`definition-2.2.1` give each point a private feature of strength
$\lambda$. Write $t$ for the true weight, and $\xi_i = \max(0, 1 - t y_i x_i)$ for the hinge that it
leaves. By {eq}`equation-2.3`, the hard-margin SVM minimises $t^2 + \|\xi\|^2 / \lambda^2$. That is a
soft-margin SVM on the true feature alone, with the *squared* hinge loss. The talk's result covers
the plain hinge, but this loss has an adversary of its own.

```{prf:proposition} Ridge features are a robust problem
:label: proposition-ridge-robust

Let $\hat t$ and $\hat\xi$ belong to the SVM on ridge features, and put $c = \lambda^2 \hat t / \|\hat\xi\|$.
Then $\hat t$ minimises the largest value of $\|\xi\|$ over disturbances with
$\sum_i \delta_i^2 \le c^2$.
```

```{prf:proof}
Take $t \ge 0$, as a negative weight is worse than none. A disturbance adds at most $t|\delta_i|$ to
hinge $i$, so it makes the length at most $\|\xi\| + ct$. If $\xi \ne 0$, a disturbance in proportion
to $\xi$ attains that. This convex function has the derivative $\xi \cdot \xi' / \|\xi\| + c$. At
$\hat t$ it vanishes, since $\hat t + \hat\xi \cdot \hat\xi' / \lambda^2 = 0$. It remains to consider
weights with $\xi = 0$, for which $t \ge 1/\gamma$ with $\gamma = \min_i |x_i|$. Moving the nearest point
gives a loss of $1 + (c - \gamma)t$. This grows with $t$, because
$c = \sum_i |x_i| \hat\xi_i / \|\hat\xi\| \ge \gamma$. At $t = 1/\gamma$ it equals $c/\gamma$, which is the
convex function's value there, and so no less than its minimum.
```

To check it, we find the worst disturbance by climbing from random starts, with no use of the
formula.
"""

# %% tags=["remove-output"]
x, rng = op.midpoints(P.n), op.random_stream(P.seed, "ascent")
y = op.sign(x)


def worst_loss(t, budget):
    moves = np.abs(rng.standard_normal((8, P.n)))
    for _ in range(200):
        moves *= budget / np.linalg.norm(moves, axis=1, keepdims=True).clip(1e-300)
        hinges = np.maximum(0, 1 - t * y * x + abs(t) * moves)
        moves = hinges.copy()  # the gradient, up to a factor
    return np.linalg.norm(hinges, axis=1).max()


rows = []
for strength in P.strengths:
    t, *spurious = op.hard_margin_svm(op.ridge_features(x, strength), y).weights
    c = strength * t / np.linalg.norm(spurious)
    soft = LinearSVC(
        C=1 / (2 * strength**2), fit_intercept=False, dual=False, tol=1e-12
    )
    known = {"lambda": strength, "c": c, "ridge": t}
    known["squared_hinge"] = soft.fit(x[:, None], y).coef_.item()
    for factor in 2 ** (np.arange(-8, 9) / 4):
        rows.append(
            {**known, "factor": factor, "worst_loss": worst_loss(factor * t, c)}
        )
ridge = pd.DataFrame(rows)
show.figure("figure-ridge-robust", plots.ridge_as_robustness(ridge), ridge)

# %% [markdown]
r"""
```{glue:figure} figure-ridge-robust
:name: figure-ridge-robust
:alt: For each ridge strength, the worst-case loss is a U-shaped curve whose lowest point is marked by both the ridge solution and the squared-hinge solution.

The worst-case loss against the true weight, on {glue:text}`n` regularly spaced points. The squares
come from scikit-learn's `LinearSVC`.
```

Three problems, one answer: each dot sits in its square, at the bottom of its curve. Stronger
useless features act as a stronger adversary, and shrink the true weight. That shrinkage is the
loss of survival in {doc}`Chapter 1 <regimes>`.
"""

# %% tags=["remove-input"]
show.claims(*claims.ridge_as_robustness(ridge))

# %% [markdown]
r"""
## A wider margin that protects less

In {numref}`figure-3.6` the margin among features grew, while the margin among inputs shrank.
{prf:ref}`lemma-1` converts one into the other. The Fourier feature vector moves at the speed

$$
L = \|\phi'(x)\| = \pi \sqrt{2 \textstyle\sum_{k \le d/2} k^2} \approx \pi \sqrt{d^3 / 12} ,
$$

so a training point with the feature margin $\gamma$ keeps its label within $\gamma / L$ of itself. We
call that the *certified radius*.
"""


# %% tags=["remove-output"]
def all_margins(rng, d):
    x = rng.uniform(-1, 1, P.n)
    with warnings.catch_warnings(action="ignore"):  # the next line asks the same
        fit = op.min_norm_interpolator(op.fourier_features(x, d), op.sign(x))
    if fit.interpolates:
        yield op.margin_summary(op.FourierSeries(fit.weights), x)


sizes = [d + 1 for d in op.doublings(2 * P.n, P.max_ratio * P.n)]
radii = op.sweep(
    all_margins, trials=P.trials, seed=(P.seed, "fourier margins"), d=sizes
)
radii = radii.groupby("d").filter(lambda rows: len(rows) == P.trials)
show.figure("figure-certified-radius", plots.certified_radii(radii), radii)

# %% [markdown]
r"""
```{glue:figure} figure-certified-radius
:name: figure-certified-radius
:alt: The feature margin rises like root d. The certified radius and the least native margin fall in parallel, like one over d.

The binary interpolator of {glue:text}`n` uniform inputs on unweighted Fourier features. Means of
{glue:text}`trials` draws, in bands of two standard errors.
```

The margin grows like $\sqrt{d/n}$, but the speed grows like $d^{3/2}$. Their ratio falls like $1/d$,
just as the native margin does. So the two trends of {numref}`figure-3.6` are one fact in two
units. The feature margin was never a promise about inputs until it was divided by $L$.
"""

# %% tags=["remove-input"]
show.claims(claims.certified_radii(radii))

# %% [markdown]
r"""
## Can the robust SVM remove the adversarial examples?

Return to the model of {numref}`figure-4.2`, whose adversarial risk is 1. The obvious remedy is
the talk's robust SVM, with a ball of feature disturbances. Its thresholds are not encouraging.
"""

# %%
variances = op.polynomial_weights(P.d, P.m)
problem = op.FourierFeatures(variances, epsilon=P.epsilon)
s = problem.at(op.midpoints(P.n))
for name, value in vars(op.penalty_thresholds(s.X, s.y, intercept=False)).items():
    print(f"{name:<7}{fixed(value):>8}")

# %% [markdown]
r"""
For almost every budget that leaves any classifier at all, the answer is the hard-margin SVM that
we already have. Every point is a support vector with nearly the same multiplier, so there is no
point that the SVM would sooner give up than the others.

A ball is also the wrong shape. A small shift $\Delta$ of the input moves feature $j$ by about
$\Delta \sqrt{\lambda_j} \, \omega_j$, where $\omega_j$ is its frequency. High frequencies move far
more than low ones. So take the ellipsoid with the axes $\sqrt{\lambda_j} \, \omega_j$. Its support function, and
so its penalty in {prf:ref}`proposition-separable`, is

$$
c \, \sqrt{\textstyle\sum_j \lambda_j \omega_j^2 w_j^2} = c \, \sqrt{\mathbb E \, f'(x)^2} ,
$$

the typical slope of the score. Spikes are just what that penalty hates. The grid is symmetric, so both
solutions are odd functions, and we fit the sines only.
"""

# %% tags=["remove-output"]
sines = slice(1, None, 2)
speeds = np.sqrt(variances[sines]) * np.pi * np.arange(1, P.d // 2 + 1)
shapes = {"ball": op.Ball, "ellipsoid": lambda c: op.Ellipsoid(c, speeds)}

fitted = {}
for shape, of_size in shapes.items():
    hard = op.robust_svm(s.X[:, sines], s.y, of_size(0), intercept=False)
    margin = 1 / of_size(1).support_function(hard.weights)
    for multiple in (0.5, 2, P.n / 2, 0.99 * P.n):  # zero weights can win from n on
        fit = op.robust_svm(
            s.X[:, sines], s.y, of_size(multiple * margin), intercept=False
        )
        fitted[shape, multiple] = np.zeros(P.d)
        fitted[shape, multiple][sines] = fit.weights

risks = pd.DataFrame(
    {"shape": shape, "budget_over_margin": multiple, **problem.risks(w)}
    for (shape, multiple), w in fitted.items()
)
show.table("table-shapes", plots.risks(risks), risks)

near = np.linspace(-4, 4, 4001) / P.n
curves = pd.concat(
    pd.DataFrame(
        {"shape": shape, "x": near, "score": problem.function(fitted[shape, 2])(near)}
    )
    for shape in shapes
)
show.figure("figure-shapes", plots.curves(curves), curves)

# %% [markdown]
r"""
```{glued-table} table-shapes
Exact risks of the robust SVM with $n$ = {glue:text}`n`, $d$ = {glue:text}`d`, $m$ = {glue:text}`m`
and $\varepsilon$ = {glue:text}`epsilon`. Each budget is a multiple of the margin in that shape's
own norm.
```

```{glue:figure} figure-shapes
:name: figure-shapes
:alt: The ball-robust score is still a row of spikes that ring through zero. The ellipsoid-robust score is a clean ramp from minus 1 to plus 1.

The two scores near the change of label, at a budget of twice the margin.
```

The ball changes nothing. The ellipsoid joins the training points by straight lines, and reaches
the floor $\varepsilon$, which even the perfect classifier pays. That it does so exactly is owed to the
symmetric grid. With random inputs the boundary would lie a little to one side.

The size of the budget hardly matters: it is the shape that does the work. The variances
$\lambda_j$ cancel out of the penalty, and what is left is a preference for low frequencies, like a
decay of $m = 2$. So this is a change of inductive bias, and {numref}`figure-4.1` had shown that a
steeper decay is safe. What robustness adds is a reason. It derives the right bias from a
description of the adversary, as the talk's closing slide hopes.
"""

# %% tags=["remove-input"]
show.claims(*claims.risks(risks, P))

# %% [markdown]
r"""
## Exercises

```{exercise} Why the ball's thresholds nearly meet
:label: exercise-thresholds-meet

Suppose that $K = \kappa I$ and there is no intercept. Find $\gamma$, $c_{\mathrm{hard}}$ and
$c_{\mathrm{max}}$.
```

```{solution-start} exercise-thresholds-meet
:class: dropdown
```

By symmetry all margins are equal, say to $u \le 1$. Then $\|w\| = u\sqrt{n/\kappa}$, so
$\gamma = \sqrt{\kappa/n}$, and the objective $n(1 - u) + cu/\gamma$ is linear in $u$. Its minimum
jumps from $u = 1$ to $u = 0$ at $c = n\gamma$, which is both thresholds.
"""

# %%
found = op.penalty_thresholds(3 * np.eye(4), [1, 1, -1, 1], intercept=False)
assert np.allclose([found.margin, found.c_hard, found.c_max], [1.5, 6, 6])

# %% [markdown]
r"""
```{solution-end}
```

```{exercise} How loose is the certificate?
:label: exercise-loose-certificate

At large $d$ the native margin is about $2/d$. Show that it is about $\pi\sqrt{n/3}$ times the
certified radius. Check with `overparam run bridges -p n=64`.
```

```{solution-start} exercise-loose-certificate
:class: dropdown
```

The radius is $\sqrt{d/n} \big/ \pi\sqrt{d^3/12} = \sqrt{12/n} / (\pi d)$. The certificate allows the
features to move straight against $w$, but a shift of one input works against only that point's
share of $w$, which is $1/\sqrt n$ of its length.
"""

# %%
x = op.midpoints(64)
weights = op.min_norm_interpolator(op.fourier_features(x, 8193), op.sign(x)).weights
f = op.FourierSeries(weights)
native = np.median(op.sign_pattern(f).native_margins(x, op.sign(x)))
ratio = native * f.feature_speed * np.linalg.norm(weights)
assert np.isclose(ratio, np.pi * np.sqrt(64 / 3), rtol=0.05)
print("measured", fixed(ratio, 1), " predicted", fixed(np.pi * np.sqrt(64 / 3), 1))

# %% [markdown]
r"""
```{solution-end}
```

```{exercise} The price of smoothness
:label: exercise-price-of-smoothness

The ellipsoid's classifier fits the labels just as exactly as the ball's. Which of the two has
the wider margin among features, in the ordinary Euclidean sense?
```

```{solution-start} exercise-price-of-smoothness
:class: dropdown
```

The ball's, by construction: it is the hard-margin SVM. The safe classifier has the *narrower*
margin, which is one more answer to the question of {doc}`Chapter 3 <margins>`.
"""

# %%
margins = {shape: 1 / np.linalg.norm(fitted[shape, 2]) for shape in shapes}
assert margins["ellipsoid"] <= margins["ball"] * (1 + 1e-6)
print(*(f"{shape} {fixed(margin)} " for shape, margin in margins.items()))

# %% [markdown]
r"""
```{solution-end}
```
"""
