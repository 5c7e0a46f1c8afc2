"""The lines that a reader sees on a page: rules, and the edges of shading."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pagegate.processors.boxes import SpatialIndex, group_rows, join_rules
from pagegate.processors.lines import Line
from pagegate.schemas.document import PageType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Shape

Stretch = tuple[float, float]

PAPER = 0xFB
"""A fill this light in every channel is the paper itself."""
DARKEST_SHADOW = 0xE0E0E0
SEAM = 0.6
"""Points. Two areas of one colour that are this close look like one."""
UNDERLINE_OVERHANG = 0.35
"""In font sizes. An underline ends where its words do, give or take a space; a table's rule runs on."""


@dataclass(slots=True)
class Border:
    """All the rules along one x or one y."""

    at: float
    stretches: list[Stretch]

    @property
    def length(self) -> float:
        return sum(end - start for start, end in self.stretches)

    def cover(self, start: float, end: float) -> float:
        """The share of this stretch that is ruled."""
        first = max(0, bisect_left(self.stretches, (start, start)) - 1)
        near = self.stretches[first : bisect_left(self.stretches, (end, end))]
        return sum(max(0.0, min(end, b) - max(start, a)) for a, b in near) / max(end - start, 0.01)

    def joined(self, other: "Border") -> "Border":
        return Border(max(self, other, key=lambda border: border.length).at, _united(self.stretches + other.stretches))


@dataclass(slots=True)
class Ruling:
    level: list[Box]
    """From top to bottom."""
    upright: list[Box]
    """From left to right."""
    drawn: list[Box]
    """The upright ones that are rules, and not edges of shading."""

    @staticmethod
    def of(page: PageContent, pieces: list[Line]) -> "Ruling":
        edges = list(_shading_edges(page))
        rules = join_rules(page.rules + edges) if edges else page.rules
        level = _without_underlines([rule for rule in rules if rule.width > rule.height], pieces)
        upright = [rule for rule in rules if rule.width <= rule.height]
        drawn = [rule for rule in page.rules if rule.width <= rule.height]
        return Ruling(sorted(level, key=lambda rule: rule.cy), sorted(upright, key=lambda rule: rule.cx), drawn)

    def within(self, box: Box, slack: float = 2.0) -> "Ruling":
        area = box.padded(slack)
        level = (rule.clipped(area) for rule in self.level if area.y0 <= rule.cy <= area.y1)
        upright = (rule.clipped(area) for rule in self.upright if area.x0 <= rule.cx <= area.x1)
        return Ruling(
            [r for r in level if r.width > 3 * slack],
            [r for r in upright if r.height > 3 * slack],
            list(filter(area.touches, self.drawn)),
        )

    def horizontal_borders(self, reach: float) -> list[Border]:
        return _borders(((rule.cy, rule.x0, rule.x1) for rule in self.level), reach)

    def vertical_borders(self, reach: float) -> list[Border]:
        return _borders(((rule.cx, rule.y0, rule.y1) for rule in self.upright), reach)


def _borders(rules: Iterable[tuple[float, float, float]], reach: float) -> list[Border]:
    """Merges rules within `reach` of each other, such as the two lines of a double rule, into one border."""
    groups = group_rows(rules, lambda first, rule: rule[0] - first[0] <= reach)
    return [Border((group[0][0] + group[-1][0]) / 2, _united([rule[1:] for rule in group])) for group in groups]


def _united(stretches: list[Stretch]) -> list[Stretch]:
    united: list[Stretch] = []
    for start, end in sorted(stretches):
        if united and start <= united[-1][1] + SEAM:
            united[-1] = (united[-1][0], max(end, united[-1][1]))
        else:
            united.append((start, end))
    return united


def is_tint(fill: int | None) -> bool:
    return fill is not None and min(fill.to_bytes(3)) < PAPER


def _shading_edges(page: PageContent) -> Iterator[Box]:
    """Yields the outline of each colour's shading, without the seams between the pieces that it was painted in."""
    by_fill = defaultdict[int | None, set[Box]](set)
    # On a scan with a faint shadow, a patch that is no darker than the shadow is uneven light too.
    backdrops = (shape.fill or 0 for shape in page.shapes if _is_backdrop(shape.box, page.frame))
    shadows = [fill for fill in backdrops if fill > DARKEST_SHADOW] if page.page_type is PageType.SCANNED else []
    pictures = SpatialIndex(map(Shape, page.pictures))
    for shape in page.shapes:
        box, is_shaded = shape.box, is_tint(shape.fill) and all((shape.fill or 0) < shadow for shadow in shadows)
        backs_picture = is_shaded and any(box.iou(picture.box) > 0.8 for picture in pictures.within(*box))
        if shape.rectangular and is_shaded and not backs_picture:
            by_fill[shape.fill].add(box)
    for boxes in map(_outermost, by_fill.values()):
        for y, start, end in _unshared([(b.y0, b.x0, b.x1) for b in boxes] + [(b.y1, b.x1, b.x0) for b in boxes]):
            yield Box(start, y - 0.1, end, y + 0.1)
        for x, start, end in _unshared([(b.x0, b.y0, b.y1) for b in boxes] + [(b.x1, b.y1, b.y0) for b in boxes]):
            yield Box(x - 0.1, start, x + 0.1, end)


def _is_backdrop(box: Box, frame: Box) -> bool:
    """Whether the shading runs off two sides of the page, as a banner, a sidebar or a scanner's shadow does."""
    inner = frame.padded(-2)
    return (box.x0 < inner.x0) + (box.y0 < inner.y0) + (box.x1 > inner.x1) + (box.y1 > inner.y1) >= 2


def _outermost(boxes: set[Box]) -> list[Box]:
    painted = SpatialIndex(map(Shape, boxes))

    def is_covered(box: Box) -> bool:
        over = (shape.box for shape in painted.within(box.cx, box.cy, box.cx, box.cy))
        return any((other.area, other) > (box.area, box) and box.share_in(other) > 0.9 for other in over)

    return [box for box in boxes if not is_covered(box)]


def _unshared(sides: list[tuple[float, float, float]]) -> Iterator[tuple[float, float, float]]:
    """Yields the parts of sides that no two boxes share.

    A side is (position, from, to). Opposite sides run opposite ways, so those that meet cancel out.
    """
    for group in group_rows(sorted(sides), lambda first, side: side[0] - first[0] <= SEAM):
        depth, since = 0, 0.0
        for point, step in sorted([(side[1], 1) for side in group] + [(side[2], -1) for side in group]):
            if depth and point - since > 2 * SEAM:
                yield group[0][0], since, point
            depth, since = depth + step, point


def _without_underlines(level: list[Box], pieces: list[Line]) -> list[Box]:
    pieces = sorted(pieces if level else (), key=lambda piece: piece.baseline)
    bottoms = [piece.baseline for piece in pieces]

    def underlines(rule: Box) -> bool:
        near = pieces[bisect_left(bottoms, rule.cy - 1) : bisect_right(bottoms, rule.cy + 3)]
        over = [word for piece in near for word in piece.words if word.box.x1 > rule.x0 and word.box.x0 < rule.x1]
        if not over:
            return False
        text, slack = Box.around(word.box for word in over), UNDERLINE_OVERHANG * over[0].size
        inked = sum(word.box.width for word in over) > 0.7 * rule.width
        return inked and text.x0 - slack <= rule.x0 and rule.x1 <= text.x1 + slack

    return [rule for rule in level if not underlines(rule)]
