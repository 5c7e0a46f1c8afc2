"""Helpers for data that is held as parallel arrays, in which rows that belong together are consecutive."""

from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pagegate.schemas.geometry import Box, Transform

Flags = NDArray[np.bool_]
Indexes = NDArray[np.intp]
Floats = NDArray[np.float64]
"""An array of boxes has a row of x0, y0, x1 and y1 for each."""


class Table:
    """Base of a dataclass whose array fields all have one row for each item."""

    def only(self, rows: Flags | Indexes) -> Self:
        """A copy with just these rows."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        fields = vars(self).items()
        return type(self)(**{name: own.take(rows, 0) if isinstance(own, np.ndarray) else own for name, own in fields})


def changes(*columns: NDArray[Any]) -> Flags:
    """For each row, whether it is the first or differs from the row before it in any column."""
    first, *others = columns
    changed = np.empty(len(first), bool)
    changed[:1], changed[1:] = True, first[1:] != first[:-1]
    for column in others:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def group_starts(*columns: NDArray[Any]) -> Indexes:
    """The first row of each group of consecutive rows that are equal in all columns."""
    return changes(*columns).nonzero()[0]


def group_sizes(starts: Indexes, total: int) -> Indexes:
    return np.concatenate((starts[1:], [total]))[: len(starts)] - starts


def group_slices(starts: Indexes, total: int) -> Iterator[slice]:
    return (slice(start, end) for start, end in pairwise([*starts.tolist(), total]))


def first_of_each(keys: Indexes) -> Indexes:
    """The row at which each key first appears, in order. This is several times as quick as `np.unique`."""
    ordered, rows = np.divmod(np.sort(keys * len(keys) + np.arange(len(keys))), len(keys))
    return np.sort(rows[changes(ordered)])


def true_runs(flags: Flags | np.bool_) -> list[slice]:
    """The stretches of consecutive flags that are set."""
    padded = np.zeros(flags.size + 2, bool)
    padded[1:-1] = flags
    edges = np.flatnonzero(padded[1:] != padded[:-1]).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def group_boxes(boxes: Floats, starts: Indexes) -> Floats:
    """The box around each group."""
    return np.hstack((np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)))


def to_boxes(boxes: Floats) -> list[Box]:
    return list(map(tuple.__new__, repeat(Box), zip(*boxes.T.tolist(), strict=True)))  # quicker than `Box(...)`


def box_around(boxes: Floats) -> Box:
    return Box.around(to_boxes(boxes))


def touching(boxes: Floats, area: Box) -> Flags:
    x0, y0, x1, y1 = boxes.T
    return np.asarray((x0 <= area.x1) & (x1 >= area.x0) & (y0 <= area.y1) & (y1 >= area.y0))


def centred_in(boxes: Floats, area: Box) -> Flags:
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    return touching(np.hstack((centres, centres)), area)


def turn_points(points: Floats, turn: Transform) -> Floats:
    return np.asarray(points @ np.reshape(turn[:4], (2, 2)) + turn[4:])


def turn_boxes(boxes: Floats, turn: Transform) -> Floats:
    """`turn` must keep boxes upright, as a quarter turn does."""
    one, other = turn_points(boxes[:, :2], turn), turn_points(boxes[:, 2:], turn)
    return np.hstack((np.minimum(one, other), np.maximum(one, other)))
