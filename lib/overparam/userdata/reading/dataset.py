"""A matrix with its labels and names, and a test set with the same columns."""

from dataclasses import dataclass, replace

import numpy as np

from overparam.errors import InputError
from overparam.numerics.arrays import Array
from overparam.userdata.reading.joining import Sides, join
from overparam.userdata.reading.labels import Labels
from overparam.userdata.reading.names import Names
from overparam.userdata.reading.table import require_size
from overparam.userdata.reading.text import flag, listed


@dataclass(frozen=True, eq=False)
class Dataset:
    X: Array
    labels: Labels
    names: list[str]  # of the features, for messages: numbers, if they have none
    column_names: list[Names]
    row_names: list[str] | None
    first_row: int
    sparse: bool
    notes: list[str]
    pairings: list[str]  # notes on what was paired without names


def with_same_columns(train: Dataset, test: Dataset) -> tuple[Dataset, Dataset]:
    """Both sets, with the test set's features in the training set's order."""
    own = set(train.names)
    train, test = _padded(train, test), _padded(test, train)
    if added := [name for name in train.names if name not in own]:
        note = f"Only the test set has the features {listed(added)}. They are 0 in training."
        train = replace(train, notes=[note, *train.notes])
    remedy = f"Mend the names, or leave columns out with {flag('ignore')}."
    sides = Sides("the training set", "the test set", "features", remedy)
    order = join(train.column_names, test.column_names, sides)
    if order is not None:
        return train, replace(test, X=test.X[:, order])
    if len(test.names) != len(train.names):
        raise InputError(
            f"There are {len(test.names):,} features, but {len(train.names):,} in the training set."
        )
    from_files = train.first_row + test.first_row > 0
    notes = position_note(train.column_names, test.column_names, sides, from_files)
    return train, replace(test, pairings=[*test.pairings, *notes])


def position_note(ours: list[Names], theirs: list[Names], sides: Sides, files: bool) -> list[str]:
    """Two bare arrays need none: they can only go by position."""
    if not files and all(each.automatic or not each.sure for each in (*ours, *theirs)):
        return []
    return [
        f"The {sides.parts} of {sides.ours} and {sides.theirs} were paired by position, since "
        "they do not both have names."
    ]


def _padded(rows: Dataset, other: Dataset) -> Dataset:
    """A sparse file never mentions a feature that is 0 in all its rows."""
    if not rows.sparse:
        return rows
    own = range(int(rows.names[0]), int(rows.names[-1]) + 1)
    indices = [own[0], own[-1], *(int(name) for name in other.names if name.isdecimal())]
    wider = range(min(indices), max(indices) + 1)
    if wider == own:
        return rows
    require_size(len(rows.X) * len(wider))
    X = np.pad(rows.X, [(0, 0), (own.start - wider.start, wider.stop - own.stop)])
    names = [*map(str, wider)]
    return replace(rows, X=X, names=names, column_names=[Names(names)])
