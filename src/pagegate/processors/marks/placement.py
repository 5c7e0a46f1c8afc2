"""Judges symbols and black bars by the words around them, and makes words of those that say something.

Lengths are in font sizes. Charts and diagrams are full of the same shapes, so most rules here tell those apart.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import count

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.marks import symbols
from pagegate.processors.marks.symbols import CHOSEN_RING, EMPTY_BOX, FILLED_BOX, RING, TICKED_BOX
from pagegate.schemas.document import REDACTED, TextSource
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Shape, Word

LABEL_GAP = 2.5
"""The widest gap between a box and its label."""
WORD_GAP = 0.9
"""The widest gap between a black bar and the next word of its sentence."""
TYPED_TICKS = frozenset("Xx×✓✔✗✘✕√●■")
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


def place_symbols(page: PageContent, found: list[Symbol], source: TextSource = "native") -> None:
    words = SpatialIndex(word for word in page.words if not word.angle)
    rows = {symbol: _row(symbol.box, words, page.frame) for symbol in found}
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


def place_bars(page: PageContent, bars: list[Box], source: TextSource = "native") -> None:
    """Black bars with nothing under them stand for removed text if they lie in the run of a sentence or a paragraph."""
    for _ in range(len(bars)):  # A bar may have only other bars for neighbours.
        words = SpatialIndex(word for word in page.words if not word.angle)
        if not (redacted := [bar for bar in bars if _interrupts_text(bar, bars, words, page.frame)]):
            return
        bars = [bar for bar in bars if bar not in redacted]
        clear(page, redacted)
        insert_words(page, [Symbol(bar, REDACTED) for bar in redacted], source)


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
    page.words = [word for word in page.words if not any(_lies_in(word, area.box) for area in areas.within(*word.box))]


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
        nearest = min(_row(box, words, page.frame), key=lambda word: -word.box.x_overlap(box), default=None)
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


def _lies_in(word: Word, box: Box) -> bool:
    return box.holds_centre(word.box) and word.box.width < box.width + word.size


def _row(box: Box, words: SpatialIndex[Word], frame: Box) -> list[Word]:
    """The words that stand level with the box and outside it, from left to right."""
    level = words.within(frame.x0, box.cy, frame.x1, box.cy)
    return sorted((word for word in level if not _lies_in(word, box)), key=lambda word: word.box.x0)


def _neighbours(box: Box, row: list[Word], gap: float) -> tuple[Word | None, Word | None]:
    """The words just before and just after the box."""
    near = [word for word in row if word.box.x_overlap(box) > -gap * word.size]
    before = [word for word in near if word.box.cx < box.cx]
    return before[-1] if before else None, next((word for word in near if word.box.cx > box.cx), None)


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
    inside = "".join(word.text for word in words.within(*box) if _lies_in(word, box)) if source == "native" else ""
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
        before, after = _neighbours(box.box, rows[box], LABEL_GAP)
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
    rings = [each for each in fitting if each.text in (RING, CHOSEN_RING) and _neighbours(each.box, rows[each], 2)[1]]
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
        return _neighbours(symbol.box, rows[symbol], 1.5)[1] is not None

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


def _interrupts_text(bar: Box, bars: list[Box], words: SpatialIndex[Word], frame: Box) -> bool:
    row = [word for word in _row(bar, words, frame) if abs(word.box.cy - bar.cy) < 0.35 * word.size]
    before, after = _neighbours(bar, row, WORD_GAP)
    if beside := before or after:
        if not 0.65 < bar.height / beside.size < 1.9 or any(word.box.x_overlap(bar) > 0.5 * word.size for word in row):
            return False
        # A chart's bars rise from one axis, and end at their values.
        on_axis = any(other is not bar and abs(other.x0 - bar.x0) < 0.5 for other in bars)
        labelled = before is not None and before.text.endswith(":")
        if not labelled and (on_axis or not before) and after and NUMBER.fullmatch(after.text) and len(after.text) > 1:
            return False
        running = sum(any(map(str.isalpha, word.text)) for word in row) > 3
        swatch = not before and bar.width < 3 * bar.height
        if labelled or (not swatch and (running or (before and after and not NUMBER.fullmatch(after.text)))):
            return True
    # A whole line, or the value in a row of fields, is flush with the text just above or below it.
    stacked = [
        word
        for word in words.within(*bar.padded(0, 0.8 * bar.height))
        if 0.65 < bar.height / word.size < 1.9 and abs(word.box.cy - bar.cy) > 0.7 * word.size
    ]
    flush = any(abs(word.box.x0 - bar.x0) < 0.4 * word.size for word in stacked)
    worded = len(stacked) > 3 or any(word.text.startswith(REDACTED) for word in stacked)
    return (
        flush
        and bar.width > 3 * bar.height
        and (worded or any(word.box.x1 < bar.x0 and len(word.text) > 3 for word in row))
    )
