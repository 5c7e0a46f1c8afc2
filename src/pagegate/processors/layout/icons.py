"""Small pictures that stand for a word, such as the key in "Press the ... button". Lengths are in font sizes."""

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.extract.letters import UNREAD
from pagegate.processors.marks.placement import Symbol, insert_words
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word

HEIGHT = (0.6, 2.4)
WIDEST = 5.0
WORD_GAP = 1.0


def mark_icons(page: PageContent) -> None:
    """Puts a placeholder in the text for each picture in a sentence in which OCR read nothing."""
    if not page.pictures:
        return
    words = SpatialIndex(word for word in page.words if not word.angle)
    icons = [box for box in page.pictures if _is_in_sentence(box, words, page.rules)]
    page.pictures = [box for box in page.pictures if box not in icons]
    insert_words(page, [Symbol(box, UNREAD) for box in icons])


def _is_in_sentence(box: Box, words: SpatialIndex[Word], rules: list[Box]) -> bool:
    """Native words stand close on both sides, with no cell's edge between them."""
    reach = WORD_GAP * box.height / HEIGHT[0]
    level = list(words.within(box.x0 - reach, box.cy, box.x1 + reach, box.cy))
    if any(box.holds_centre(word.box) for word in words.within(*box)):
        return False
    near = [word for word in level if word.source == "native" and word.box.x_overlap(box) > -WORD_GAP * word.size]
    before = max((word for word in near if word.box.cx < box.x0), key=lambda word: word.box.x1, default=None)
    after = min((word for word in near if word.box.cx > box.x1), key=lambda word: word.box.x0, default=None)
    if not before or not after or not any(map(str.isalpha, before.text)):
        return False
    parted = any(before.box.x1 < rule.cx < after.box.x0 and rule.y0 < box.cy < rule.y1 for rule in rules)
    return not parted and HEIGHT[0] < box.height / before.size < HEIGHT[1] and box.width < WIDEST * before.size
