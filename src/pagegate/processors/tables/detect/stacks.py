"""Table candidates between horizontal rules of one width. Lengths are in font sizes unless they say otherwise."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby, pairwise

from pagegate.processors.tables.detect.lattices import BORDER, NARROWEST, TOUCH
from pagegate.processors.tables.detect.text import Text, is_caption, is_item, is_parted
from pagegate.processors.tables.phrases import PhraseLine, font_size, to_lines, white_between
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import is_note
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


@dataclass
class _Band:
    """What lies between two rules."""

    box: Box
    lines: list[PhraseLine]
    kind: _Kind = _Kind.OTHER


def stacks(ruling: Ruling, text: Text) -> Iterator[Box]:
    families = _same_width([rule for rule in ruling.level if rule.width > NARROWEST])
    for rules in families:
        for other, group in groupby(_bands(rules, families, text), lambda band: band.kind is _Kind.OTHER):
            run = list(group)
            kept = [band for band in run if band.kind is not _Kind.FILLER]
            names = [band for band in run if band.kind is _Kind.FILLER and len(band.lines) == 1]
            if len(names) > 2 and names[-1] is run[-1] and not is_note(run[-1].lines[0].text):
                kept.append(run[-1])  # The page's end has cut one more section's name off from its rows.
            if not other and any(band.kind is _Kind.ROWS for band in kept):
                yield Box.around(band.box for band in kept)


def _same_width(rules: list[Box]) -> list[list[Box]]:
    """Groups the rules whose left and right ends match, the widest group first."""
    groups: dict[tuple[int, int], list[Box]] = {}
    for rule in rules:
        left, right = int(rule.x0 // SAME_END), int(rule.x1 // SAME_END)
        near = (groups.get((left + a, right + b)) for a in (0, -1, 1) for b in (0, -1, 1))
        alike = (g for g in near if g and max(abs(g[0].x0 - rule.x0), abs(g[0].x1 - rule.x1)) <= SAME_END)
        (next(alike, None) or groups.setdefault((left, right), [])).append(rule)
    return sorted((group for group in groups.values() if len(group) > 1), key=lambda group: -group[0].width)


def _bands(rules: list[Box], families: list[list[Box]], text: Text) -> list[_Band]:
    area = Box.around(rules)
    boxes = (Box(area.x0, upper.cy, area.x1, lower.cy) for upper, lower in pairwise(rules))
    bands = [_Band(box, to_lines(text.across(box))) for box in boxes]
    lowest_row = min((band.box.height for band in bands if any(map(is_parted, band.lines))), default=0.0)
    for band in bands:
        band.kind = _kind(band.box, band.lines, lowest_row)
        if band.kind is _Kind.ROWS and len(band.lines) > 1 and any(_closes_rows(each, band) for each in families):
            band.kind = _Kind.OTHER
    if len(bands) > 2 and not bands[1].lines and bands[1].box.height < 1.2 * bands[0].box.height:
        bands[1].kind = _Kind.FILLER  # A blank row under the header.
    return bands


def _closes_rows(rules: list[Box], band: _Band) -> bool:
    """Whether the band's rows lie between narrower rules, so that its own are the page's and not the table's.

    Rules that end where the band does are the table's too: they leave out a first column of spanning cells.
    """
    if rules[0].x0 < band.box.x0 - SAME_END or rules[0].x1 > band.box.x1 - SAME_END:
        return False
    inside = [rule for rule in rules if band.box.y0 < rule.cy < band.box.y1]
    if len(inside) < 2:
        return False
    area = Box.around(inside).padded(TOUCH, 0)
    lines = [line for line in band.lines if area.y0 < line.box.cy < area.y1]
    return any(map(is_parted, lines)) and all(area.x0 < line.box.x0 and line.box.x1 < area.x1 for line in lines)


def _kind(box: Box, lines: list[PhraseLine], lowest_row: float) -> _Kind:
    if not lines:
        return _Kind.FILLER if box.height < SAME_END else _Kind.OTHER
    em = font_size(lines)
    if _is_foreign(box, lines, em):
        return _Kind.OTHER
    side_by_side = any(a.box.y_overlap(b.box) > 0.2 * em and a.box.x_overlap(b.box) < 0 for a, b in pairwise(lines))
    numbered_row = 0 < lowest_row < WIDEST_PADDING * em and any(map(is_item, lines))
    if side_by_side or numbered_row or any(map(is_parted, lines)):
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
