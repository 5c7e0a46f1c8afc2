"""Small pictures that stand for a word, such as the key in "Press the ... button". Lengths are in font sizes."""

from pagegate.processors.boxes import SpatialIndex, clusters
from pagegate.processors.extract.letters import UNREAD
from pagegate.processors.marks.insertion import Symbol, clear, insert_words
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Shape, Word

HEIGHT = (0.6, 2.4)
WIDEST, TALLEST_IN_CELL = 5.0, 4.0
WORD_GAP = 1.0
LARGEST_DRAWN = 30.0
"""Points."""
MOST_MARKS = 300
"""A page with more small marks is a plot."""


def mark_icons(page: PageContent) -> None:
    """Puts a placeholder for each small picture or drawing in a sentence or a cell, if nothing was read in it."""
    if not (found := page.pictures + _drawn(page.shapes)):
        return
    words = SpatialIndex(word for word in page.words if not word.angle)
    icons = [box for box in found if _is_in_sentence(box, words, page) or _fills_cell(box, words, page)]
    clear(page, icons)
    insert_words(page, [Symbol(box, UNREAD) for box in icons])


def _drawn(shapes: list[Shape]) -> list[Box]:
    """Small groups of paths. A lone solid one is a bullet or a legend's swatch."""
    marks = [shape for shape in shapes if max(shape.box.width, shape.box.height) < LARGEST_DRAWN]
    groups = clusters([mark.box for mark in marks], 0.5, 0.5) if len(marks) < MOST_MARKS else []
    return [
        Box.around([marks[index].box for index in group])
        for group in groups
        if len(group) > 1 and not all(marks[index].rectangular for index in group)
    ]


def _fills_cell(box: Box, words: SpatialIndex[Word], page: PageContent) -> bool:
    """Whether it stands alone between the rules of a row that has native text. An empty cell would say "nothing"."""
    across = [rule for rule in page.rules if rule.x0 < box.x0 + 2 and rule.x1 > box.x1 - 2]
    above = max((rule for rule in across if rule.cy < box.cy), key=lambda rule: rule.cy, default=None)
    below = min((rule for rule in across if rule.cy > box.cy), key=lambda rule: rule.cy, default=None)
    if not above or not below or above.x_overlap(below) < 0.9 * max(above.width, below.width):
        return False
    row = [word for word in words.within(above.x0, above.y1, above.x1, below.y0) if word.source == "native"]
    if len(row) < 2 or box.height > TALLEST_IN_CELL * row[0].size or box.width > WIDEST * row[0].size:
        return False
    walls = [rule.cx for rule in page.rules if rule.y0 < box.cy < rule.y1 and rule.height > rule.width]
    left, right = max((x for x in walls if x < box.cx), default=0), min((x for x in walls if x > box.cx), default=0)
    is_walled = above.x0 - 2 < left < right < above.x1 + 2
    return is_walled and not any(words.within(left + 1, above.y1 + 1, right - 1, below.y0 - 1))


def _is_in_sentence(box: Box, words: SpatialIndex[Word], page: PageContent) -> bool:
    """Whether native words stand close on both sides with no cell's edge between them, or a sentence runs past it."""
    if any(box.holds_centre(word.box) for word in words.within(*box)):
        return False
    reach = WORD_GAP * box.height / HEIGHT[0]
    level = words.within(box.x0 - reach, box.cy, box.x1 + reach, box.cy)
    near = [word for word in level if word.source == "native" and word.box.x_overlap(box) > -WORD_GAP * word.size]
    before = max((word for word in near if word.box.cx < box.x0), key=lambda word: word.box.x1, default=None)
    after = min((word for word in near if word.box.cx > box.x1), key=lambda word: word.box.x0, default=None)
    if not (host := before or after) or not HEIGHT[0] < box.height / host.size < HEIGHT[1]:
        return False
    left, right = before.box.x1 if before else box.x0, after.box.x0 if after else box.x1
    if box.width > WIDEST * host.size or any(
        left < rule.cx < right and rule.y0 < box.y0 < box.y1 < rule.y1 for rule in page.rules
    ):
        return False
    if before and after:
        return any(map(str.isalpha, before.text)) or after.text[0].islower()
    # At the edge of a line, the sentence must go on from the line above or to the line below.
    index = next(index for index, word in enumerate(page.words) if word is host) + (1 if before else -1)
    if not 0 <= index < len(page.words):
        return False
    first, second = (host, page.words[index]) if before else (page.words[index], host)
    wraps = 0.8 < (second.box.cy - first.box.cy) / host.size < 2.4 and second.box.x0 < first.box.x0
    return (
        wraps and second.text[0].islower() and second.size == first.size and (bool(before) or first.text[-1].isalpha())
    )
