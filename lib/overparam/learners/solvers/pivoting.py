"""The fast route to the hard-margin SVM: block principal pivoting on the Gram matrix.

Guess the support set, make its margins exactly 1, and exchange every point that contradicts the
guess. A small problem starts from "all points", whose solution is the interpolator. A large one
starts from a few cheap gradient steps, which save most of the factorisations.
"""

import math

import numpy as np
from scipy.linalg import blas, lapack

from overparam.numerics.arrays import Array, Indices, Mask, count, largest, smallest
from overparam.numerics.factors import cholesky, cholesky_solve

LARGE = 128  # points; below this a factorisation costs less than the Python that avoids it
_PATIENCE = 8  # rounds without progress before the slower, cycle-free route takes over
_ROUNDING = 1e-12  # a margin may fall this far below 1 without counting as violated
_DRIFT = 1e-11  # a reused factor that misses its margins by more is abandoned
_STRIP = 32  # rows that are gathered at a time, so that they stay in the cache
_ROUGH = 0.02  # the error in the margins at which the gradient steps stop


def pivot(
    K: Array, y: Array, *, intercept: bool, rank: int | None = None, start: Mask | None = None
) -> tuple[Array, float] | None:
    """The multipliers and the intercept, or None if a system is singular or the exchanges stall.

    `rank` bounds the rank of a `K` that is known to be semidefinite. Without it, an answer comes
    only if all of `K` can be factorised, which proves that it is a Gram matrix.
    """
    n, room = len(y), len(y) if rank is None else min(rank + intercept, len(y))
    promise = None if start is not None or n < LARGE else _promise(K, y, intercept)
    if intercept:
        # With dual @ y = 0 a constant changes nothing, and it makes a centred K definite.
        K = K + K.trace() / n
    systems = _SupportSystems(K, np.array([y, np.ones(n)]).T if intercept else y)
    support = np.ones(n, dtype=bool) if start is None else start.copy()
    if promise is not None:
        support = _best(promise, room)
        base = count(_best(promise + _ROUGH, room))
        # With the likely points first, one factor serves the proof and the exchanges.
        if base < n and not systems.rebase(np.argsort(-promise)[: base if rank else n], base):
            return None
    fewest, patience = n + 1, _PATIENCE
    while patience and (solved := systems.solve(support)) is not None:
        offset = float(solved[:, 0].sum() / solved[:, 1].sum()) if intercept else 0.0
        coefficients = solved[:, 0] - offset * solved[:, 1] if intercept else solved
        dual = y * coefficients
        if smallest(dual) > 0:
            return dual, offset
        shortfall = 1 - y * (K @ coefficients + offset)
        if systems.reuse and largest(np.abs(shortfall[support])) > _DRIFT:
            systems.reuse = False
            continue
        leaving, entering = dual < 0, (shortfall > _ROUNDING) > support
        moves = count(leaving) + count(entering)
        if moves == 0:
            return dual, offset
        fewest, patience = (moves, _PATIENCE) if moves < fewest else (fewest, patience - 1)
        support ^= leaving
        if room < n:
            entering = _best(shortfall * entering, room - count(support))
        support |= entering
    return None


def correction(K: Array, y: Array, support: Mask, margins: Array) -> Array:
    """A step of iterative refinement: the change of multipliers that takes `margins` to 1."""
    step, factor = np.zeros(len(y)), cholesky(K[np.ix_(support, support)])
    if factor is not None:
        step[support] = y[support] * cholesky_solve(factor, (y * (1 - margins))[support])
    return step


def _best(scores: Array, most: int) -> Mask:
    """The entries above 0, or the `most` largest of them."""
    return scores > max(0, np.sort(scores)[-most - 1] if most < len(scores) else 0)


