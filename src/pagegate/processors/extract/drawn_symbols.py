"""Check boxes, ticks, dots, hazard signs and outlined signs among a page's paths, pictures and form fields."""

from pagegate.processors.boxes import SpatialIndex, clusters
from pagegate.processors.extract.cell_marks import unnamed_drawings
from pagegate.processors.extract.glyph_shapes import read_glyph
from pagegate.processors.extract.ink import PageInk
from pagegate.processors.extract.letters import UNREAD
from pagegate.processors.extract.words import DESCENT
from pagegate.processors.marks.insertion import Symbol, clear, insert_words
from pagegate.processors.marks.placement import TYPED_TICKS, place_symbols
from pagegate.processors.marks.symbols import EMPTY_BOX, TICKED_BOX, symbol_in
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent

SMALLEST, LARGEST, LARGEST_SIGN = 2.5, 26.0, 110.0
"""Points."""
MOST = 1200
"""More small marks than this are a plot or a map."""
PIXELS = 40
"""The size at which a symbol is drawn to be named."""
MOST_SIGNS = 100
TYPED_BOXES = frozenset("☐□❑❏◻▢")


def read_symbols(page: PageContent, fields: list[tuple[Box, bool]], outlines: list[Box], ink: PageInk) -> None:
    """Puts them among the page's words.

    `fields` are the form's check boxes, each with whether it is ticked. `outlines` is lettering that OCR will read.
    """
    clear(page, [box for box, _ in fields])
    insert_words(page, [Symbol(box, TICKED_BOX if ticked else EMPTY_BOX) for box, ticked in fields])
    _tick_typed_boxes(page, [box for box, _ in fields], ink)
    found, unnamed, alerts = [], [], [word.box for word in page.words if word.text == "!"]
    for box in _candidates(page):
        alert = any(map(box.holds_centre, alerts))  # typed into a triangle
        gray = ink.close_up(box.padded(1.2 + 0.03 * box.height), PIXELS / max(box.width, box.height), text=alert)
        if text := symbol_in(gray):
            found.append(Symbol(box, text))
        else:
            unnamed.append(box)
    if found:
        place_symbols(page, found)
    unnamed = _read_outlined_signs(page, unnamed, outlines, ink)
    if marks := unnamed_drawings(page, unnamed):
        clear(page, marks)
        insert_words(page, [Symbol(box, UNREAD) for box in marks])


def _read_outlined_signs(page: PageContent, boxes: list[Box], outlines: list[Box], ink: PageInk) -> list[Box]:
    """A producer draws the glyphs of a font that it cannot embed. Reads those between words, and returns the others."""
    fills = {shape.box: shape.fill for shape in page.shapes if not (shape.rectangular or shape.stroked)}
    words, signs = SpatialIndex(page.words if boxes else ()), list[Symbol]()
    for box in [box for box in boxes if box in fills and not any(map(box.touches, outlines))][:MOST_SIGNS]:
        row = [word for word in words.within(box.x0 - LARGEST, box.cy, box.x1 + LARGEST, box.cy) if not word.angle]
        near = [word for word in row if -1.2 * word.size < word.box.x_overlap(box) < 0.1 * word.size]
        sides = {word.box.cx < box.cx for word in near if word.color == fills[box]}
        if len(sides) == 2 and box.height < (size := near[0].size):
            area, baseline = box.padded(0.2, 0.3 * size), near[0].box.y1 - DESCENT * size
            signs.append(Symbol(box, read_glyph(area, baseline, size, ink, None, any_sign=True) or UNREAD, size))
    clear(page, read := [sign.box for sign in signs])
    insert_words(page, signs)
    return [box for box in boxes if box not in read]


def _candidates(page: PageContent) -> list[Box]:
    """The small things on the page that stand level with some text, each with all that touches it."""
    parts = [shape.box for shape in page.shapes if shape.stroked or shape.fill != 0xFFFFFF] + page.pictures
    small = [box for box in parts + page.rules if max(box.width, box.height) <= LARGEST]
    large = [shape.box for shape in page.shapes if not shape.rectangular] + page.pictures
    large = [box for box in large if LARGEST < box.width < LARGEST_SIGN and 0.7 < box.width / (box.height or 1) < 1.6]
    if not (small or large) or len(small) + len(large) > 8 * MOST:
        return []
    words = SpatialIndex(page.words)
    signs = [
        box for box in large if not any(other.area > box.area and box.share_in(other) > 0.9 for other in large[:MOST])
    ]
    groups = (Box.around(small[index] for index in group) for group in clusters(small, 0, 0))
    boxes = [box for box in groups if SMALLEST <= box.height < 2 * box.width < 4 * box.height < 6 * LARGEST]
    boxes = [box for box in boxes if any(words.within(0, box.y0, page.frame.x1, box.y1))] + signs
    return list(dict.fromkeys(boxes)) if len(boxes) <= MOST else []


def _tick_typed_boxes(page: PageContent, fields: list[Box], ink: PageInk) -> None:
    """A box that is a glyph may be ticked by a pen or by a letter typed over it."""
    for word in [word for word in page.words if word.text in TYPED_BOXES and not word.angle]:
        if any(field.holds_centre(word.box) for field in fields):
            continue
        typed = [other for other in page.words if other.text in TYPED_TICKS and word.box.holds_centre(other.box)]
        drawn = [shape for shape in page.shapes if shape.box.share_in(word.box.padded(word.size)) > 0.9]
        drawn = [shape for shape in drawn if not shape.rectangular and word.box.holds_centre(shape.box)]
        if typed or (drawn and ink.contrast(word.box.padded(-0.25 * word.size))):
            word.text = TICKED_BOX
            page.words = [other for other in page.words if not any(other is each for each in typed)]
            page.shapes = [shape for shape in page.shapes if shape not in drawn]
    # Word draws a ticked box with a cross. Only beside ticks does a cross say something else.
    if (crossed := [word for word in page.words if word.text[0] == "☒"]) and not any(
        TICKED_BOX in word.text for word in page.words
    ):
        for word in crossed:
            word.text = TICKED_BOX + word.text[1:]
