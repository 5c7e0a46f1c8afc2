"""Marks in a table's cells that have no name. They are withheld, since an empty cell would say the opposite."""

from statistics import median

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.extract.big_signs import BIG_SIGN_FONT
from pagegate.processors.extract.letters import KEY_WIDTH, UNMAPPED, UNREAD
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word

CLEARANCE = 3.0
"""In font sizes. A bullet or a sign in a sentence is closer than this to its text."""
ROW_REACH = 3.0
"""In font sizes: the furthest that a row's rules lie from a mark in it."""


def unnamed_glyphs(words: list[Word], rules: list[Box]) -> list[Word]:
    """The glyphs with no character that stand alone in a cell. Those of a font that sets words are left to OCR."""
    lone = [word for word in words if len(word.text) == 1 and (word.text == UNREAD or UNMAPPED.match(word.text))]
    if not lone:
        return []
    text_fonts, nearby = {word.font for word in words if len(word.text) > 2}, SpatialIndex(words)
    return [
        word
        for word in lone
        if (word.text == UNREAD or word.font not in text_fonts) and not BIG_SIGN_FONT.search(word.font)
        if word.box.width <= KEY_WIDTH * word.size and _fills_cell(word.box, word.size, nearby, rules)
    ]


def unnamed_drawings(page: PageContent, boxes: list[Box]) -> list[Box]:
    """Those of the small drawings that are as large as type and alone in a ruled cell. Pictures are left to OCR."""
    if not boxes or not page.rules or not page.words:
        return []
    words, size = SpatialIndex(page.words), median(word.size for word in page.words)
    drawn = [shape.box for shape in page.shapes if not shape.rectangular] + page.pictures

    def is_whole(box: Box) -> bool:
        near = box.padded(size / 2)
        return all(other.share_in(box.padded(1)) > 0.9 for other in drawn if other.touches(near))

    return [
        box
        for box in boxes
        if 0.4 * size < box.height < 2 * size and _is_ruled_cell(box, size, page.rules)
        if not any(map(box.touches, page.pictures)) and _fills_cell(box, size, words, page.rules) and is_whole(box)
    ]


def _is_ruled_cell(box: Box, size: float, rules: list[Box]) -> bool:
    """Its row's rules run on to the left, as those of a box in a diagram do not, and no line leads to it."""
    long = [rule for rule in rules if rule.x0 < box.x0 - 2 * CLEARANCE * size]
    return bool(_row_edges(box, size, long)) and not any(rule.touches(box) for rule in rules)


def _fills_cell(box: Box, size: float, words: SpatialIndex[Word], rules: list[Box]) -> bool:
    """Whether it has a row's label on its left and a heading above, and rules or wide gaps part it from all text."""
    top, bottom = _row_edges(box, size, rules) or (box.y0, box.y1)
    if not any(word.text[:2].isalnum() and word.box.x1 < box.x0 for word in words.within(0, top, box.x0, bottom)):
        return False
    walls = [rule.cx for rule in rules if rule.y0 < box.cy < rule.y1 and rule.height > rule.width]
    left = max([box.x0 - CLEARANCE * size, *(x for x in walls if x < box.cx)])
    right = min([box.x1 + CLEARANCE * size, *(x for x in walls if x > box.cx)])
    beside = (word for word in words.within(left + 1, top, right - 1, bottom) if top < word.box.cy < bottom)
    if any(word.box != box and any(map(str.isalnum, word.text)) for word in beside):
        return False
    return any(word.text[0].isalnum() for word in words.within(left, 0, right, top))


def _row_edges(box: Box, size: float, rules: list[Box]) -> tuple[float, float] | None:
    """The heights of the rules just above and below the box, if it has both."""
    across = [rule.cy for rule in rules if rule.x0 < box.x0 and rule.x1 > box.x1]
    above = [y for y in across if 0 < box.cy - y < ROW_REACH * size]
    below = [y for y in across if 0 < y - box.cy < ROW_REACH * size]
    return (max(above), min(below)) if above and below else None
