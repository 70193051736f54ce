# %% [markdown]
r"""
# 1. Classification is easier than regression

A linear model with more features than training points can fit any labels at all. Can it still
learn, and does the answer depend on the task?

**It can, and it does.** Everything turns on how strongly the model favours the feature that
matters. Favour it enough, and both regression and classification succeed. Favour it too little,
and both fail. In between lies a range where the model's predictions shrink to almost nothing, yet
keep the right signs. This chapter follows Chapter 1 of the thesis {cite:p}`narang2020`, and sets
up the models that the rest of the book uses.
"""

# %% tags=["parameters", "hide-input"]
n: int = 529  # training points
p: float = 1.5  # there are n ** p features
r: float = 0.5  # of which n ** r are favoured
# fmt: off
qs: list[float] = [
    0.05, 0.1, 0.175, 0.25, 0.325, 0.4, 0.5, 0.625, 0.7, 0.75, 0.875, 1.0,
]  # the favoured features hold n ** -q of the variance
# fmt: on
trials: int = 40  # random training sets behind each plotted point
seed: int = 0  # root of all random streams
sharp_p: float = 4.0  # p in the figures where the regimes are sharp
sharp_r: float = 0.25  # r in those figures
decays: list[float] = [0.0, 0.25, 0.5, 1.0, 2.0]  # values of m in Figure 1.2
frames: int = 11  # positions of the slider

# %% tags=["hide-input"]
import numpy as np
import overparam as op
import pandas as pd
from overparam.chapters import regimes as plots
from overparam.chapters.regimes import Parameters
from overparam.claims import regimes as claims
from overparam.report import show, style
from overparam.report.numbers import fixed

op.require_version("0.2")
P = Parameters.from_notebook(globals())
style.use_theme()
ensemble = P.ensembles[0]
show.numbers(n=P.n, p=P.p, r=P.r, d=ensemble.d, s=ensemble.s, trials=P.trials)
show.numbers(sharp_p=P.sharp_p, sharp_r=P.sharp_r, sharp_d=P.sharp.d)

# %% [markdown]
r"""
## Why the classical bounds are silent

Classical theory promises that test error is close to training error, for *every* model in a
class at once, provided that the class is small. Size is measured by what the class can fit: the
VC dimension counts labellings {cite:p}`vapnik1999`, and the Rademacher complexity measures
correlation with noise {cite:p}`bartlett2002`. Linear models with $d \ge n$ features fail this
test completely. They fit coin tosses as exactly as they fit the truth.
"""

# %%
rng = np.random.default_rng(P.seed)
X = rng.standard_normal((50, 200))
coin_tosses = rng.choice([-1, 1], 50)
print("fits pure noise:", op.min_norm_interpolator(X, coin_tosses).interpolates)

