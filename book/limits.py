# %% [markdown]
r"""
# 8. To the limit

The thesis makes two statements about large $n$: that there are three regimes, and that every
point becomes a support vector once $d$ is of order $n \log n$. Its experiments stop at a few hundred
points. Can we watch these limits arrive?

**Yes, if we never draw the features.** We go to a million points and a billion features, on a
laptop, with samplers that are exact in distribution. Both limits come true, and both take their
time. This chapter goes beyond the thesis {cite:p}`narang2020`.
"""

# %% tags=["parameters", "hide-input"]
n: int = 1_000_000  # the most training points; sweeps start at 100
p: float = 1.5  # there are n ** p features
r: float = 0.5  # of which n ** r are favoured
trials: int = 12  # random training sets behind each risk
seed: int = 0  # root of all random streams
map_trials: int = 200  # random training sets behind each probability
map_ns: list[int] = [16, 32, 48, 64, 80, 96, 112, 128]  # columns of the map
map_ratios: list[float] = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]  # its rows, d / n
# fmt: off
distributions: list[str] = ["gaussian", "uniform", "rademacher", "laplace"]  # its panels
# fmt: on

# %% tags=["hide-input"]
import numpy as np
import overparam as op
import pandas as pd
from overparam.chapters import limits as plots
from overparam.chapters.limits import Parameters
from overparam.claims import limits as claims
from overparam.report import show, style
from overparam.report.numbers import fixed

op.require_version("0.2")
P = Parameters.from_notebook(globals())
style.use_theme()
largest = P.ensemble(P.n)
show.numbers(n=P.n, d=largest.d, p=P.p, r=P.r, trials=P.trials, map_trials=P.map_trials)

# %% [markdown]
r"""
## A billion features, none of them drawn

At $n = 10^6$ and $d = 10^9$ the feature matrix would fill eight petabytes, and even its Gram matrix
eight terabytes. But an interpolator does not change when the $n$ equations are rotated. So rotate
them until the labels and the $s$ favoured columns lie in the first $s + 1$ coordinates. The other
equations have zero on the right, involve only unfavoured features, and can be eliminated. What
they leave of those features' Gram matrix is a Schur complement, and that is again a Wishart
matrix, of size $s + 1$, with $d - n + 1$ degrees of freedom.

A trial therefore takes $O(n + s^3)$ steps, whatever $d$ is. Nothing is approximated, and the
project's tests compare this sampler with explicit features. `bilevel_risks` uses it whenever the
SVM is not asked for.
"""

# %%
q = largest.regime_middles[1]
one = op.bilevel_risks(P.n, P.p, q, P.r, learner="binary", trials=1, seed=P.seed)

print(f"n = {P.n:,}, d = {largest.d:,}, q = {q:g}")
for name in ("survival", "contamination"):
    print(name, fixed(one[name].item(), 3))

# %% [markdown]
r"""
## The three regimes arrive

The rough calculation of {doc}`Chapter 1 <regimes>` can be sharpened into a formula for finite $n$.
Write $\lambda_H$ and $\lambda_L$ for the two variances, and put

$$
S = \frac{n\lambda_H}{n\lambda_H + (d - s)\lambda_L}, \qquad V = S^2 \, \frac{s - 1}{n} + \frac{n}{d - s} .
$$

Here $S$ is the share of the true feature that is kept. Of whatever is not explained, the share $V$
comes back as squared contamination, partly through the other favoured features and partly through
the unfavoured ones. Binary labels are $\sqrt\kappa$ times the true feature, with $\kappa = 2/\pi$, plus
a remainder of variance $1 - \kappa$. Hence

$$
\mathcal R \approx (1 - S)^2 (1 + V), \qquad
\mathcal C \approx \frac1\pi \arctan \frac{\sqrt{(1 - \kappa + \kappa (1 - S)^2) \, V}}{\sqrt\kappa \, S} .
$$

This is a heuristic, with nothing fitted. The lines below are these formulas.
"""