def _promise(K: Array, y: Array, intercept: bool) -> Array:
    """Positive where a point seems to be a support vector, and the larger the surer.

    It takes projected gradient steps on the dual, of Barzilai and Borwein's two lengths in turn.
    """
    unit = len(y) / (float(K.trace()) or 1.0)  # the multiplier of a point that stands alone
    with np.errstate(all="ignore"):  # a guess needs few digits, and half the bytes read faster
        single = np.multiply(K, unit, out=np.empty(K.shape, np.float32), casting="same_kind")
    dual, slope, step, offset = np.zeros(len(y)), np.full(len(y), -1.0), 1.0, 0.0
    for turn in range(len(y) // 8):
        moved = dual - step * slope
        for _ in range(2 * intercept):  # Newton steps towards dual @ y = 0
            positive = np.maximum(moved - step * offset * y, 0)
            offset += positive @ y / (step * max(count(positive), 1))
        moved = np.maximum(moved - step * offset * y if intercept else moved, 0)
        new_slope = y * blas.ssymv(1, single.T, y * moved) - 1
        move, change = moved - dual, new_slope - slope
        dual, slope, curvature = moved, new_slope, float(move @ change)
        settled = largest(np.abs(np.minimum(dual, slope + offset * y))) < _ROUGH
        if settled or not 1e-12 * (move @ move) < curvature < math.inf:
            break
        step = curvature / (change @ change) if turn % 2 == 0 else move @ move / curvature
    return np.asarray(dual - slope - offset * y)


class _SupportSystems:
    """Solves ``K[S, S] c[S] = right[S]``, with ``c = 0`` elsewhere, for a changing set S.

    It holds the factor of a base set, and updates it while S is most of that set. Factorising
    anew takes up to a third longer in the benchmarks.
    """

    def __init__(self, K: Array, right: Array) -> None:
        self.K, self.right, self.reuse = K, right, len(K) >= LARGE
        self.base: Indices | None = None

    def solve(self, support: Mask) -> Array | None:
        size = count(support)
        if size == len(support):
            factor = cholesky(self.K)
            if factor is None or not self.reuse:
                return None if factor is None else cholesky_solve(factor, self.right)
            self._keep(np.arange(size), factor)
        elif not (self._update_pays(support, size) or self.rebase(support.nonzero()[0], size)):
            return None
        assert self.base is not None
        on_base = self.whole if size == len(self.base) else self._update(support)
        if on_base is None:
            return None
        solution = np.zeros(self.right.shape)
        solution[self.base] = on_base
        return solution

    def rebase(self, points: Indices, size: int) -> bool:
        """Factorise `points`, and make the first `size` of them the base."""
        block = np.empty((len(points), len(points)))
        for i in range(0, len(points), _STRIP):  # only the triangle that the factorisation reads
            block[i : i + _STRIP, i:] = self.K[points[i : i + _STRIP]].take(points[i:], axis=1)
        factor = cholesky(block, overwrite=True) if size else None
        if factor is not None:
            self._keep(points[:size], np.asfortranarray(factor[:size, :size]))
        return factor is not None

    def _keep(self, base: Indices, factor: Array) -> None:
        self.base, self.factor = base, factor
        self.whole = cholesky_solve(factor, self.right[base])
        self.halves: dict[int, Array] = {}  # L^-1 e_i, from the round in which point i first left

    def _update_pays(self, support: Mask, size: int) -> bool:
        if not self.reuse or self.base is None or count(support[self.base]) < size:
            return False
        n, k = len(self.base), len(self.base) - size
        return n * n * (k - len(self.halves)) + n * k * k < size**3 / 3

    def _update(self, support: Mask) -> Array | None:
        """Change the right side on the dropped rows so that their coefficients vanish."""
        dropped = np.flatnonzero(~support[self.base]).tolist()
        if new := [i for i in dropped if i not in self.halves]:
            units = np.zeros((len(self.factor), len(new)), order="F")
            units[new, np.arange(len(new))] = 1
            columns = lapack.dtrtrs(self.factor, units, lower=True, overwrite_b=True)[0]
            self.halves.update(zip(new, columns.T, strict=True))
        halves = np.array([self.halves[i] for i in dropped])
        schur = cholesky(halves @ halves.T)
        if schur is None:
            return None
        right = self.right[self.base]
        right[dropped] -= cholesky_solve(schur, self.whole[dropped])
        solution = cholesky_solve(self.factor, right)
        solution[dropped] = 0
        return solution
