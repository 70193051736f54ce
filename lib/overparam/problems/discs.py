"""Two discs in the plane."""

import numpy as np
from numpy.random import Generator
from scipy import linalg

from overparam.models.inputs import sign
from overparam.models.uncertainty import Atom
from overparam.numerics.arrays import as_number
from overparam.problems.linear import Linear
from overparam.problems.problem import Problem, Sample


class TwoDiscs(Problem):
    """Fair labels, with each class uniform on the unit disc around ``(label * offset, 0)``.

    The clean target is the label. `risks` gives `regression_risk`, `classification_risk` and
    `hinge_risk`, the expected hinge loss. The weights (1, 0) have the least classification risk.

    Parameters
    ----------
    offset : float
        The discs overlap if it is below 1.
    noise, label_noise : float
        As for `GaussianFeatures`.
    attack : Ball or Ellipsoid, optional
        As for `GaussianFeatures`. The `alignment` is with (1, 0).

    Raises
    ------
    InputError
        For an argument outside its range.

    Examples
    --------
    >>> [op.TwoDiscs(offset).risks([1, 0])["classification_risk"] for offset in (0, 1)]
    [0.5, 0.0]
    """

    def __init__(
        self,
        offset: float,
        *,
        noise: float = 0.0,
        label_noise: float = 0.0,
        attack: Atom | None = None,
    ) -> None:
        super().__init__(2, noise, label_noise, attack=attack)
        self.offset = as_number(offset, name="offset", least=0)

    def risks_of(self, model: Linear) -> dict[str, float]:
        # A margin is its class's centre plus `spread` times a number with the semicircle law.
        centres = model.weights[0] * self.offset + model.intercept * np.array([1, -1])
        spread = linalg.norm(model.weights)

        def below(level: float) -> tuple[float, float]:
            """The chance that a margin is below `level`, and its mean shortfall."""
            if spread == 0:
                return 0.5, float(np.maximum(0, level - centres).mean())
            levels = (level - centres) / spread
            inside = np.clip(levels, -1, 1)
            height = np.sqrt(1 - inside**2)
            chances = 0.5 + (inside * height + np.arcsin(inside)) / np.pi
            shortfalls = spread * (levels * chances + 2 * height**3 / (3 * np.pi))
            return float(chances.mean()), float(shortfalls.mean())

        return {
            "regression_risk": float(np.mean((1 - centres) ** 2) + spread**2 / 4),
            "classification_risk": below(0)[0],
            "hinge_risk": below(1)[1],
            **self.under_attack(model.weights, lambda reach: below(reach)[0], np.ones(1)),
        }

    def _clean_sample(self, n: int, rng: Generator) -> Sample:
        side, area, turn = rng.random((n, 3)).T
        y, points = sign(side - 0.5), np.sqrt(area) * np.exp(2j * np.pi * turn)
        return Sample(np.column_stack([points.real + self.offset * y, points.imag]), y, y.copy())
