"""Puts a word in the place of a mark, on the line of the words round it. Lengths are in font sizes."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

from pagegate.processors.boxes import SpatialIndex
from pagegate.schemas.document import TextSource
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Shape, Word

LABEL_GAP = 2.5
"""The widest gap between a mark and its label."""
CLOSING = re.compile(r"[.,;:!?)\]”’]+")
NUMBER = re.compile(r"[\d\W]+")
SHAPE_READER = "shape"
"""Stands for the engine of a word that was read from a scan by its shape."""


@dataclass(slots=True, eq=False)
class Symbol:
    box: Box
    text: str
    size: float = 0.0
    """The size of its type, if that is known."""


def clear(page: PageContent, boxes: list[Box]) -> None:
    """Removes what is drawn or written within the boxes."""
    if not boxes:
        return
    areas = SpatialIndex(map(Shape, boxes))

    def is_outside(box: Box, share: float) -> bool:
        return all(box.share_in(area.box.padded(2)) < share for area in areas.within(*box.padded(2)))

    page.rules = [rule for rule in page.rules if is_outside(rule, 0.9)]
    page.shapes = [shape for shape in page.shapes if is_outside(shape.box, 0.8)]
    page.pictures = [picture for picture in page.pictures if is_outside(picture, 0.5)]
    page.words = [word for word in page.words if not any(lies_in(word, area.box) for area in areas.within(*word.box))]


def insert_words(page: PageContent, marks: list[Symbol], source: TextSource = "native") -> None:
    """Adds a word in each mark's place, on the line and in the type of the nearest word on its level."""
    if not marks:
        return
    words = SpatialIndex(word for word in page.words if not word.angle)
    lines = count(max((word.line for word in page.words), default=-1) + 1)
    beside: dict[int, list[Word]] = defaultdict(list)
    alone: list[Word] = []
    for mark in marks:
        box = mark.box
        nearest = min(row_of(box, words, page.frame), key=lambda word: -word.box.x_overlap(box), default=None)
        size = mark.size or (nearest.size if nearest else round(box.height / 1.2, 1))
        host = nearest if nearest and nearest.box.x_overlap(box) > -LABEL_GAP * size else None
        middle = (host.box if host else box).cy
        place = Box(box.x0, middle - size / 2, box.x1, middle + size / 2).rounded()
        font = SHAPE_READER if source == "ocr" else nearest.font if nearest else ""
        word = Word(mark.text, place, size, host.line if host else next(lines), font, source=source)
        word.color = host.color if host else 0
        (beside[id(host)] if host else alone).append(word)
    added = {id(word) for own in beside.values() for word in own}
    merged: list[Word] = []
    for old in page.words:
        for word in sorted([old, *beside.get(id(old), ())], key=lambda word: word.box.cx):
            last = merged[-1] if merged and id(merged[-1]) in added else None
            if last and CLOSING.fullmatch(word.text) and word.box.touches(last.box, 0.3 * last.size):
                last.text, last.box = last.text + word.text, last.box._replace(x1=word.box.x1)
            else:
                merged.append(word)
    page.words = merged + alone


def lies_in(word: Word, box: Box) -> bool:
    return box.holds_centre(word.box) and word.box.width < box.width + word.size


def row_of(box: Box, words: SpatialIndex[Word], frame: Box) -> list[Word]:
    """The words that stand level with the box and outside it, from left to right."""
    level = words.within(frame.x0, box.cy, frame.x1, box.cy)
    return sorted((word for word in level if not lies_in(word, box)), key=lambda word: word.box.x0)


def neighbours(box: Box, row: list[Word], gap: float) -> tuple[Word | None, Word | None]:
    """The words just before and just after the box."""
    near = [word for word in row if word.box.x_overlap(box) > -gap * word.size]
    before = [word for word in near if word.box.cx < box.cx]
    return before[-1] if before else None, next((word for word in near if word.box.cx > box.cx), None)