# %% tags=["remove-output"]
def approximation(n, q):
    regression, classification = op.approximate_risks(op.Bilevel(n, P.p, q, P.r))
    return {
        "regression_approximation": regression,
        "classification_approximation": classification,
    }


middles = np.round(largest.regime_middles, 12)
qs = np.union1d(np.linspace(0, P.p - P.r, 17)[1:].round(12), middles).clip(0, P.p - P.r)

frames = []
for n in P.sizes:
    both = op.bilevel_risks(
        n, P.p, qs, P.r, learner=["real", "binary"], trials=P.trials, seed=P.seed
    )
    real = both.query("learner == 'real'")[["q", "trial", "regression_risk"]]
    binary = both.query("learner == 'binary'")[["q", "trial", "classification_risk"]]
    theory = pd.DataFrame({"q": q, **approximation(n, q)} for q in qs)
    frames.append(
        real.merge(binary).merge(theory).assign(n=n, d=float(P.ensemble(n).d))
    )
risks = pd.concat(frames, ignore_index=True)
risks["regime"] = np.isclose(risks[["q"]], middles) @ [1, 2, 3]  # 0 off the middles
show.figure(
    "figure-steps-forming", plots.steps_forming(risks, largest.thresholds), risks
)

# %% [markdown]
r"""
```{glue:figure} figure-steps-forming
:name: figure-steps-forming
:alt: As n grows, the regression curve steepens around the first threshold and the classification curve around the second.

The real interpolator's regression risk and the binary interpolator's classification risk, for
$p$ = {glue:text}`p` and $r$ = {glue:text}`r`, up to $d$ = {glue:text}`d`. Points are means of
{glue:text}`trials` draws, in bands of two standard errors. Lines are the approximation.
```

Each family of curves pivots about its own threshold, and grows steeper there. Between the dashed
lines the two risks move in opposite directions: more data makes regression *worse* and
classification better. (More data also brings more features here, since $d = n^p$.)
"""

# %% tags=["remove-output"]
further = pd.DataFrame(
    {"n": n, "q": q, "regime": regime, **approximation(round(n), q)}
    for n in np.geomspace(100, min(P.n**2, 10 ** (99 / P.p)), 41)
    for regime, q in enumerate(largest.regime_middles, start=1)
)
approach = pd.concat([risks[risks["regime"] > 0], further], ignore_index=True)
show.figure("figure-approach", plots.approach(approach), approach)

# %% [markdown]
r"""
```{glue:figure} figure-approach
:name: figure-approach
:alt: In each regime, simulated risks lie on the approximation, which continues slowly to the limits of Theorem 1.

The same draws in the middle of each regime. The approximation continues past the last point.
```

Regime 1 has all but arrived. Regime 2 is slow: the real interpolator's survival is about $1 / (1 + n^{1/8})$, so the
regression risk passes 0.9 only beyond ten billion points. The theorem is true, and no data set will
look like its middle regime at these exponents.
"""

# %% tags=["remove-input"]
show.claims(*claims.theorem_1(risks))

