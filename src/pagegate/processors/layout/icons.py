"""Small pictures that stand for a word, such as the key in "Press the ... button". Lengths are in font sizes."""

from pagegate.processors.boxes import SpatialIndex, clusters
from pagegate.processors.extract.letters import UNREAD
from pagegate.processors.marks.placement import Symbol, clear, insert_words
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Shape, Word

HEIGHT = (0.6, 2.4)
WIDEST = 5.0
WORD_GAP = 1.0
LARGEST_DRAWN = 30.0
"""Points."""
MOST_MARKS = 300
"""A page with more small marks is a plot."""


def mark_icons(page: PageContent) -> None:
    """Puts a placeholder in the text for each picture or small drawing in a sentence, if nothing was read in it."""
    if not (found := page.pictures + _drawn(page.shapes)):
        return
    words = SpatialIndex(word for word in page.words if not word.angle)
    icons = [box for box in found if _is_in_sentence(box, words, page)]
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
