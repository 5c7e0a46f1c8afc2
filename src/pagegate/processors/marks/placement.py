"""Judges symbols by the words around them, and makes words of those that say something.

Lengths are in font sizes. Charts and diagrams are full of the same shapes, so most rules here tell those apart.
"""

from collections import Counter

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.marks import symbols
from pagegate.processors.marks.insertion import (
    LABEL_GAP,
    NUMBER,
    Symbol,
    clear,
    insert_words,
    lies_in,
    neighbours,
    row_of,
)
from pagegate.processors.marks.symbols import CHOSEN_RING, EMPTY_BOX, FILLED_BOX, RING, TICKED_BOX
from pagegate.schemas.document import TextSource
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Shape, Word

TYPED_TICKS = frozenset("Xx×✓✔✗✘✕√●■")


def place_symbols(page: PageContent, found: list[Symbol], source: TextSource = "native") -> None:
    words = SpatialIndex(word for word in page.words if not word.angle)
    rows = {symbol: row_of(symbol.box, words, page.frame) for symbol in found}
    signs = [each for each in found if each.text == symbols.HAZARD and _has_text_near(each.box, words)]
    page.hazard_signs += [each.box for each in signs]
    drawn = [shape.box for shape in page.shapes if not shape.rectangular] + page.pictures * (source == "native")
    drawings = SpatialIndex(map(Shape, drawn))
    fitting = [
        each for each in found if each.text != symbols.HAZARD and _fits_row(each, rows[each], words, drawings, source)
    ]
    placed = _boxes(fitting, rows, page, source) + _cell_marks(fitting, found, rows, words, page)
    placed += [each for each in fitting if each.text == symbols.TICK]
    clear(page, [each.box for each in placed + signs])
    insert_words(page, placed, source)


def _has_text_near(sign: Box, words: SpatialIndex[Word]) -> bool:
    reach = sign.padded(max(3 * sign.width, 40), sign.height)
    return any(len(word.text) > 2 and not sign.holds_centre(word.box) for word in words.within(*reach))


def _fits_row(
    symbol: Symbol, row: list[Word], words: SpatialIndex[Word], drawings: SpatialIndex[Shape], source: TextSource
) -> bool:
    """It is as large as the words beside it, and no part of a drawing."""
    box = symbol.box
    row = row or [word for word in words.within(*box.padded(box.height)) if word.box.cx < box.x0]
    if not row:
        return False
    size = min(row, key=lambda word: -word.box.x_overlap(box)).size
    if not {symbols.DOT: 0.25, symbols.TICK: 0.4}.get(symbol.text, 0.55) < box.height / size < 2.6:
        return False
    if any(word.box.x_overlap(box) > 0.35 * size and word.text.strip("_") for word in row):
        return False
    inside = "".join(word.text for word in words.within(*box) if lies_in(word, box)) if source == "native" else ""
    if inside and not (inside in TYPED_TICKS and symbol.text in (EMPTY_BOX, RING)):
        return False
    if inside:
        symbol.text = TICKED_BOX if symbol.text == EMPTY_BOX else CHOSEN_RING
    drawn = [each.box for each in drawings.within(*box.padded(0.25 * size))]
    return all(other.share_in(box.padded(size)) > 0.7 or row[0].box.share_in(other) > 0.9 for other in drawn)


def _are_alike(a: Symbol, b: Symbol) -> bool:
    """Of one size and in one row or column, as the choices of a question and the swatches of a legend are."""
    size = min(a.box.height, b.box.height)
    across, down = abs(a.box.x0 - b.box.x0), abs(a.box.y1 - b.box.y1)
    return abs(a.box.height - b.box.height) < 0.5 * size and (down < 0.4 * size or (across < 0.4 * size > down / 15))


