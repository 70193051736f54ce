"""The algebra of the second-order cone, whose points ``z = (t, w)`` have ``t >= |w|``."""

import math

import numpy as np

from overparam.numerics.arrays import Array


def determinant(z: Array) -> float:
    """``t^2 - |w|^2``, which is positive inside the cone."""
    length = math.sqrt(z[1:] @ z[1:])
    return float((z[0] - length) * (z[0] + length))


def jordan(z: Array, u: Array) -> Array:
    """The product that vanishes when `z` and `u` are complementary."""
    product: Array = z[0] * u + u[0] * z
    product[0] = z @ u
    return product


def longest_step(z: Array, direction: Array) -> float:
    """How far `z` can move along `direction` and stay in the cone."""
    size = math.sqrt(determinant(z))
    z, direction = z / size, direction / size
    along = z[0] * direction[0] - z[1:] @ direction[1:]
    across = direction[1:] - (along + direction[0]) / (z[0] + 1) * z[1:]
    return 1 / max(math.sqrt(across @ across) - float(along), 1e-9)


class Scaling:
    """Nesterov and Todd's symmetric map ``W``, for which ``W z = W^-1 u``. That is `point`."""

    def __init__(self, z: Array, u: Array) -> None:
        z_size, u_size = math.sqrt(determinant(z)), math.sqrt(determinant(u))
        self._factor = math.sqrt(u_size / z_size)
        self._axis = (u / u_size + _mirrored(z) / z_size) / np.sqrt(2 + 2 * z @ u / z_size / u_size)
        self.point = self.apply(z)

    def apply(self, v: Array) -> Array:
        return self._factor * _boost(self._axis, v)

    def undo(self, v: Array) -> Array:
        return _boost(_mirrored(self._axis), v) / self._factor

    def squared(self) -> tuple[Array, Array]:
        """The ``diagonal`` and the ``axis`` with ``W^2 = diag(diagonal) + outer(axis, axis)``."""
        diagonal = -(self._factor**2) * _mirrored(np.ones(len(self._axis)))
        return diagonal, math.sqrt(2) * self._factor * self._axis

    def matrix(self, columns: int) -> Array:
        """``W``, padded with zeros to this many columns."""
        rows = np.array([self.apply(unit) for unit in np.eye(len(self._axis))])
        return np.pad(rows, ((0, 0), (0, columns - len(rows))))

    def aim(self, product: Array) -> Array:
        """``W v``, for the ``v`` whose `jordan` product with `point` is `product`."""
        first = _mirrored(self.point) @ product / np.float64(determinant(self.point))
        v = (product - first * self.point) / self.point[0]
        v[0] = first
        return self.apply(v)


def _mirrored(z: Array) -> Array:
    mirrored = -z
    mirrored[0] = z[0]
    return mirrored


def _boost(axis: Array, v: Array) -> Array:
    first = axis @ v
    boosted: Array = v + (first + v[0]) / (1 + axis[0]) * axis
    boosted[0] = first
    return boosted
