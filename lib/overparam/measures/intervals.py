"""Unions of intervals within [-1, 1], as arrays with a sorted row (start, stop) for each."""

import numpy as np

from overparam.numerics.arrays import Array


def merged(intervals: Array) -> Array:
    """The same set, as sorted intervals that do not overlap."""
    if len(intervals) == 0:
        return intervals
    starts, stops = intervals[np.argsort(intervals[:, 0])].T
    reach = np.maximum.accumulate(stops)
    gaps = starts[1:] > reach[:-1]
    return np.column_stack([starts[np.append(True, gaps)], reach[np.append(gaps, True)]])


def widened(intervals: Array, by: float) -> Array:
    return merged(np.clip(intervals + np.array([-by, by]), -1, 1))


def intersection(first: Array, second: Array) -> Array:
    cuts = np.unique(np.append(first, second))
    pieces = np.column_stack([cuts[:-1], cuts[1:]])
    inside = [
        np.searchsorted(each.ravel(), cuts[:-1], "right") % 2 == 1 for each in (first, second)
    ]
    return pieces.compress(inside[0] & inside[1], axis=0)


def probability(intervals: Array) -> float:
    """The chance that a uniform point of [-1, 1] falls in one of the intervals."""
    return float(np.diff(intervals).sum() / 2)