def _boxes(
    fitting: list[Symbol], rows: dict[Symbol, list[Word]], page: PageContent, source: TextSource
) -> list[Symbol]:
    """Check boxes and radio buttons."""
    nearby = SpatialIndex(fitting)
    filled = [each for each in fitting if each.text == FILLED_BOX]
    swatches = filled + [
        Symbol(shape.box, FILLED_BOX)
        for shape in page.shapes
        if shape.fill not in (None, 0xFFFFFF) and shape.box.width < 1.5 * shape.box.height < 30
        if not any(nearby.within(*shape.box))
    ]
    boxes = [each for each in fitting if each.text in (EMPTY_BOX, TICKED_BOX)]

    def is_choice(box: Symbol) -> bool:
        """A lone square at the end of a line closes a proof or an article."""
        before, after = neighbours(box.box, rows[box], LABEL_GAP)
        close = (each for each in nearby.within(*box.box.padded(4 * box.box.height)) if each is not box)
        closes = before is not None and before.text[-1] == "." and len(before.text) > 3
        labelled = not closes and bool(after or (before and before.text[-1] not in ".)"))
        return (
            labelled
            or box.text == TICKED_BOX
            or any(other.text in (EMPTY_BOX, TICKED_BOX) and _are_alike(box, other) for other in close)
        )

    boxes = list(filter(is_choice, boxes))
    # A hand fills a box in any way. In print it takes two empty boxes to rule out a legend, whose swatches differ.
    fewest = 1 if source == "ocr" else 2
    choices = [each for each in filled if sum(_are_alike(each, box) for box in boxes) >= fewest]
    swatches = [each for each in swatches if each not in choices and source == "native"]
    boxes = [each for each in boxes if not any(_are_alike(each, swatch) for swatch in swatches)]
    boxes += [Symbol(each.box, TICKED_BOX) for each in choices]
    rings = [each for each in fitting if each.text in (RING, CHOSEN_RING) and neighbours(each.box, rows[each], 2)[1]]
    for ring in rings:  # Rings are a choice only where one is chosen and another is not. Otherwise they are bullets.
        if {other.text for other in rings if _are_alike(ring, other)} == {RING, CHOSEN_RING}:
            boxes.append(Symbol(ring.box, EMPTY_BOX if ring.text == RING else TICKED_BOX))
    return boxes


def _cell_marks(
    fitting: list[Symbol],
    found: list[Symbol],
    rows: dict[Symbol, list[Word]],
    words: SpatialIndex[Word],
    page: PageContent,
) -> list[Symbol]:
    """Dots, rings and crosses that stand alone in a table's cells. Those of a plot keep to no rows and columns."""
    kinds = (symbols.DOT, RING, symbols.CROSS)

    def is_bullet(symbol: Symbol) -> bool:
        return neighbours(symbol.box, rows[symbol], 1.5)[1] is not None

    def is_in_cell(symbol: Symbol) -> bool:
        box = symbol.box
        label = [word for word in rows[symbol] if word.box.x1 < box.x0 and not NUMBER.fullmatch(word.text)]
        if not label or box.x0 - label[-1].box.x1 < 0.7 * label[-1].size:
            return False
        crossed = any(rule.touches(box.padded(-0.3 * box.height)) and rule.share_in(box) < 0.5 for rule in page.rules)
        heads = words.within(box.x0 - label[-1].size / 2, 0, box.x1 + label[-1].size / 2, box.y0)
        return not crossed and any(heads)

    loose = [each for each in found if each.text in kinds and not is_bullet(each)]
    marks = set(filter(is_in_cell, set(loose).intersection(fitting)))

    sizes, in_cells = (Counter(round(each.box.height, 1) for each in group) for group in (loose, marks))

    def is_kept_in_order(mark: Symbol) -> bool:
        alike = [size for size in sizes if abs(size - mark.box.height) < 0.15 * mark.box.height]
        total = sum(sizes[size] for size in alike)
        return sum(in_cells[size] for size in alike) > 0.8 * total and (total > 1 or _is_ruled_in(mark.box, page))

    return [each for each in loose if each in marks and is_kept_in_order(each)]


def _is_ruled_in(box: Box, page: PageContent) -> bool:
    across = [rule.cy - box.cy for rule in page.rules if rule.x0 < box.x0 and rule.x1 > box.x1]
    return all(any(0 < side * offset < 20 + box.height for offset in across) for side in (-1, 1))