# %% [markdown]
r"""
So among the models with no training error some are useless, and a bound that covers them all
can promise nothing. The data cannot choose between these models. The choice is made by the
learner's own preference, its *inductive bias*. With few features, that preference is a guard
against noise. With many, it decides the outcome, and we must study the particular model that it
picks. {doc}`Chapter 3 <margins>` asks whether "prefer a large margin" is the right preference.

Two distinctions will recur.

Imitating a function, or succeeding at a task
: If $f^*$ is the truth, then $100 f^*$ and $f^*/100$ are poor copies of it and perfect
  classifiers. Conversely, a function can match the signs of $f^*$ on almost every input and
  still have a wrong sign close to each of them, which is the subject of
  {doc}`Chapter 4 <adversarial>`.

Parameters, or features
: A neural network can gain parameters and keep its inputs. A linear model gains a parameter only
  by gaining a feature, so it matters what the new features are. Following
  {cite:t}`ilyas2019`, a feature is *useful* if it correlates with the label, and *robust* if small
  changes of the input move it little. More useless features hurt ({numref}`figure-3.2`), and
  more useful ones help ({numref}`figure-3.3`).

## The set-up

We have $n$ independent inputs $x_i$ and a known map $\phi$ that gives each of them $d$ features.
The truth is linear, $f^*(x) = \alpha^* \cdot \phi(x)$, and there is no noise. Point $i$ has the real
label $z_i = f^*(x_i)$ and the binary label $y_i = \operatorname{sgn} z_i$. The matrix $\Phi$ holds the
training features, a row for each point.

### Four families of features

```{prf:definition} Gaussian features
:label: definition-1.3.1

The input is its own feature vector, with $d$ independent standard normal entries.
```

```{prf:definition} Weak features
:label: definition-1.3.2

Every entry is a noisy copy of one hidden number: $x = U \mathbf 1 + W$, with $W$ standard normal
and $U$ uniform on $[-1, 1]$. The label is $\operatorname{sgn} U$.
```

Weak features {cite:p}`belkin2019` are all useful, though each says little. Their label is no
linear function of $x$, so they stand a little outside the set-up. Chapter 3 makes $U$ fainter.

```{prf:definition} Fourier features on a grid
:label: definition-1.3.3

The inputs are regularly spaced in $[-1, 1]$, and
$\phi(x) = (1, \sqrt2 \sin \pi x, \sqrt2 \cos \pi x, \sqrt2 \sin 2\pi x, \dots)$.
```

```{prf:definition} Fourier features at random inputs
:label: definition-1.3.4

The same map, at inputs drawn uniformly from $[-1, 1]$.
```

The thesis prints $\sin kx$ and $\cos kx$. We add the $\pi$ and the $\sqrt2$, which make the
features orthonormal; the {doc}`notation page <notation>` lists this and our other readings. The
true feature is $\sqrt2 \sin \pi x$, so the label is $\operatorname{sgn} x$.

A learner sees its features only through the Gram matrix $K = \Phi\Phi^\top$, the table of
similarities between training points.
"""

# %% tags=["remove-output"]
points, features = 32, 129
draws = op.random_stream(P.seed, "families")
gaussian = draws.standard_normal((points, features))
weak, labels = op.weak_features(draws, points, features, sigma=1, signal="uniform")
inputs = np.sort(draws.uniform(-1, 1, points))

families = {
    "Gaussian": gaussian[np.argsort(gaussian[:, 0])],
    "weak": weak[np.argsort(labels, kind="stable")],
    "Fourier, regular": op.fourier_features(op.midpoints(points), features),
    "Fourier, uniform": op.fourier_features(inputs, features),
}
i, j = np.indices((points, points)).reshape(2, -1)
grams = pd.concat(
    pd.DataFrame(
        {"family": name, "i": i, "j": j, "similarity": (X @ X.T)[i, j] / features}
    )
    for name, X in families.items()
)
show.figure("figure-families", plots.gram_matrices(grams), grams)

# %% [markdown]
r"""
```{glue:figure} figure-families
:name: figure-families
:alt: Four matrices. Three are close to diagonal. That of weak features has red blocks for equal labels and blue blocks for unequal ones.

One Gram matrix from each family, with the points sorted by label. There are 32 points and 129
features.
```

Three of the four are close to a multiple of the identity: each point resembles itself and
little else. That is what many useless features do, and it drives the first four chapters. Only
the weak features show the two classes as blocks.

### Two weightings

To express a preference, give feature $j$ the variance $\lambda_j$, in training and in testing. A
feature of large variance can do its work with a small weight, so a learner that seeks short
weights will favour it.

```{prf:definition} Bi-level weights
:label: definition-1.3.5

Take $p > 1$, $0 \le r < 1$ and $0 < q \le p - r$. Among $d = n^p$ features, the first $s = n^r$
share equally the fraction $n^{-q}$ of a total variance $d$. The others share the rest equally.
```

```{prf:definition} Polynomial decay
:label: definition-1.3.6

Feature $k$ has the variance $\lambda_k = k^{-m}$.
```
"""

# %% tags=["remove-output"]
rows = []
for share in (0.1, 0.25, 0.5, 0.75, 1.0):
    each = op.Bilevel(P.n, P.p, share * (P.p - P.r), P.r)
    rows += [
        (each.q, 1.0, each.s, each.head),
        (each.q, each.s + 1.0, each.d, each.tail),
    ]
