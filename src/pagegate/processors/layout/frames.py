"""Outlined and shaded boxes, which set their text apart from what is round them."""

from pagegate.processors.boxes import SpatialIndex, clusters
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, PageContent, Shape, Word

LARGEST = 0.45
"""The share of the page above which a box is the page's border or ground."""
SMALLEST = (50.0, 12.0)
"""Width and height in points."""
FLUSH = 3.0
"""Points by which the edges of one frame's pieces may differ."""
MOST = 100
"""More boxes than this are a diagram or a form, and set nothing apart."""


def find_frames(page: PageContent, tables: list[Block]) -> list[Box]:
    """Smallest first. Boxes of one width that touch, such as a label's band and its text's, are one frame."""
    words = SpatialIndex(page.words if page.shapes or len(page.rules) > 2 else ())
    boxes = [
        shape.box
        for shape in page.shapes
        if shape.box.width > SMALLEST[0] and (shape.stroked or shape.fill != 0xFFFFFF)
        if shape.rectangular or _is_rounded_box(shape.box, words)
    ]
    rules = [rule for rule in page.rules if not any(table.box.padded(FLUSH).holds_centre(rule) for table in tables)]
    for group in clusters(rules, FLUSH, FLUSH) if len(rules) < 4 * MOST else ():
        box = Box.around(rules[index] for index in group)
        level = sum(rules[index].width > 0.8 * box.width for index in group)
        if level and len(group) > 2 and any(rules[index].height > 0.8 * box.height for index in group):
            boxes.append(box)
    frames: list[Box] = []
    for box in sorted(boxes, key=lambda box: box.y0) if len(boxes) <= 2 * MOST else ():
        if (above := next((each for each in frames if _stacks_on(box, each)), None)) is not None:
            frames.remove(above)
            box = Box.around((above, box))
        frames.append(box)
    fit = (
        box
        for box in frames
        if box.width > SMALLEST[0] and box.height > SMALLEST[1] and box.area < LARGEST * page.frame.area
        if not _cuts_text(box, words)
    )
    return sorted(fit, key=lambda box: box.area)


def frame_of(box: Box, frames: SpatialIndex[Shape]) -> Box | None:
    """The smallest frame that holds the box."""
    holding = (frame.box for frame in frames.within(box.cx, box.cy, box.cx, box.cy) if box.share_in(frame.box) > 0.7)
    return min(holding, key=lambda frame: frame.area, default=None)


def _cuts_text(box: Box, words: SpatialIndex[Word]) -> bool:
    """Its edge runs through a word or a line, as that of a stain or a highlight may."""
    inside, outside = set[int](), set[int]()
    for word in words.within(*box.padded(2 * FLUSH, 0)):
        share = word.box.share_in(box)
        if 0.2 < share < 0.7:
            return True
        (inside if share >= 0.7 else outside).add(word.line)
    return not inside.isdisjoint(outside)


def _is_rounded_box(box: Box, words: SpatialIndex[Word]) -> bool:
    """It leaves a margin round its text, which the outlines of letters do not."""
    inside = [word.box for word in words.within(*box)]
    return bool(inside) and Box.around(inside).share_in(box.padded(-2)) > 0.999


def _stacks_on(box: Box, above: Box) -> bool:
    return abs(box.x0 - above.x0) < FLUSH and abs(box.x1 - above.x1) < FLUSH and box.y0 - above.y1 < FLUSH
