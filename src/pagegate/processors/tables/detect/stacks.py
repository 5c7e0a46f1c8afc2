"""Table candidates between horizontal rules of one width. Lengths are in font sizes unless they say otherwise."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby, pairwise

from pagegate.processors.tables.detect.lattices import BORDER, NARROWEST, TOUCH
from pagegate.processors.tables.detect.text import Text, is_caption, is_parted
from pagegate.processors.tables.phrases import PhraseLine, font_size, to_lines, white_between
from pagegate.processors.tables.ruling import Ruling
from pagegate.schemas.geometry import Box

SAME_END = BORDER
"""Points. The level rules of one table start and end together."""
WIDEST_PADDING = 4.0
"""The most white between a rule and the text that it closes."""
OVERRUN = 1.5
"""Text that runs further past a rule's end has nothing to do with it."""
INDENT = 3.0
FULL_LINE = 0.7


class _Kind(Enum):
    ROWS = auto()
    PART = auto()
    """Text in one column other than the first: a label over several, or the rest of a row."""
    FILLER = auto()
    """A section's name or a double rule's inside, which belongs to a table only between its rows."""
    OTHER = auto()


def stacks(ruling: Ruling, text: Text) -> Iterator[Box]:
    for rules in _same_width([rule for rule in ruling.level if rule.width > NARROWEST]):
        area = Box.around(rules)
        boxes = [Box(area.x0, upper.cy, area.x1, lower.cy) for upper, lower in pairwise(rules)]
        bands = {box: to_lines(text.across(box)) for box in boxes}
        lowest_row = min((box.height for box, lines in bands.items() if any(map(is_parted, lines))), default=0.0)
        kinds = [(box, _kind(box, lines, lowest_row, ruling)) for box, lines in bands.items()]
        for _, group in groupby(kinds, lambda band: band[1] is _Kind.OTHER):
            run = {box: kind for box, kind in group if kind is not _Kind.FILLER}
            if _Kind.ROWS in run.values():
                yield Box.around(run)


def _same_width(rules: list[Box]) -> list[list[Box]]:
    """Groups the rules whose left and right ends match, the widest group first."""
    groups: dict[tuple[int, int], list[Box]] = {}
    for rule in rules:
        left, right = int(rule.x0 // SAME_END), int(rule.x1 // SAME_END)
        near = (groups.get((left + a, right + b)) for a in (0, -1, 1) for b in (0, -1, 1))
        alike = (g for g in near if g and max(abs(g[0].x0 - rule.x0), abs(g[0].x1 - rule.x1)) <= SAME_END)
        (next(alike, None) or groups.setdefault((left, right), [])).append(rule)
    return sorted((group for group in groups.values() if len(group) > 1), key=lambda group: -group[0].width)


def _has_own_rules(box: Box, lines: list[PhraseLine], ruling: Ruling) -> bool:
    """Whether the rows lie between narrower rules, so that the band's are the page's, or those of other tables."""
    rows = [line.box.padded(-TOUCH, 0) for line in lines if is_parted(line)]
    inner = (rule for rule in ruling.level if box.y0 < rule.cy < box.y1 and rule.x1 < box.x1 - SAME_END)
    covered = (sum(rule.x0 < row.x0 and row.x1 < rule.x1 for row in rows) for rule in inner)
    return len(rows) > 1 and sum(count > len(rows) / 2 for count in covered) > 1


def _kind(box: Box, lines: list[PhraseLine], lowest_row: float, ruling: Ruling) -> _Kind:
    """What lies in the band between two rules."""
    if not lines:
        return _Kind.FILLER if box.height < SAME_END else _Kind.OTHER
    em = font_size(lines)
    if _is_foreign(box, lines, em) or _has_own_rules(box, lines, ruling):
        return _Kind.OTHER
    if any(map(is_parted, lines)):
        return _Kind.ROWS
    as_low_as_a_row = box.height < max((1.3 * len(lines) + 1.7) * em, min(1.1 * lowest_row, 5 * em))
    if not as_low_as_a_row or len(lines) > 3 or any(white > 0.7 * em for white in white_between(lines)):
        return _Kind.OTHER
    flush = any(line.box.x0 < box.x0 + INDENT * em for line in lines)
    return _Kind.FILLER if flush or abs(lines[0].box.cx - box.cx) < em else _Kind.PART


def _is_foreign(box: Box, lines: list[PhraseLine], em: float) -> bool:
    """Whether the band holds what no table does: a caption, a paragraph, much white, or text wider than its rules."""
    white = [lines[0].box.y0 - box.y0, *white_between(lines), box.y1 - lines[-1].box.y1]
    overruns = any(line.box.x0 < box.x0 - OVERRUN * em or line.box.x1 > box.x1 + OVERRUN * em for line in lines)
    full = [
        len(line.phrases) == 1 and line.box.x0 < box.x0 + INDENT * em and line.box.width > FULL_LINE * box.width
        for line in lines
    ]
    paragraph = any(a and b for a, b in pairwise(full))
    return overruns or paragraph or max(white) > WIDEST_PADDING * em or any(map(is_caption, lines))