levels = pd.DataFrame(rows, columns=["q", "first", "last", "variance"]).astype(float)
show.figure("figure-1.1", plots.bilevel_weights(levels), levels)

curves = []
for m in P.decays:
    variances = op.polynomial_weights(100, m)
    curve = pd.DataFrame({"m": m, "k": np.arange(1, 101), "variance": variances})
    curves.append(curve.assign(cumulative_share=variances.cumsum() / variances.sum()))
decaying = pd.concat(curves, ignore_index=True)
show.figure("figure-1.2", plots.decaying_weights(decaying), decaying)

# %% [markdown]
r"""
```{glue:figure} figure-1.1
:name: figure-1.1
:alt: Step curves. The favoured features have a high variance that falls as q grows, until the curve is flat.

Bi-level variances, with {glue:text}`s` favoured features among {glue:text}`d`. The total is the
same for every curve, although logarithmic axes hide that.
```

```{glue:figure} figure-1.2
:name: figure-1.2
:alt: Decaying curves of variance against feature index, steeper for larger m, and their cumulative shares.

Polynomial decay over 100 features. Here the total is not fixed: it falls as $m$ grows.
```

The two dials turn in opposite directions. A larger $q$ weakens the preference, until at
$q = p - r$ all features are alike. A larger $m$ strengthens it.
"""

# %% tags=["remove-input"]
show.claims(*claims.weights(levels, decaying))

# %% [markdown]
r"""
### Two risks and three learners

Write $f(x) = \hat\alpha \cdot \phi(x)$ for the learned score, and let $x$ be a new input.

```{prf:definition} Regression risk
:label: definition-1.3.7

$\mathcal R = \mathbb E \, (f(x) - f^*(x))^2$.
```

```{prf:definition} Classification risk
:label: definition-1.3.8

$\mathcal C = \Pr[\operatorname{sgn} f(x) \ne \operatorname{sgn} f^*(x)]$.
```

Our targets have unit variance, so predicting 0 gives $\mathcal R = 1$, and guessing gives
$\mathcal C = 1/2$. All three learners choose the shortest weight vector that meets a demand.

```{prf:definition} Binary interpolator
:label: definition-1.3.9

The shortest $\alpha$ with $\Phi\alpha = y$.
```

```{prf:definition} Real interpolator
:label: definition-1.3.10

The shortest $\alpha$ with $\Phi\alpha = z$.
```

```{prf:definition} Hard-margin support vector machine (SVM)
:label: definition-1.3.11

The shortest $\alpha$ with $y_i \, \alpha \cdot \phi(x_i) \ge 1$ for every $i$.
```

## Survival and contamination

````{prf:assumption} One true feature
:label: assumption-1

The truth is one of the favoured features, scaled to unit variance:
$\alpha^* = e_t / \sqrt{\lambda_t}$ for some $t \le s$. We take $t = 1$, or $t = 2$ for Fourier features.
````

On a new point the learned score then has two parts, $f = \mathrm{SU} \cdot f^* + B$. The
*survival* says how much of the truth got through training:

```{math}
:label: equation-1.3
\mathrm{SU} = \sqrt{\lambda_t} \, \hat\alpha_t .
```

The rest, $B = \sum_{j \ne t} \hat\alpha_j \phi_j(x)$, comes from features that only happened to help
on the training set. If the features are uncorrelated, its standard deviation is the
*contamination* {cite:p}`muthukumar2020harmless`:

```{math}
:label: equation-1.5
\mathrm{CN}^2 = \sum_{j \ne t} \lambda_j \hat\alpha_j^2 .
```

For Gaussian features these two numbers settle both risks, so we need no test sets.

```{prf:proposition} Exact risks
:label: proposition-exact-risks

For uncorrelated features, $\mathcal R = (1 - \mathrm{SU})^2 + \mathrm{CN}^2$. For Gaussian features
and $\mathrm{SU} > 0$, also $\mathcal C = \frac1\pi \arctan(\mathrm{CN} / \mathrm{SU})$.
```

```{prf:proof}
The error $(\mathrm{SU} - 1) f^* + B$ is a sum of uncorrelated terms, which gives $\mathcal R$. In the
Gaussian case $(f^*, B/\mathrm{CN})$ is a standard normal point of the plane, so its direction is
uniform. The true sign is that of its product with $(1, 0)$, and the learned sign that of its
product with $(\mathrm{SU}, \mathrm{CN})$. They differ on two wedges, each as wide as the angle
between those vectors.
```

Here is the whole chapter in one line, for Gaussian features: **regression needs survival near 1, but classification
needs only survival well above contamination.** Let us measure both on one small training set.
"""

