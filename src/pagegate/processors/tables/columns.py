"""A table's columns: its upright rules, and the gutters that its text leaves. Lengths are in font sizes."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.tables.phrases import SPACE, Line, Phrase, phrases_of
from pagegate.processors.tables.ruling import Fence
from pagegate.processors.tables.wording import MARKER
from pagegate.schemas.geometry import Box

NARROWEST_EMPTY = 1.6
"""An empty strip between two rules is a column if one could write in it; else it is a border's padding."""
OVERHANG = 0.3
"""Text may overrun its column by this much without spanning the next."""
LONE_WEIGHT = 0.4
"""A phrase alone on its line may be a heading over several columns, so it says less against a gutter."""


@dataclass(slots=True)
class Edge:
    """The boundary between two columns."""

    x: float
    fence: Fence | None = None


def find_edges(lines: list[Line], fences: list[Fence], box: Box, em: float, row_ruled: bool = False) -> list[Edge]:
    """The inner boundaries, from left to right."""
    ruled = _ruled_edges(lines, fences, box, em)
    drawn = any(edge.fence and edge.fence.length > box.height / 2 for edge in ruled)
    gutters = _gutters(lines, [edge.x for edge in ruled], drawn, drawn and row_ruled)
    return _without_marker_columns(sorted(ruled + [Edge(x) for x in gutters], key=lambda edge: edge.x), lines)


def place(lines: list[Line], edges: list[Edge]) -> list[Line]:
    """The same lines, with each phrase given its columns."""
    xs = [edge.x for edge in edges]
    return [Line([piece for phrase in line.phrases for piece in _placed(phrase, xs, line)], line.box) for line in lines]


def _columns_of(box: Box, size: float, xs: list[float]) -> tuple[int, int]:
    slack = min(OVERHANG * size, box.width / 2)
    return bisect_right(xs, box.x0 + slack), bisect_right(xs, box.x1 - slack)


def _placed(phrase: Phrase, xs: list[float], line: Line) -> Iterator[Phrase]:
    """A phrase that lies across a boundary spans it, unless it is two cells set very close."""
    first, last = _columns_of(phrase.box, phrase.size, xs)
    if first < last and not phrase.words[0].angle:
        figures = sum(other.figure for other in line.phrases) > len(line.phrases) / 2
        for index, (left, right) in enumerate(pairwise(phrase.words), 1):
            if bisect_right(xs, left.box.cx) == bisect_right(xs, right.box.cx):
                continue
            head, tail = Phrase.of(phrase.words[:index]), Phrase.of(phrase.words[index:])
            clean = _columns_of(head.box, head.size, xs)[1] < _columns_of(tail.box, tail.size, xs)[0]
            wide = right.box.x0 - left.box.x1 > SPACE * phrase.size and not left.mono and len(line.phrases) > 1
            if clean and (wide or (figures and Phrase.of([right]).figure)):
                yield head.placed(*_columns_of(head.box, head.size, xs))
                yield from _placed(tail, xs, line)
                return
    yield phrase.placed(first, last)


def _ruled_edges(lines: list[Line], fences: list[Fence], box: Box, em: float) -> list[Edge]:
    fences = [fence for fence in fences if box.x0 + em / 2 < fence.at < box.x1 - em / 2 and fence.length > 0.9 * em]
    if not fences:
        return []
    phrases = phrases_of(lines)
    starts, ends = np.array([p.box.x0 for p in phrases]), np.array([p.box.x1 for p in phrases])
    centres = sorted((starts + ends) / 2)

    def holds(fence: Fence) -> bool:
        """A short rule that the text of other rows runs through is a highlight or a drawing in a cell."""
        if fence.length > box.height / 3:
            return True
        crossing = np.count_nonzero((starts < fence.at - OVERHANG * em) & (ends > fence.at + OVERHANG * em))
        return bool(crossing <= max(2, fence.length / em))

    def is_column(left: Fence, right: Fence) -> bool:
        if bisect_right(centres, left.at) < bisect_right(centres, right.at):
            return True
        return right.at - left.at > NARROWEST_EMPTY * em and min(left.length, right.length) > box.height / 2

    frame = [(box.y0, box.y1)]
    kept = [Fence(box.x0, frame)]
    for fence in [*filter(holds, fences), Fence(box.x1, frame)]:
        if is_column(kept[-1], fence):
            kept.append(fence)
        elif len(kept) > 1:
            kept[-1] = fence if fence.stretches is frame else kept[-1].joined(fence)
    return [Edge(fence.at, fence) for fence in kept[1:-1]]


