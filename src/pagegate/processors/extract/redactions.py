"""Text that is blacked out. A bar may cover part of a word, so it is judged glyph by glyph."""

import numpy as np

from pagegate.processors.extract.arrays import (
    Flags,
    box_around,
    centred_in,
    group_slices,
    group_starts,
    touching,
)
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.graphics import Graphics
from pagegate.processors.extract.ink import VISIBLE, PageInk
from pagegate.processors.extract.words import ASCENT, DESCENT, DrawnWords
from pagegate.processors.marks.bars import place_bars
from pagegate.processors.marks.insertion import Symbol, clear, insert_words
from pagegate.schemas.document import REDACTED
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent

BLACK = 70
"""The lightest grey, out of 255, that blacks text out."""
PALE = 215
"""A patch that is lighter than this is a tint of the paper."""
THINNEST_BAR = 4.0
"""Points."""


def black_bars(graphics: Graphics, marked: list[Box], ink: PageInk) -> list[Box]:
    """The areas `marked` for redaction, and shapes and pictures that are black all over and show no text."""
    dark = [shape.box for shape in graphics.shapes if shape.fill is not None and max(shape.fill.to_bytes(3)) <= BLACK]
    bars = []
    for box in dict.fromkeys(dark + graphics.pictures):
        if min(box.width, box.height) >= THINNEST_BAR:
            background = ink.background[ink.window(*(inside := box.padded(-1.5)))]
            is_black = background.size and background.max() <= min(BLACK, int(background.min()) + VISIBLE)
            # Black text on a bar that is not quite black changes its pixels, and still cannot be read.
            if is_black and ink.text_change(inside) <= BLACK / 2:
                bars.append(box)
    # A marked area is drawn black, so it is found as a bar too.
    return [bar for bar in bars if not any(bar.iou(box) > 0.9 for box in marked)] + marked


def redact(glyphs: Glyphs, bars: list[Box]) -> tuple[Glyphs, dict[Box, list[Symbol]]]:
    """The glyphs that no bar hides and, for each bar that hides some, their place on each line."""
    kept, spaces = np.ones(len(glyphs), bool), glyphs.spaces
    found: dict[Box, list[Symbol]] = {}
    for bar in bars:
        under = np.flatnonzero(kept & centred_in(glyphs.boxes, bar))
        lines = [under[line] for line in group_slices(group_starts(glyphs.line[under]), len(under))]
        for rows in sorted(lines, key=lambda rows: glyphs.baselines[rows[0]]):
            if spaces[rows].all():
                continue
            box, places = box_around(glyphs.boxes[rows]), found.setdefault(bar, [])
            baseline, size = float(glyphs.baselines[rows[0]]), float(glyphs.sizes[rows[0]])
            if not glyphs.angles[rows[0]]:
                box = box._replace(y0=baseline - ASCENT * size, y1=baseline + DESCENT * size)
            if places and places[-1].box.y_overlap(box) > size / 2:
                box = Box.around((places.pop().box, box))
            places.append(Symbol(box, REDACTED, round(size, 2)))
            kept[rows] = False
    return glyphs.only(kept) if found else glyphs, found


def painted_out(drawn: DrawnWords, visible: Flags, ink: PageInk) -> dict[Box, list[Symbol]]:
    """Words under a patch of grey or of a colour, in the middle of a line whose other words show."""
    hidden = np.flatnonzero(~visible & drawn.painted & (drawn.angles == 0))
    hidden = hidden[np.bincount(drawn.line, visible)[drawn.line[hidden]] > 0]
    found = {}
    for line in group_slices(group_starts(drawn.line[hidden]), len(hidden)):
        rows = hidden[line]
        if not (visible & touching(drawn.boxes, box_around(drawn.inks[rows[:1]]).padded(-1))).any():
            background = ink.background[ink.window(*box_around(drawn.inks[rows]).padded(-1))]
            if background.size and background.max() < min(PALE, int(background.min()) + VISIBLE):
                box = box_around(drawn.boxes[rows])
                found[box] = [Symbol(box, REDACTED, drawn.words[rows[0]].size)]
    return found


def write_redactions(page: PageContent, bars: list[Box], found: dict[Box, list[Symbol]]) -> None:
    """Puts a marker among the page's words for the text `found` under bars, and for each bar that interrupts text."""
    clear(page, list(found))
    insert_words(page, [place for places in found.values() for place in places])
    place_bars(page, [bar for bar in bars if not any(bar.share_in(other) > 0.5 for other in found)])