# %%
learners = {
    "real": lambda s: op.min_norm_interpolator(s.X, s.targets),
    "binary": lambda s: op.min_norm_interpolator(s.X, s.y),
    "svm": lambda s: op.hard_margin_svm(s.X, s.y),
}
small = op.GaussianFeatures(op.Bilevel(n=49, p=1.5, q=0.4, r=0.5))
sample = small.at(rng.standard_normal((49, small.d)))

for name, learner in learners.items():
    R, C, SU, CN = map(fixed, small.risks(learner(sample)).values())
    print(f"{name:<7} SU {SU}  CN {CN}  R {R}  C {C}")

# %% tags=["remove-input"]
show.claims(claims.formulas(P))

# %% [markdown]
r"""
## Three regimes

```{prf:theorem} Three regimes
:label: theorem-1

Take Gaussian features with bi-level weights and one true feature. As $n \to \infty$, the real
interpolator's $\mathcal R$ and the binary interpolator's $\mathcal C$ converge in probability.

1. If $q < 1 - r$, then $\mathcal R \to 0$ and $\mathcal C \to 0$.
2. If $1 - r < q < 1 - r + \frac{p - 1}{2}$, then $\mathcal R \to 1$ and $\mathcal C \to 0$.
3. If $q > 1 - r + \frac{p - 1}{2}$, then $\mathcal R \to 1$ and $\mathcal C \to \frac12$.
```

The proof is in {cite:t}`muthukumar2020classification`, but a rough calculation finds both
thresholds. The unfavoured features add about $d \, I$ to the Gram matrix, and so act as a ridge
penalty of size $d$. The true feature's column has squared length $n \lambda_1 = d \, n^{1 - r - q}$.
Ridge regression keeps the fraction

$$
\mathrm{SU} \approx \frac{n \lambda_1}{n \lambda_1 + d} = \frac{1}{1 + n^{q - (1 - r)}} ,
$$

which switches from 1 to 0 at $q = 1 - r$. Whatever is not kept must be fitted by the unfavoured
features, and they contaminate a new point by about $\sqrt{n/d} = n^{-(p-1)/2}$. Survival stays above
that until $q = 1 - r + (p - 1)/2$. The other favoured features add about $\mathrm{SU} \sqrt{s/n}$. That
is small beside survival, since $r < 1$, but at finite $n$ it keeps $\mathcal C$ a little above 0.

{numref}`figure-1.3` is the thesis's experiment. We never draw its {glue:text}`d` features. The
unfavoured ones matter only through their Gram matrix, whose Wishart law can be sampled directly,
at a cost that does not depend on $d$. That is what `sampler="gram"` asks for. It is right for our
three learners, because rotating the unfavoured features would not change what they predict. The name
beside the seed gives this experiment random streams of its own.
"""

# %% tags=["remove-output"]
problems = {q: op.GaussianFeatures(op.Bilevel(P.n, P.p, q, P.r)) for q in P.qs}
risks = op.compare(
    problems,
    learners,
    n=P.n,
    trials=P.trials,
    seed=(P.seed, "bilevel risks"),
    sampler="gram",
).rename(columns={"problem": "q"})
show.figure("figure-1.3", plots.risks(risks, ensemble), risks)