# %% [markdown]
r"""
## Where every point becomes a support vector

Now take isotropic features, and fixed labels that do not depend on them. By
{prf:ref}`proposition-exact-test`, all points are support vectors when every $y_i (K^{-1} y)_i$ is
non-negative. For Gaussian features that event has a simple law.

```{prf:proposition} The Gaussian case in $n$ numbers
:label: proposition-gaussian-law

Let $d \ge n$ and $\nu = d - n + 2$. Let $z_1, \dots, z_n$ be standard normal, with average $\bar z$, and let
$\chi_\nu$ be an independent chi variable. The chance that all points are support vectors is the chance
that $\max_i (\bar z - z_i) \le \chi_\nu / \sqrt n$.
```

```{prf:proof}
Flipping the sign of a row does not change the law of the features, so take $y = \mathbf 1$. Rotate
the rows so that $y$ points along the first axis. Then $K^{-1} y$ is a positive multiple of
$(1, -\beta)$, where $\beta$ holds the least-squares coefficients of the first row on the other $n - 1$.
Given those rows, $\beta$ is normal, with the inverse of their Gram matrix as its covariance. Rotations
do not change the law of that matrix, nor therefore the overall law of $\beta$, and each coordinate is a standard normal over $\chi_\nu$, the
distance from one of those rows to the span of the other $n - 2$. So $\beta$ has the law of a standard
normal vector over $\chi_\nu$. Rotating back gives $\mathbf 1 / \sqrt n + (z - \bar z \mathbf 1) / \chi_\nu$.
```

Two things follow. One point passes with the chance $T_\nu\big(\sqrt{\nu / (n - 1)}\big)$, where $T_\nu$ is
Student's distribution function; treating the points as independent, and raising that to the power
$n$, gives *Student's approximation*. And since the largest of $n$ normal numbers is near
$\sqrt{2 \log n}$, while $\chi_\nu \approx \sqrt d$, the change comes at $d \approx 2n \log n$.
{cite:t}`ardeshir2021` study this transition, and publish measurements of it.
"""

# %%
for ratio in (4, 8, 12):
    chance = op.all_support_probability(40, 40 * ratio, trials=2000, seed=P.seed)
    print(f"n = 40, d = {40 * ratio}: {fixed(chance.mean)} ± {fixed(chance.stderr)}")


# %% tags=["remove-output"]
def chances(n, ds, distribution, trials=P.map_trials):
    curve = op.all_support_curve(
        n, ds, trials=trials, seed=P.seed, distribution=distribution
    )
    curve["approximation"] = op.student_approximation(n, curve["d"])
    return curve.assign(n=n, distribution=distribution, trials=trials)


frames = []
for distribution in dict.fromkeys(P.distributions):
    for n in P.map_ns:
        column = pd.DataFrame(
            {"ratio": ratio, "d": round(ratio * n)} for ratio in P.map_ratios
        )
        frames.append(column.merge(chances(n, column["d"], distribution)))
cells = pd.concat(frames, ignore_index=True)

# The ratio d / n at which Student's approximation gives even odds.
ratios = np.linspace(1, max(P.map_ratios) + 1, 2000)
halfway = {
    n: np.interp(0.5, op.student_approximation(n, n * ratios), ratios, right=np.nan)
    for n in np.geomspace(min(P.map_ns), max(P.map_ns) + 1, 40)
}
show.figure(
    "figure-phase-transition", plots.support_map(cells, pd.Series(halfway)), cells
)

# %% [markdown]
r"""
```{glue:figure} figure-phase-transition
:name: figure-phase-transition
:alt: Four nearly identical maps. The chance that all points are support vectors changes from 0 to 1 across a band that rises slowly with n, a little below the curve 2 n log n.

Each cell is the share of {glue:text}`map_trials` draws in which all points are support vectors. The
Gaussian map uses the proposition, and the others draw every feature.
```

The four maps can hardly be told apart. Each entry of $K$ is a sum of $d$ terms, and forgets their
distribution. At these sizes $d = 2n \log n$ is not the middle of the change but near its end.
"""

# %% tags=["remove-output"]
published = pd.concat(
    chances(n, [d], distribution, 5 * P.map_trials).assign(
        published=chance, published_stderr=np.sqrt(chance * (1 - chance) / their_trials)
    )
    for distribution, (their_trials, values) in claims.PUBLISHED.items()
    for (n, d), chance in values.items()
).reset_index(drop=True)
show.figure("figure-published", plots.against_published(published), published)
show.numbers(published_trials=5 * P.map_trials)

# %% [markdown]
r"""
```{glue:figure} figure-published
:name: figure-published
:alt: For thirteen cases, our estimate and the published one have overlapping error bars.

Our estimates from {glue:text}`published_trials` draws, beside values from the data of
{cite:t}`ardeshir2021`, who made 800 for Gaussian features and 400 for the others. Each row gives
$n \times d$. Bars are two standard errors.
```
"""

