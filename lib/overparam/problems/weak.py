"""Features that are all faint copies of one signal."""

from typing import get_args

from numpy.random import Generator

from overparam.measures.risks import weak_feature_risk
from overparam.models.ensembles import Signal, signal_and_copies
from overparam.models.inputs import sign
from overparam.numerics.arrays import as_choice, as_count, as_number
from overparam.problems.linear import Linear
from overparam.problems.problem import Problem, Sample


class WeakFeatures(Problem):
    """The features ``U + W_j``: one signal ``U``, and standard normal noise ``W_j`` on each copy.

    The clean target is ``U``, and the clean label is its sign. `risks` gives `regression_risk`
    and `classification_risk`.

    Parameters
    ----------
    d : int
        The number of features.
    sigma : float
        The scale of the signal.
    signal : {"gaussian", "uniform"}
        ``U`` is normal with standard deviation `sigma`, or uniform on (-sigma, sigma).
    noise, label_noise : float
        As for `GaussianFeatures`.

    Raises
    ------
    InputError
        For an argument outside its range.

    References
    ----------
    Narang, "Overparameterized classification problems", 2020, Definition 1.3.2.

    Examples
    --------
    >>> round(op.WeakFeatures(100, sigma=0.1).risks([1] * 100)["classification_risk"], 9)
    0.25
    """

    def __init__(
        self,
        d: int,
        *,
        sigma: float = 0.1,
        signal: Signal = "gaussian",
        noise: float = 0.0,
        label_noise: float = 0.0,
    ) -> None:
        super().__init__(as_count(d, name="d"), noise, label_noise)
        self.sigma = as_number(sigma, name="sigma", least=0, strict=True)
        self.signal: Signal = as_choice(signal, name="signal", choices=get_args(Signal))

    def risks_of(self, model: Linear) -> dict[str, float]:
        w, b = model.weights, float(model.intercept)
        variance = self.sigma**2 / (3 if self.signal == "uniform" else 1)
        return {
            "regression_risk": float(variance * (w.sum() - 1) ** 2 + w @ w + b**2),
            "classification_risk": weak_feature_risk(
                w, sigma=self.sigma, signal=self.signal, intercept=b
            ),
        }

    def _clean_sample(self, n: int, rng: Generator) -> Sample:
        shared, X = signal_and_copies(rng, n, self.d, self.sigma, self.signal)
        return Sample(X, sign(shared), shared)