# %% [markdown]
r"""
```{glue:figure} figure-1.3
:name: figure-1.3
:alt: Regression and classification risk of three learners rise smoothly with q. Dashed lines mark the two thresholds. The SVM joins the binary interpolator from about the first threshold on.

Exact risks at $n$ = {glue:text}`n`, $d$ = {glue:text}`d` ($p$ = {glue:text}`p`, $r$ =
{glue:text}`r`). Dashed lines part the three regimes. Means of {glue:text}`trials` draws, in bands
of two standard errors that are mostly thinner than the lines.
```

Between the dashed lines, regression has lost about half of what there is to gain, while
classification is still well short of guessing. But there are no plateaus: **at this size the
theorem's three regimes are one smooth crossover.** That is no mark against the theorem. Its
rates are small powers of $n$, and in the middle of regime 2 survival falls only like $n^{-1/8}$.

Two more things deserve a look. On the right, the SVM and the binary interpolator have the very
same risks, which {doc}`Chapter 2 <support_vectors>` explains. On the far left, the SVM has a poor
regression risk and a good classification risk, because it overshoots the scale of the truth.
"""

# %% tags=["remove-output", "hide-input"]
show.figure("figure-recovery", plots.recovery(risks, ensemble), risks)

# %% [markdown]
r"""
```{glue:figure} figure-recovery
:name: figure-recovery
:alt: Survival falls steadily with q for all three learners. Contamination levels off.

Survival and contamination in the same draws, on one logarithmic scale.
```

Contamination levels off near $\sqrt{n/d}$. It is survival that keeps falling: first away from 1,
which ends regression, and then below the contamination, which ends classification.
"""

# %% tags=["remove-input"]
show.claims(*claims.risks(risks), claims.crossover(P))

# %% [markdown]
r"""
### Where the regimes are sharp

Each change takes a range of $q$ about $1/\log n$ wide, and regime 2 is $(p - 1)/2$ wide. So the
cheap way to see plateaus is to raise $p$. {doc}`Chapter 8 <limits>` takes the other way, and raises
$n$ to a million. For this ensemble and these learners, `bilevel_risks` is a shortcut for `compare`.
"""


# %% tags=["remove-output"]
def interpolators(qs, trials):
    both = ["real", "binary"]
    return op.bilevel_risks(
        P.n, P.sharp_p, qs, P.sharp_r, learner=both, trials=trials, seed=P.seed
    )


largest_q = P.sharp_p - P.sharp_r
sharp = interpolators(np.linspace(0, largest_q, 31)[1:], P.trials)
show.figure("figure-sharp-regimes", plots.sharp_risks(sharp, P.sharp), sharp)

# %% [markdown]
r"""
To see single predictions we need no features either. A new point has a standard normal true value,
and its score is survival times that value, plus normal noise of the size of the contamination.
"""

# %% tags=["remove-output"]
fits = interpolators(np.linspace(0, largest_q, P.frames + 2)[1:-1], trials=1)
target, noise = op.random_stream(P.seed, "test points").standard_normal((2, 200))

scores = fits.merge(pd.DataFrame({"target": target, "noise": noise}), how="cross")
SU, CN = scores["survival"], scores["contamination"]
scores["score"] = SU * scores["target"] + CN * scores["noise"]
scores["rescaled_score"] = scores["score"] / np.hypot(SU, CN)
scores["regime"] = 1 + np.searchsorted(P.sharp.thresholds, scores["q"])
show.slider(
    "figure-scores", plots.scores_on_new_points, scores, over="q", label="exponent q"
)

