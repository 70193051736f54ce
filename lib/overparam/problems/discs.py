"""Two discs in the plane."""

import numpy as np
from numpy.random import Generator
from scipy import linalg

from overparam.models.inputs import sign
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

    Raises
    ------
    InputError
        For an argument outside its range.

    Examples
    --------
    >>> [op.TwoDiscs(offset).risks([1, 0])["classification_risk"] for offset in (0, 1)]
    [0.5, 0.0]
    """

    def __init__(self, offset: float, *, noise: float = 0.0, label_noise: float = 0.0) -> None:
        super().__init__(2, noise, label_noise)
        self.offset = as_number(offset, name="offset", least=0)

    def risks_of(self, model: Linear) -> dict[str, float]:
        # A margin is its class's centre plus `spread` times a number with the semicircle law.
        centres = model.weights[0] * self.offset + model.intercept * np.array([1, -1])
        spread = linalg.norm(model.weights)
        if spread == 0:
            wrong, hinge = np.full(2, 0.5), np.maximum(0, 1 - centres)
        else:
            levels = (np.array([[0], [1]]) - centres) / spread
            inside = np.clip(levels, -1, 1)
            height = np.sqrt(1 - inside**2)
            below = 0.5 + (inside * height + np.arcsin(inside)) / np.pi
            wrong, hinge = below[0], spread * (levels * below + 2 * height**3 / (3 * np.pi))[1]
        return {
            "regression_risk": float(np.mean((1 - centres) ** 2) + spread**2 / 4),
            "classification_risk": float(wrong.mean()),
            "hinge_risk": float(hinge.mean()),
        }

    def _clean_sample(self, n: int, rng: Generator) -> Sample:
        side, area, turn = rng.random((n, 3)).T
        y, points = sign(side - 0.5), np.sqrt(area) * np.exp(2j * np.pi * turn)
        return Sample(np.column_stack([points.real + self.offset * y, points.imag]), y, y.copy())
