"""Functions on [-1, 1], given by their coefficients on the Fourier or the Legendre features."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.polynomial import legendre, polynomial
from numpy.typing import ArrayLike, NDArray

from overparam.models.features import fourier_features, legendre_features
from overparam.models.inputs import as_unit_inputs
from overparam.numerics.arrays import Array, as_number, as_vector


class Expansion(ABC):
    """A sum of features, which is also ``Re sum_k spectrum[k] e^(i k angle)`` in some angle."""

    coefficients: Array
    angles: tuple[float, float]  # where x is -1 and +1

    def __init__(self, coefficients: ArrayLike) -> None:
        self.coefficients = as_vector(coefficients, name="coefficients").copy()

    @abstractmethod
    def __call__(self, x: ArrayLike) -> Array:
        """The function's values."""

    @abstractmethod
    def slopes(self, x: ArrayLike) -> Array:
        """The derivative of each term, with a row for each input."""

    @abstractmethod
    def spectrum(self) -> NDArray[np.complex128]: ...

    @abstractmethod
    def inputs_at(self, angles: Array) -> Array: ...


class FourierSeries(Expansion):
    """The function ``fourier_features(x, d, frequency=frequency) @ coefficients``.

    Parameters
    ----------
    coefficients : array of shape (d,)
        Those of the unscaled features. `FourierFeatures.function` finds them for a fit.
    frequency : float
        The fundamental.

    Examples
    --------
    >>> op.FourierSeries([1, 0, 2])([0, 0.5]).round(3).tolist()
    [3.828, 1.0]
    """

    def __init__(self, coefficients: ArrayLike, *, frequency: float = np.pi) -> None:
        super().__init__(coefficients)
        self.frequency = as_number(frequency, name="frequency", least=0, strict=True)
        self.angles = -self.frequency, self.frequency

    def __call__(self, x: ArrayLike) -> Array:
        angles, spectrum = self.frequency * as_vector(x, name="x"), self.spectrum()
        # Horner's rule over blocks of waves, each of which is one matrix product.
        size = math.isqrt(len(spectrum))
        blocks = np.pad(spectrum, (0, -len(spectrum) % size)).reshape(-1, size)
        values = []
        for part in np.array_split(angles, 1 + len(angles) * (len(blocks) + size) // 2**20):
            sums = blocks @ np.vander(np.exp(1j * part), size, increasing=True).T
            values.append(polynomial.polyval(np.exp(1j * size * part), sums, tensor=False).real)
        return np.concatenate(values, dtype=float)

    def slopes(self, x: ArrayLike) -> Array:
        d = len(self.coefficients)
        features = fourier_features(x, d | 1, frequency=self.frequency)
        slopes = np.zeros_like(features)
        slopes[:, 1::2], slopes[:, 2::2] = features[:, 2::2], -features[:, 1::2]
        return slopes[:, :d] * (self.frequency * (np.arange(1, d + 1) // 2) * self.coefficients)

    def derivative(self) -> "FourierSeries":
        """Differentiate the function.

        Returns
        -------
        FourierSeries
            Its derivative in x.
        """
        slopes = 1j * self.frequency * np.arange(len(self.spectrum())) * self.spectrum()
        pairs = np.column_stack([-slopes.imag, slopes.real])[1:] / np.sqrt(2)
        return FourierSeries(np.append(0, pairs), frequency=self.frequency)

    @property
    def feature_speed(self) -> float:
        """The most that the feature vector moves for a unit move of x; exact for odd d."""
        waves = np.arange(len(self.coefficients) // 2 + 1.0)
        return self.frequency * float(np.sqrt(2 * waves @ waves))

    def spectrum(self) -> NDArray[np.complex128]:
        padded = np.pad(self.coefficients, (0, 1 - len(self.coefficients) % 2))
        return np.append(padded[0], np.sqrt(2) * (padded[2::2] - 1j * padded[1::2]))

    def inputs_at(self, angles: Array) -> Array:
        return angles / self.frequency


class LegendreSeries(Expansion):
    """The function ``legendre_features(x, d) @ coefficients``.

    Parameters
    ----------
    coefficients : array of shape (d,)
        Those of the unscaled features. `LegendreFeatures.function` finds them for a fit.

    Examples
    --------
    >>> op.LegendreSeries([1, 1])([0, 1]).round(3).tolist()
    [1.0, 2.732]
    """

    angles = np.pi, 2 * np.pi

    def __call__(self, x: ArrayLike) -> Array:
        return np.asarray(legendre.legval(as_unit_inputs(x), self._norms * self.coefficients))

    def slopes(self, x: ArrayLike) -> Array:
        # P'_(k+1) = P'_(k-1) + (2k + 1) P_k
        steps = legendre_features(x, len(self.coefficients))[:, :-1] * self._norms[:-1]
        slopes = np.zeros((len(steps), len(self.coefficients)))
        slopes[:, 1::2], slopes[:, 2::2] = steps[:, ::2].cumsum(1), steps[:, 1::2].cumsum(1)
        return slopes * (self._norms * self.coefficients)

    def spectrum(self) -> NDArray[np.complex128]:
        # P_n(cos t) = sum_k g_k g_(n-k) cos((n - 2k) t), with g_k = binomial(2k, k) / 4^k.
        plain, d = self._norms * self.coefficients, len(self.coefficients)
        g = np.cumprod(np.append(1, 1 - 0.5 / np.arange(1, d)))
        cosines = np.zeros(d)
        for k in range((d + 1) // 2):
            cosines[: d - 2 * k] += g[k] * g[k : d - k] * plain[2 * k :]
        cosines[1:] *= 2
        return cosines.astype(complex)

    def inputs_at(self, angles: Array) -> Array:
        return np.cos(angles)

    @property
    def _norms(self) -> Array:
        return np.sqrt(2 * np.arange(len(self.coefficients)) + 1)