# %% [markdown]
r"""
```{glue:figure} figure-sharp-regimes
:name: figure-sharp-regimes
:alt: Regression risk steps from 0 to 1 at the first threshold. Classification risk stays near 0 until the second, then steps to one half.

The same $n$ with $p$ = {glue:text}`sharp_p` and $r$ = {glue:text}`sharp_r`, which makes
{glue:text}`sharp_d` features. Means of {glue:text}`trials` draws, in bands of two standard errors.
```

Now there is a wide stretch in which regression has failed and classification has not.
{numref}`figure-scores` shows what such a model does on new points.

```{glue:figure} figure-scores
:name: figure-scores
:alt: In regime 2 the real interpolator's scores lie flat at zero, while the binary interpolator's rescaled scores still follow the true values.

Scores on 200 new points, for one training set of that ensemble. In (b) the scores are divided by
their standard deviation, and a dot in a shaded quarter is misclassified.
```

In regime 2 the real interpolator predicts almost 0 everywhere (a). So does the binary one, but once
its scores are magnified (b), the signal is still there. In regime 3 magnifying shows only noise.

A simulation cannot prove a limit. We count a regime as supported when, at its middle value of
$q$ in this ensemble, both risks are within 0.05 of their limits.
"""

# %% tags=["remove-input"]
show.claims(*claims.theorem(P), claims.range_of_q(P))

# %% [markdown]
r"""
## Exercises

```{exercise} Weights as a penalty
:label: exercise-weights-as-penalty

Show that interpolating with the columns scaled by $\sqrt{\lambda_j}$ gives the same function as
interpolating with unscaled columns while minimising $\sum_j b_j^2 / \lambda_j$.
```

```{solution-start} exercise-weights-as-penalty
:class: dropdown
```

Put $b_j = \sqrt{\lambda_j} \, \alpha_j$. The scores are the same, and
$\|\alpha\|^2 = \sum_j b_j^2 / \lambda_j$. With $Z$ for the unscaled features and
$\Lambda = \operatorname{diag}(\lambda)$, Lagrange's method gives
$b = \Lambda Z^\top (Z \Lambda Z^\top)^{-1} y$. The thesis keeps these two views apart, because only
the first rescales the test features, but the learned function is the same.
"""

# %%
Z, variances = rng.standard_normal((5, 20)), op.polynomial_weights(20, 1)
y, scales = op.sign(Z[:, 0]), np.sqrt(variances)
penalised = variances * (Z.T @ np.linalg.solve((Z * variances) @ Z.T, y))
assert np.allclose(penalised, scales * op.min_norm_interpolator(Z * scales, y).weights)

# %% [markdown]
r"""
```{solution-end}
```

```{exercise} Regression from signs
:label: exercise-regression-from-signs

Deep in regime 1, the binary interpolator behaves like least squares of $\operatorname{sgn} z$ on
$z$. What are its survival and its regression risk in the limit?
```

```{solution-start} exercise-regression-from-signs
:class: dropdown
```

The slope is $\mathbb E\,[z \operatorname{sgn} z] = \sqrt{2/\pi}$. Contamination vanishes, so
$\mathcal R \to (1 - \sqrt{2/\pi})^2$. Signs carry the direction of the truth, but not its scale.
"""

# %%
deep = op.bilevel_risks(100_000, 3, 0.1, 0.1, learner="binary", trials=10, seed=0)
simulated, limit = deep["regression_risk"].mean(), (1 - np.sqrt(2 / np.pi)) ** 2
assert abs(simulated - limit) < 0.005
print("simulated", fixed(simulated, 3), " limit", fixed(limit, 3))

# %% [markdown]
r"""
```{solution-end}
```

```{exercise} On the threshold
:label: exercise-on-the-threshold

{prf:ref}`theorem-1` says nothing about $q = 1 - r$. Predict the real interpolator's regression
risk there. Then run `overparam run regimes -p p=3 -p qs=0.5` and read `figure-1.3.csv`.
```

```{solution-start} exercise-on-the-threshold
:class: dropdown
```

The rough calculation gives $\mathrm{SU} = 1/2$ for every $n$, and contamination vanishes, so
$\mathcal R \to 1/4$.
"""

# %%
edge = op.bilevel_risks(529, 3, 0.5, 0.5, learner="real", trials=40, seed=0)
assert abs(edge["regression_risk"].mean() - 1 / 4) < 0.03
print("regression risk", fixed(edge["regression_risk"].mean()))

# %% [markdown]
r"""
```{solution-end}
```
"""
