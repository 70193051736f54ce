"""Samples of Gaussian features that never build the tail.

The tail is the block of features with one variance on which no label depends.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.random import Generator
from scipy import linalg

from overparam.models.ensembles import wishart_factor
from overparam.numerics.arrays import Array
from overparam.numerics.memory import require_memory
from overparam.problems.gaussian import GaussianFeatures
from overparam.problems.problem import Sample

Sampler: TypeAlias = Literal["features", "gram", "interpolation"]

_BLOCK_ENTRIES = 2**17


@dataclass(frozen=True)
class Reduced:
    """`problem`, for learners that are blind to a rotation. Both ways are exact in distribution.

    Rotating the tail's columns leaves no more of them than there are rows: the Cholesky factor of
    their Gram matrix, whose law is Wishart's. An interpolator is also blind to a rotation of the
    rows. So if `interpolating`, a few rows take all of the head and the labels, and the others are
    eliminated. That leaves a Schur complement, which again has Wishart's law.
    """

    problem: GaussianFeatures
    interpolating: bool

    def require_room(self, n: int) -> None:
        head, rows = len(self.problem.head), self._rows(n)
        width = head + min(rows, self.problem.d - head)
        floats = 4 * rows * width + 4 * n * sum(self._label_columns())
        require_memory(floats, f"A trial at n = {n:,}")

    def sample(self, n: int, rng: Generator) -> Sample:
        sample = self.unscaled(n, rng)
        np.multiply(sample.X, self.problem.scales(sample.X.shape[1]), out=sample.X)
        return sample

    def unscaled(self, n: int, rng: Generator) -> Sample:
        """A sample whose features all still have unit variance."""
        if self._rotates(n):
            return self._rotated(n, rng)
        head = rng.standard_normal((n, len(self.problem.head)))
        Z = np.hstack([head, wishart_factor(rng, n, self.problem.d - head.shape[1])])
        return self.problem.with_noise(self.problem.labelled(Z), rng)

    def _label_columns(self) -> tuple[int, int]:
        """How many directions of the head decide the labels, and how many columns are observed."""
        signals = 1 if self.problem.classes == 2 else self.problem.classes
        return signals, signals * (2 if self.problem.noise else 1)

    def _rotates(self, n: int) -> bool:
        rows = len(self.problem.head) + self._label_columns()[1]
        return self.interpolating and rows <= n <= self.problem.d

    def _rows(self, n: int) -> int:
        return len(self.problem.head) + self._label_columns()[1] if self._rotates(n) else n

    def _rotated(self, n: int, rng: Generator) -> Sample:
        problem, rows, (k, observed) = self.problem, self._rows(n), self._label_columns()
        size, known = len(problem.head), k + observed
        unit = float(linalg.norm(problem.truth))
        signal = rng.standard_normal((k, n)).T
        seen = problem.with_noise(problem.from_signal(signal), rng)
        labels = seen.y if seen.one_hot is None else seen.one_hot
        columns = [signal, labels, seen.targets] if problem.noise else [signal, labels]
        R = _triangular_factor(columns)
        spanned = np.zeros((rows, known))
        spanned[:known] = np.copysign(1, R.diagonal())[:, None] * R
        head = np.zeros((rows, size))
        head[:, :k] = spanned[:, :k]
        head[:known, k:] = rng.standard_normal((known, size - k))
        head[known:, k:] = wishart_factor(rng, size - k, n - known).T
        tail = wishart_factor(rng, rows, problem.d - n + observed)
        labels = spanned[:, k : 2 * k]
        targets = spanned[:, 2 * k :] if problem.noise else unit * spanned[:, :k]
        if problem.classes > 2:
            return Sample(np.hstack([head, tail]), labels, targets, labels)
        head = _first_column_along(head, problem.truth / unit)
        return Sample(np.hstack([head, tail]), labels[:, 0], targets[:, 0])


def _triangular_factor(columns: list[Array]) -> Array:
    """The R of their QR decomposition, by blocks of rows that fit in the processor's cache."""
    size = max(_BLOCK_ENTRIES // (width := sum(each[0].size for each in columns)), 8 * width)
    blocks = (
        np.column_stack([each[start : start + size] for each in columns])
        for start in range(0, len(columns[0]), size)
    )
    factors = [np.linalg.qr(block, mode="r") for block in blocks]
    return np.asarray(np.linalg.qr(np.vstack(factors), mode="r"))


def _first_column_along(Z: Array, direction: Array) -> Array:
    """Reflect the columns, so that ``Z @ direction`` becomes what the first one was."""
    mirror = direction - np.eye(1, len(direction))[0]
    return Z - np.outer(Z @ mirror, 2 * mirror / (mirror @ mirror)) if mirror.any() else Z