# %% tags=["remove-input"]
show.claims(claims.support_map(cells), claims.against_published(published))

# %% [markdown]
r"""
The published grid ends below a hundred points. The proposition lets us go on.
"""

# %% tags=["remove-output"]
frames = []
for n in sorted(P.sizes[::-2]):
    unit = 2 * n * np.log(n)
    curve = chances(
        n, [round(share * unit) for share in np.linspace(0.5, 1.5, 21)], "gaussian"
    )
    frames.append(curve.assign(share=curve["d"] / unit))
curves = pd.concat(frames, ignore_index=True)
show.figure("figure-sharpening", plots.sharpening(curves), curves)

# %% [markdown]
r"""
```{glue:figure} figure-sharpening
:name: figure-sharpening
:alt: The chance rises from 0 to 1 ever more steeply as n grows, at a place that creeps towards 2 n log n.

Gaussian features. Points are shares of {glue:text}`map_trials` draws, with bars of two standard
errors. Lines are Student's approximation.
```

The change grows sharper and creeps towards the dashed line, but only at a logarithmic pace. For
isotropic features at any practical $n$, Student's approximation is a better guide than the limit.
"""

# %% tags=["remove-input"]
show.claims(claims.sharpening(curves))

# %% [markdown]
r"""
## Exercises

```{exercise} Two points
:label: exercise-two-support-vectors

For $n = 2$ and $d = 2$, find the exact chance that both points are support vectors.
```

```{solution-start} exercise-two-support-vectors
:class: dropdown
```

The condition is $|z_1 - z_2| / 2 \le \chi_2 / \sqrt2$, that is, $|t| \le \sqrt2$ for Student's $t$ with two
degrees of freedom. Since $\Pr[|t| \le a] = a / \sqrt{2 + a^2}$, the chance is $1/\sqrt2$.
"""

# %%
draws = np.random.default_rng(0).standard_normal((1000, 2, 2))
share = np.mean([op.hard_margin_svm(X, [1, -1]).support.all() for X in draws])
assert abs(share - 1 / np.sqrt(2)) < 3 * np.sqrt(0.21 / len(draws))
print("by the solver:", fixed(share))

# %% [markdown]
r"""
```{solution-end}
```

```{exercise} The second threshold
:label: exercise-second-threshold

The curves of {numref}`figure-steps-forming`(b) pivot near one point. Use the approximation to find
the limit of the classification risk at $q = 1 - r + (p - 1)/2$.
```

```{solution-start} exercise-second-threshold
:class: dropdown
```

There $S \approx n^{-(p-1)/2} \to 0$ and $V \approx n/d = S^2$. So the risk tends to
$\frac1\pi \arctan\sqrt{\pi/2}$, whatever $p$ and $r$ are.
"""

# %%
edge = op.bilevel_risks(10_000, 3, 1.5, 0.5, learner="binary", trials=20, seed=0)
limit = np.arctan(np.sqrt(np.pi / 2)) / np.pi
assert abs(edge["classification_risk"].mean() - limit) < 0.005
print("limit:", fixed(limit, 4))

# %% [markdown]
r"""
```{solution-end}
```

```{exercise} A faster limit
:label: exercise-faster-limit

Run `overparam run limits -p p=2.5`. In the middle of regime 2, about how many points does it now
take for the regression risk to pass 0.9?
```

```{solution-start} exercise-faster-limit
:class: dropdown
```

There $S \approx 1 / (1 + n^{(p-1)/4})$, and $(1 - S)^2 = 0.9$ needs $n^{(p-1)/4} = 18.5$. For $p = 2.5$ that is
about 2,400 points, in place of ten billion.
"""

# %%
wide = op.bilevel_risks(2400, 2.5, 0.875, 0.5, learner="real", trials=20, seed=0)
assert abs(wide["regression_risk"].mean() - 0.9) < 0.005

# %% [markdown]
r"""
```{solution-end}
```
"""
