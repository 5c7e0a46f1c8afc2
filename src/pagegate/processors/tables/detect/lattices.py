"""Table candidates where horizontal and vertical rules meet and make cells. Lengths are in points."""

from collections import defaultdict

from pagegate.processors.boxes import clusters
from pagegate.processors.tables.ruling import Ruling
from pagegate.schemas.geometry import Box

TOUCH = 3.5
"""Borders that are meant to meet come this close."""
BORDER = 8.0
"""Rules this near an area's edge are its frame."""
NARROWEST = 50.0
PAGE_FRAME = 0.9
"""An upright rule of this share of the page's height is no table's."""


def lattices(ruling: Ruling, page: Box) -> list[Box]:
    """The box of each connected set of rules that makes cells, smallest first, so that a table precedes its frame."""
    if len(ruling.upright) < 2:
        return []
    rules = ruling.level + ruling.upright + _ties(ruling)
    boxes = _connected(rules)
    if frame := [rule for rule in ruling.upright if rule.height > PAGE_FRAME * page.height]:
        # A table may touch the title block of a drawing sheet, which hangs on the sheet's frame.
        loose = _connected([rule for rule in rules if not any(rule.touches(side, TOUCH) for side in frame)])
        boxes |= {box for box in loose if box.height > page.height / 10}
    return sorted(boxes, key=lambda box: (box.area, box))


def _connected(rules: list[Box]) -> set[Box]:
    groups = ([rules[index] for index in group] for group in clusters(rules, TOUCH, TOUCH))
    return {Box.around(group) for group in groups if _makes_cells(group)}


def _makes_cells(rules: list[Box]) -> bool:
    box = Box.around(rules)
    inner = box.padded(-BORDER)
    upright = [rule for rule in rules if rule.height >= rule.width]
    shelves = sum(rule.width > rule.height and inner.y0 < rule.cy < inner.y1 for rule in rules)
    walled = any(inner.x0 < rule.cx < inner.x1 for rule in upright)
    return box.width > NARROWEST and (walled or (len(upright) > 1 and shelves > 1))


def _ties(ruling: Ruling) -> list[Box]:
    """A horizontal rule across each set of vertical ones that end together and touch no other, as at a page break."""
    sets = defaultdict[tuple[int, int], list[Box]](list)
    for rule in ruling.upright:
        if rule.height > 2 * NARROWEST:
            sets[round(rule.y0), round(rule.y1)].append(rule)
    loose = (rules for rules in sets.values() if len(rules) > 2 and not any(map(rules[0].touches, ruling.level)))
    return [Box(rules[0].x0, rules[0].y0, rules[-1].x1, rules[0].y0) for rules in loose]
