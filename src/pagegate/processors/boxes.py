"""Operations on many boxes at once, which several stages need."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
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

    size = max(CELL, max([max(x1 - x0, y1 - y0) for x0, y0, x1, y1 in boxes], default=0.0) / 32)
    # A cell keeps one box for each cluster that reaches into it, which makes a dense cloud of marks cheap.
    cells: dict[tuple[int, int], list[tuple[int, float, float, float, float]]] = {}
    for index, box in enumerate(boxes):
        # Plain numbers, since a plot may bring a hundred thousand boxes.
        x0, y0, x1, y1 = box.x0 - dx / 2, box.y0 - dy / 2, box.x1 + dx / 2, box.y1 + dy / 2
        rows = range(int(y0 // size), int(y1 // size) + 1)
        for column in range(int(x0 // size), int(x1 // size) + 1):
            for row in rows:
                left, top, right, bottom = column * size, row * size, (column + 1) * size, (row + 1) * size
                left, top = x0 if x0 > left else left, y0 if y0 > top else top
                right, bottom = x1 if x1 < right else right, y1 if y1 < bottom else bottom
                apart = []
                for held in cells.get((column, row), ()):
                    other, a, b, c, d = held
                    if a <= x1 and x0 <= c and b <= y1 and y0 <= d:
                        parent[root(index)] = root(other)
                        left, top = a if a < left else left, b if b < top else top
                        right, bottom = c if c > right else right, d if d > bottom else bottom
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


def join_level(pieces: list[Box], shortest: float, gap: float = RULE_GAP) -> list[Box]:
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
            if piece.x0 - rules[-1].x1 <= gap:
                rules[-1] = Box.around((rules[-1], piece))
            else:
                rules.append(piece)
    return [rule for rule in rules if rule.width >= shortest]


Item = TypeVar("Item")


def group_rows(items: Iterable[Item], is_level: Callable[[Item, Item], bool]) -> list[list[Item]]:
    """Groups items that come from top to bottom. Each joins the last row if it is level with that row's first."""
    rows: list[list[Item]] = []
    for item in items:
        if rows and is_level(rows[-1][0], item):
            rows[-1].append(item)
        else:
            rows.append([item])
    return rows


class Boxed(Protocol):
    @property
    def box(self) -> Box: ...


T = TypeVar("T", bound=Boxed)


class SpatialIndex(Generic[T]):
    """Finds what touches an area without looking at the whole page. It is built at the first search."""

    def __init__(self, items: Iterable[T]) -> None:
        self._boxed = [(item.box, item) for item in items]
        self._bands: dict[int, list[tuple[float, float, float, float, int, T]]] = {}
        """By level band of the page: each item that reaches into it, with its box and its first band."""
        self._height, self._first, self._last = 1.0, 0, 0

    def __bool__(self) -> bool:
        return bool(self._boxed)

    def within(self, x0: float, y0: float, x1: float, y1: float) -> Iterator[T]:
        if self._boxed and not self._bands:
            self._build()
        start, end = int(y0 // self._height), int(y1 // self._height)
        start, end = start if start > self._first else self._first, end if end < self._last else self._last
        for band in range(start, end + 1):
            for left, top, right, bottom, first, item in self._bands.get(band, ()):
                if left <= x1 and right >= x0 and top <= y1 and bottom >= y0 and band in (first, start):
                    yield item

    def _build(self) -> None:
        heights = sorted([box.y1 - box.y0 for box, _ in self._boxed])
        height = self._height = max(2 * heights[len(heights) // 2], heights[-1] / 64, 1.0)
        bands = self._bands = defaultdict(list)
        for (x0, y0, x1, y1), item in self._boxed:
            band, last = int(y0 // height), y1 // height
            entry = x0, y0, x1, y1, band, item
            while band <= last:
                bands[band].append(entry)
                band += 1
        self._first, self._last = min(bands, default=0), max(bands, default=0)
