"""Operations on many boxes at once, which several stages need."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, Protocol, TypeVar

from pagegate.schemas.geometry import Box

CELL = 24.0
"""Points. Boxes are compared only with those in the same cells of a grid, so the work grows with their number."""
SAME_LINE = 1.0
RULE_GAP = 3.0
"""Points. Dashes, and borders drawn cell by cell, leave gaps up to this long in one rule."""
SHORTEST_RULE = 5.0


def clusters(boxes: Sequence[Box], dx: float, dy: float) -> list[list[int]]:
    """The indexes of boxes that are linked by gaps of at most `dx` across and `dy` down."""
    parent = list(range(len(boxes)))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    size = max(CELL, max((max(box.width, box.height) for box in boxes), default=0.0) / 32)
    # A cell keeps one box for each cluster that reaches into it, which makes a dense cloud of marks cheap.
    cells: dict[tuple[int, int], list[tuple[int, float, float, float, float]]] = {}
    for index, box in enumerate(boxes):
        # Plain numbers, since a plot may bring a hundred thousand boxes.
        x0, y0, x1, y1 = box.x0 - dx / 2, box.y0 - dy / 2, box.x1 + dx / 2, box.y1 + dy / 2
        for column in range(int(x0 // size), int(x1 // size) + 1):
            for row in range(int(y0 // size), int(y1 // size) + 1):
                left, right = max(x0, column * size), min(x1, (column + 1) * size)
                top, bottom = max(y0, row * size), min(y1, (row + 1) * size)
                apart = []
                for held in cells.get((column, row), ()):
                    other, a, b, c, d = held
                    if a <= x1 and x0 <= c and b <= y1 and y0 <= d:
                        parent[root(index)] = root(other)
                        left, top, right, bottom = min(left, a), min(top, b), max(right, c), max(bottom, d)
                    else:
                        apart.append(held)
                apart.append((index, left, top, right, bottom))
                cells[column, row] = apart
    groups: dict[int, list[int]] = {}
    for index in range(len(boxes)):
        groups.setdefault(root(index), []).append(index)
    return list(groups.values())


def join_rules(pieces: Sequence[Box]) -> list[Box]:
    """Thin boxes joined into whole level and upright lines."""
    level = join_level([box for box in pieces if box.width >= box.height], SHORTEST_RULE)
    upright = join_level([_flipped(box) for box in pieces if box.width <= box.height], SHORTEST_RULE)
    return level + [_flipped(box) for box in upright]


def _flipped(box: Box) -> Box:
    return Box(box.y0, box.x0, box.y1, box.x1)


def join_level(pieces: list[Box], shortest: float) -> list[Box]:
    rows: list[list[Box]] = []
    for piece in sorted(pieces, key=lambda box: box.cy):
        if rows and piece.cy - rows[-1][0].cy <= SAME_LINE:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    rules: list[Box] = []
    for row in rows:
        first, *rest = sorted(row)
        rules.append(first)
        for piece in rest:
            if piece.x0 - rules[-1].x1 <= RULE_GAP:
                rules[-1] = Box.around((rules[-1], piece))
            else:
                rules.append(piece)
    return [rule for rule in rules if rule.width >= shortest]


class Boxed(Protocol):
    @property
    def box(self) -> Box: ...


T = TypeVar("T", bound=Boxed)


class SpatialIndex(Generic[T]):
    """Finds what touches an area without looking at the whole page."""

    def __init__(self, items: Iterable[T]) -> None:
        boxed = [(item.box, item) for item in items]
        heights = sorted(box.height for box, _ in boxed) or [1.0]
        self._height = max(2 * heights[len(heights) // 2], heights[-1] / 64, 1.0)
        self._bands: dict[int, list[tuple[Box, int, T]]] = {}
        for box, item in boxed:
            first = int(box.y0 // self._height)
            for band in range(first, int(box.y1 // self._height) + 1):
                self._bands.setdefault(band, []).append((box, first, item))
        self._first, self._last = min(self._bands, default=0), max(self._bands, default=0)

    def __bool__(self) -> bool:
        return bool(self._bands)

    def within(self, x0: float, y0: float, x1: float, y1: float) -> Iterator[T]:
        start = max(int(y0 // self._height), self._first)
        for band in range(start, min(int(y1 // self._height), self._last) + 1):
            for (left, top, right, bottom), first, item in self._bands.get(band, ()):
                if left <= x1 and right >= x0 and top <= y1 and bottom >= y0 and band in (first, start):
                    yield item