def _gutters(lines: list[Line], ruled: list[float], drawn: bool, boxed: bool) -> list[float]:
    """Takes, again and again, the x that parts the most neighbours not yet parted and cuts the fewest phrases.

    Where the table's author drew columns, a further one needs most rows to agree; where every cell is boxed, it also
    needs a heading of its own.
    """
    spaces = [
        (left.box.x1, right.box.x0, index < 4 and not left.figure and not right.figure)
        for index, line in enumerate(lines)
        for left, right in pairwise(line.phrases)
        if left.box.x1 < right.box.x0 and bisect_right(ruled, left.box.cx) == bisect_right(ruled, right.box.cx)
    ]
    if not spaces:
        return []
    gaps = np.array(spaces)
    inks = np.array(
        [(p.box.x0, p.box.x1, 1 if len(ln.phrases) > 1 else LONE_WEIGHT) for ln in lines for p in ln.phrases]
    )
    points = np.unique(inks[:, :2])
    cut = _depth(points, inks[:, 0], inks[:, 1], inks[:, 2])
    clear = _depth(points, gaps[:, 0], gaps[:, 1])
    found = []
    while len(gaps):
        parted = _depth(points, gaps[:, 0], gaps[:, 1])
        if drawn:
            possible = (parted >= 2) & (parted >= 2.5 * cut)
        else:
            possible = (parted > cut) | ((parted > 0) & (clear >= 3 * cut) & (cut <= 2))
        if not possible.any():
            break
        best = int(np.argmax(np.where(possible, parted - cut + 1e-4 * np.minimum(np.diff(points), 99), -np.inf)))
        x = float(points[best] + points[best + 1]) / 2
        through = (gaps[:, 0] < x) & (x < gaps[:, 1])
        if not drawn or (_most_rows(int(through.sum()), x, ruled, lines) and (not boxed or gaps[through, 2].any())):
            found.append(x)
        gaps = gaps[~through]
    return found


def _depth(
    points: NDArray[np.float64],
    starts: NDArray[np.float64],
    ends: NDArray[np.float64],
    weights: NDArray[np.float64] | None = None,
) -> NDArray[np.float64]:
    """How many of the stretches lie over each space between two neighbouring points."""
    opened, closed = (np.bincount(np.searchsorted(points, xs), weights, len(points)) for xs in (starts, ends))
    return np.cumsum(opened - closed, dtype=np.float64)[:-1].round(3)


def _most_rows(parted: int, x: float, ruled: list[float], lines: list[Line]) -> bool:
    column = bisect_right(ruled, x)
    return parted >= sum(any(bisect_right(ruled, p.box.cx) == column for p in line.phrases) for line in lines) / 2


def _without_marker_columns(edges: list[Edge], lines: list[Line]) -> list[Edge]:
    """The numbers of a list, with no heading over them, belong to their items."""
    xs = [edge.x for edge in edges]
    worded = set()
    for phrase in phrases_of(lines):
        first, last = _columns_of(phrase.box, phrase.size, xs)
        if first == last and first not in worded and not MARKER.fullmatch(phrase.text):
            worded.add(first)
    return [edge for column, edge in enumerate(edges) if edge.fence or column in worded]
